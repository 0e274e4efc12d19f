"""The requests that leave nothing for a class to wait on: downloads, compiled kernels, stored results."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ensy_core import tasks
from ensy_core.base.errors import EnsyError
from ensy_core.generation.examples import EXAMPLES, MODEL
from ensy_core.geometry.engines import ENGINES
from ensy_core.models.menu import DEFAULT_MODELS, MENU, host_menu, short_name, title_of
from ensy_core.tasks.task import Task

Step = tuple[str, list[Task[Any]]]  # what gets ready, and the requests that see to it


def warm_up(
    run: Callable[[Task[Any]], object],
    say: Callable[[str], None],
    models: Sequence[str] = (),
    prompts: Sequence[str] = (),
) -> int:
    """Run every step and say how it went. Returns how many failed."""
    failed = 0
    for what, requests in steps([*map(short_name, models)] or host_menu() or DEFAULT_MODELS, prompts):
        try:
            for request in requests:
                run(request)
            say(f"Ready: {what}.")
        except EnsyError as error:
            failed += 1
            say(f"Failed: {what}. {error}")
    return failed


def steps(models: Sequence[str], prompts: Sequence[str] = ()) -> Iterator[Step]:
    """The generation pages come last, so that theirs is the model left in memory."""
    for model in models:
        layouts = [_ask("project", model=model, engine=engine) for engine in ENGINES]
        yield f"{title_of(model)} in Manifold", layouts
        yield f"{title_of(model)} in Semantic Axes", [_ask("wander", model=model, word="sea otter")]
    unstored = {"seed": 1 + secrets.randbelow(2**30)}  # a stored result would compile nothing
    seeded = [name for name, engine in ENGINES.items() if "seed" in engine.parameters]
    yield "the engines", [_ask("project", model=models[0], engine=e, parameters=unstored) for e in seeded]
    yield "Word2Vec", [_ask("word2vec_ask", question="neighbors", words=("water",))]
    if "gpt2" in models:
        yield "Features", [_ask("features", model="gpt2", text="ice cream")]
    speakers = [model for model in models if model not in MENU or MENU[model].kind == "decoder"]
    for model in [MODEL] if MODEL in speakers else speakers:
        passages = [vars(example) for example in EXAMPLES.values()] + [{"prompt": text} for text in prompts]
        views = ("field_frames", "swarm", "sphere_frames")
        requests = [_ask(view, model=model, **passage) for passage in passages for view in views]
        yield f"{title_of(model)} in Vector Field, Sankey and Thought Sphere", requests


def _ask(task: str, **fields: Any) -> Task[Any]:
    return tasks.load(task)(**fields)
