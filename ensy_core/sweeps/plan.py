"""A sweep's TOML file, and the cells that it stands for."""

import json
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from ensy_core import tasks
from ensy_core.base.errors import EnsyError, listed
from ensy_core.geometry.engines import ENGINES
from ensy_core.models.handle import Model
from ensy_core.tasks.task import Task

MOST_CELLS = 100_000
_PLURALS = {
    f"{name}s": name for name in ("model", "engine", "seed", "prompt", "response", "text", "temperature")
}
_PARAMETERS = {name for engine in ENGINES.values() for name in engine.parameters}


@dataclass(frozen=True)
class Cell:
    point: dict[str, Any]  # its value on each axis
    request: Task[Any]

    def __str__(self) -> str:
        return ", ".join(f"{name} = {value!r}" for name, value in self.point.items() if value is not None)


@dataclass(frozen=True)
class Plan:
    task: str
    axes: dict[str, list[Any]]
    fixed: dict[str, Any]

    def cells(self) -> list[Cell]:
        """Every combination once, the last axis changing fastest. Each request is checked here."""
        if (count := prod(map(len, self.axes.values()))) > MOST_CELLS:
            raise EnsyError(f"The plan has {count:,} cells, and the limit is {MOST_CELLS:,}. Split it up.")
        kind, cells = tasks.load(self.task), dict[str, Cell]()
        for values in product(*self.axes.values()):
            cell = self._cell(kind, dict(zip(self.axes, values, strict=True)))
            cells.setdefault(cell.request.model_dump_json(), cell)
        self._check_parameters(cells.values())
        return list(cells.values())

    def _check_parameters(self, cells: Collection[Cell]) -> None:
        """Seeds aside, which may be listed for any engines, a parameter must be some engine's."""
        if self.task == "project":
            taken = {name for cell in cells for name in ENGINES[dict(cell.request)["engine"]].parameters}
            if unused := sorted(_PARAMETERS & {*self.axes, *self.fixed} - taken - {"seed"}):
                raise EnsyError(f"None of the plan's engines takes {listed(unused)}. Leave it out.")

    def _cell(self, kind: Any, point: dict[str, Any]) -> Cell:
        fields = self.fixed | point
        if self.task == "project":  # an engine takes the parameters that it has, so PCA is run for no seed
            own = ENGINES[kind(**{k: v for k, v in fields.items() if k == "engine"}).engine].parameters
            named = {name: fields.pop(name) for name in sorted(_PARAMETERS & set(fields))}
            fields.setdefault("parameters", {})
            fields["parameters"] = fields["parameters"] | {k: v for k, v in named.items() if k in own}
            point = {name: None if name in named and name not in own else v for name, v in point.items()}
        return Cell(point, kind(**fields))


def parse_plan(text: str) -> Plan:
    try:
        return plan_of(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise EnsyError(f"The plan is not TOML of text, numbers and lists: {error}.") from error


def plan_of(keys: Mapping[str, Any]) -> Plan:
    """Plural keys and those under `vary` are axes. Any other key is an argument of every cell."""
    try:
        written = json.loads(json.dumps(dict(keys), allow_nan=False, default=_as_json))
    except (ValueError, TypeError) as error:
        raise EnsyError(f"The plan must hold only text, numbers and lists: {error}.") from error
    given = _lower(written)
    if not isinstance(vary := given.pop("vary", {}), dict):
        raise EnsyError("Write [vary] on a line of its own, and under it lines such as perplexity = [5, 30].")
    usual = "swarm" if {"prompt", "prompts"} & {*given, *vary} else "project"
    if (task := str(given.pop("task", usual)).replace("-", "_")) not in tasks.names():
        raise EnsyError(f"There is no task “{task}”. Choose from {', '.join(tasks.names())}.")
    fields = {info.alias or name for name, info in tasks.load(task).model_fields.items()}

    def singular(name: str) -> str:
        return name if name in fields else _PLURALS.get(name, name)

    axes = [(singular(name), given.pop(name)) for name in list(given) if singular(name) != name]
    axes += [(singular(name), values) for name, values in _lower(vary).items()]
    _check(task, fields | (_PARAMETERS if task == "project" else set()), axes, given)
    return Plan(task, dict(axes), given)


def _as_json(value: Any) -> Any:
    if isinstance(value, range) or hasattr(value, "tolist"):
        return np.asarray(value).tolist()
    if isinstance(value, Model | Path):
        return str(value)
    raise TypeError(f"got {type(value).__name__}")


def _lower(table: dict[str, Any]) -> dict[str, Any]:
    if len(lowered := {name.lower(): value for name, value in table.items()}) < len(table):
        raise EnsyError("The plan has two keys that differ only in letter case. Keep one.")
    return lowered


def _check(task: str, known: set[str], axes: list[tuple[str, Any]], fixed: dict[str, Any]) -> None:
    names = [*(name for name, _ in axes), *fixed]
    if unknown := [name for name in names if name not in known]:
        raise EnsyError(f"The task {task} has no {listed(unknown)}. It takes {', '.join(sorted(known))}.")
    if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise EnsyError(f"The plan gives {listed(twice)} twice. Keep one.")
    if plain := [name for name in _PLURALS.values() if isinstance(fixed.get(name), list)]:
        raise EnsyError(f"To vary {plain[0]}, name the list {plain[0]}s.")
    if not axes:
        raise EnsyError('The plan varies nothing. Add a line such as models = ["bert", "gpt2"].')
    if odd := [name for name, values in axes if not isinstance(values, list) or not values]:
        raise EnsyError(f"The values of {listed(odd)} must be a list in square brackets, with one or more.")
    if not isinstance(fixed.get("parameters", {}), dict) or "parameters" in dict(axes):
        raise EnsyError("Give each of an engine's parameters by its own name, as in perplexity = 30.")
