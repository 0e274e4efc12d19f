"""Any task from Python, and the script that repeats the tasks behind a view."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ensy_core import tasks
from ensy_core.base.errors import EnsyError
from ensy_core.generation.sampler import CUTS
from ensy_core.tasks.task import Task

_HANDED_IN = re.compile(r"(?:space|texts?):[0-9a-f]{64}")
_LOOP = """for request in requests:
    result = ensy.run(request)
    print(*request.remarks(result), *request.table(result)[:20], sep="\\n")
"""
# Controls of a scene that stand for a field of its requests.
_FIELDS = {name: name for name in ("step", "exaggeration", "patch")}
_FIELDS |= {name + mark: name for name in ("temperature", *CUTS, "grown") for mark in ("", "2")}
_FIELDS |= {"from": "from_layer", "to": "to_layer"}


def request(task: str, /, **fields: Any) -> Task[Any]:
    """The request that `ensy TASK` and `POST /api/TASK` take. Pass it to `run`."""
    if (name := task.replace("-", "_")) not in tasks.names():
        raise EnsyError(f"There is no task “{task}”. Choose from {', '.join(tasks.names())}.")
    return tasks.load(name)(**fields)


def handed_in(requests: Sequence[Task[Any] | str]) -> list[str]:
    """The names in these requests of spaces and texts that only the server holds."""
    sources = {"model", "models", "words", "corpus", "imported"}
    fields = (each.model_dump_json(include=sources) for each in requests if isinstance(each, Task))
    return [*dict.fromkeys(_HANDED_IN.findall("".join(fields)))]


def script(requests: Sequence[Task[Any] | str], files: Mapping[str, str], view: Mapping[str, str]) -> str:
    """`files` names a file for each of `handed_in`. The script draws the requests with `view`.

    In their place may stand the name of a sweep's table.
    """

    def written(value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(written, value))}]"
        if isinstance(value, dict):
            return f"{{{', '.join(f'{name!r}: {written(item)}' for name, item in value.items())}}}"
        return repr(files.get(value, value) if isinstance(value, str) else value)

    def call(task: Task[Any]) -> str:
        changed = task.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        shown = {*task.positional, "model", "temperature"}
        fields = task.model_dump(mode="json", by_alias=True, include=shown) | changed
        arguments = "".join(
            f", {name}={written(value)}" for name, value in fields.items() if value is not None
        )
        return f"    ensy.request({task.name()!r}{arguments}),\n"

    if isinstance(first := requests[0], str):
        return f"import ensy_core as ensy\n\n{_figure(repr(first), view)}"
    calls = "".join(call(each) for each in requests if isinstance(each, Task))
    numbers = f"import ensy_core as ensy\n\nrequests = [\n{calls}]\n{_LOOP}"
    asked = first.model_dump()
    rest = {name: value for name, value in view.items() if _FIELDS.get(name) not in asked}
    return f"{numbers}\n{_figure('*requests', rest)}"


def _figure(of: str, view: Mapping[str, str]) -> str:
    return f'ensy.figure({of}{f", view={dict(view)!r}" if view else ""}).save("figure.html")\n'
