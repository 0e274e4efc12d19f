"""Any task from Python, and the script that repeats the tasks behind a view."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ensy_core.base.errors import EnsyError
from ensy_core.sidecar import tasks
from ensy_core.sidecar.task import Task

_HANDED_IN = re.compile(r"(space|text):[0-9a-f]{64}")
_LOOP = """for request in requests:
    result = ensy.run(request)
    print(*request.remarks(result), *request.table(result), sep="\\n")
"""


def request(task: str, /, **fields: Any) -> Task[Any]:
    """The request that `ensy TASK` and `POST /api/TASK` take. Pass it to `run`."""
    if (name := task.replace("-", "_")) not in tasks.names():
        raise EnsyError(f"There is no task “{task}”. Choose from {', '.join(tasks.names())}.")
    return tasks.load(name)(**fields)


def script(requests: Sequence[Task[Any]], files: Mapping[str, str], figure: str = "") -> str:
    """`files` names the file that each handed-in space came from. `figure` is code that draws `result`."""

    def written(value: Any) -> str:
        handed_in = isinstance(value, str) and _HANDED_IN.fullmatch(value)
        if isinstance(value, list):
            return f"[{', '.join(map(written, value))}]"
        return repr(files.get(value, "your file") if handed_in else value)

    def call(task: Task[Any]) -> str:
        changed = task.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        fields = task.model_dump(mode="json", by_alias=True, include={*task.positional, "model"}) | changed
        arguments = "".join(
            f", {name}={written(value)}" for name, value in fields.items() if value is not None
        )
        return f"    ensy.request({task.name()!r}{arguments}),\n"

    return f"import ensy_core as ensy\n\nrequests = [\n{''.join(map(call, requests))}]\n{_LOOP}{figure}"
