"""How a picture gets the results that it needs besides its main ones, on a page or in a script."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.sidecar.status import Status
from ensy_core.tasks import results
from ensy_core.tasks.task import Task
from ensy_core.ui.holding import Held
from ensy_core.ui.waiting import PATIENCE, Answer, ask, asked_in, wait_for


@dataclass(frozen=True)
class OnPage:
    patience: float = PATIENCE  # seconds before the old picture is dimmed and progress is shown

    def need[R: Result](self, request: Task[R], slot: str) -> R:
        return wait_for(request, slot, patience=self.patience)

    def want[R: Result](self, request: Task[R], slot: str) -> R | None:
        """None until it is ready; the sidebar shows its progress."""
        with st.sidebar:
            return ask(request, slot).result

    def earlier(self, slot: str) -> Task[Any] | None:
        return asked_in(slot)


@dataclass(frozen=True)
class InScript:
    progress: Progress
    run: Callable[[Task[Any], Progress], Any] = results.run  # or a sidecar's
    known: Sequence[tuple[Task[Any], Any]] = ()  # requests with the results that the caller holds

    def need[R: Result](self, request: Task[R], slot: str = "") -> R:
        held = [result for asked, result in self.known if asked == request]
        result: R = held[0] if held else self.run(request, self.progress)
        return result

    want = need

    def earlier(self, slot: str) -> None:
        """A script asks only once."""

    def answer[R: Result](self, request: Task[R]) -> Answer[R]:
        """As a page holds it: a refusal is then shown in its place."""
        try:
            return Answer(request, "", Held(self.need(request)), Status(done=True))
        except EnsyError as error:
            return Answer(request, "", error=str(error))


Fetcher = OnPage | InScript
