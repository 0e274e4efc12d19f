"""What a computation declares, once. Its cache key, HTTP route and CLI command follow from it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError, complaint, listed
from ensy_core.base.job import Lane
from ensy_core.base.packing import digest, pack, plain
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table, to_csv, to_parquet
from ensy_core.base.stages import last
from ensy_core.models.handle import Model
from ensy_core.models.menu import short_name

Item = TypeVar("Item")

_MOST_NAMES = 200  # as many as a word list has columns

Many = Annotated[tuple[Item, ...], Field(fail_fast=True)]  # else a million wrong items make a million faults
ModelName = Annotated[
    str,
    Field(max_length=1000, description="A short name, a hub id or a folder."),
    BeforeValidator(lambda model: str(model) if isinstance(model, Model | Path) else model),
    AfterValidator(short_name),
]


class Task[R: Result](BaseModel):
    """A request. Its fields are the arguments, and `steps` computes the answer."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    result: ClassVar[type]  # a dataclass, from a module that imports neither torch nor numba
    version: ClassVar[int] = 3  # raise it when the same request would now give another result
    lane: ClassVar[Lane] = "heavy"  # or "quick", if it usually answers at once, beside the heavy job
    cached: ClassVar[bool] = True
    positional: ClassVar[tuple[str, ...]] = ()  # fields that the CLI takes without a flag

    def __init__(self, /, **fields: Any) -> None:
        _check_names(fields)
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise EnsyError(complaint(error.errors())) from error

    def check(self, progress: Progress) -> None:
        """Refuse what is too large, before it queues. It may read small files, but runs no model."""

    def previews(self, progress: Progress) -> Iterator[R]:
        """Stand-ins for somebody who watches, until the first result."""
        return iter(())

    def steps(self, progress: Progress) -> Iterator[R]:
        """Yield the result. A task that yields earlier, partial results has them shown as they come."""
        raise NotImplementedError

    def depends_on(self) -> Any:
        """What the result depends on besides the fields: model revisions, digests of files."""
        return None

    def table(self, result: R) -> Table:
        """The result's main numbers, for the terminal and for CSV."""
        return result.table()

    def remarks(self, result: R) -> list[str]:
        """Sentences to print with the table."""
        return []

    def as_json(self, result: R) -> Any:
        """What HTTP and `--json` answer."""
        return result

    def json_bytes(self, result: R) -> bytes:
        return json.dumps(self.as_json(result), default=plain, allow_nan=False).encode()

    def export(self, result: R, suffix: str) -> bytes:
        """The contents of a file with this ending."""
        if suffix == ".json":
            return self.json_bytes(result)
        if suffix == ".csv":
            return to_csv(self.table(result)).encode("utf-8-sig")
        if suffix == ".parquet":
            return to_parquet(self.table(result))
        raise EnsyError(f"Cannot write a “{suffix}” file. Use a name that ends in .csv, .json or .parquet.")

    @classmethod
    def shipped(cls) -> list[Self]:
        """The requests whose results come with ENSy."""
        return []

    @classmethod
    def ship(cls, progress: Progress) -> list[Path]:
        """Compute them afresh, and write their files."""
        return [disk.ship(task.key(), pack(last(task.steps(progress)))) for task in cls.shipped()]

    @classmethod
    def name(cls) -> str:
        return cls.__module__.rpartition(".")[2]

    def refuse_unused(self, names: Iterable[str], reason: str) -> None:
        """For arguments that the other arguments leave with no effect."""
        fields = type(self).model_fields
        if given := [name for name in names if getattr(self, name) != fields[name].default]:
            raise EnsyError(f"{listed(given)} would have no effect {reason}.")

    def recast[T: Task[Any]](self, kind: type[T], **changes: Any) -> T:
        """A request of another task, with the fields that the two share."""
        return kind(**self.model_dump(include=set(kind.model_fields)) | changes)

    def key(self) -> str:
        fields = json.dumps(self.model_dump(mode="json"), sort_keys=True)
        return f"{self.name()}-{digest((self.version, fields, self.depends_on()))}"


def _check_names(value: Any, depth: int = 4) -> None:
    """Pydantic would make a fault of each one."""
    if isinstance(value, dict) and depth:
        if len(value) > _MOST_NAMES:
            raise EnsyError(
                f"A request holds an object with {len(value):,} names, and may have {_MOST_NAMES}."
            )
        for item in value.values():
            _check_names(item, depth - 1)
