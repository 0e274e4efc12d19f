"""A progress bar for a long call whose caller did not ask to hear of its progress."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

_DELAY = 1.5  # seconds; a shorter call shows nothing


def with_progress_bar(function: Callable[..., Any]) -> Callable[..., Any]:
    """It shows in a terminal and in a notebook, and never in a log."""
    if "progress" not in (declared := signature(function)).parameters:
        return function

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
        if not watched or "progress" in declared.bind(*arguments, **options).arguments:
            return function(*arguments, **options)
        from ensy_core.base.bars import Bar

        with Bar(total=1, delay=_DELAY, miniters=0, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:

            def show(stage: str, fraction: float) -> None:
                bar.set_description(stage, refresh=False)
                bar.update(fraction - bar.n)

            return function(*arguments, **options, progress=show)

    call.__module__ = "ensy_core"  # where pickle finds it
    return call
