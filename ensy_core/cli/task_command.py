"""A task's subcommand, built from its request's fields."""

import json
import sys
from inspect import Parameter, Signature
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from ensy_core import tasks
from ensy_core.base.errors import EnsyError
from ensy_core.base.writing import write_file
from ensy_core.cli.terminal import print_table, progress_bar
from ensy_core.tasks import results

_PICTURES = (".html", ".svg", ".pdf", ".png")
_SIMPLE = (str, int, float, bool)
_OUTPUT = {
    "as_json": (Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")], False),
    "out": (
        Annotated[
            Path | None,
            typer.Option(help="Write .csv, .parquet or .json; or draw .html, .svg, .pdf or .png."),
        ],
        None,
    ),
    "sidecar": (
        Annotated[
            str | None, typer.Option(help="Ask the `ensy serve` at this address, which keeps models loaded.")
        ],
        None,
    ),
    "force": (Annotated[bool, typer.Option("--force", help="Let --out replace a file.")], False),
}


def command_for(name: str) -> Any:
    kind = tasks.load(name)
    types = {field: _typed_as(info.annotation) for field, info in kind.model_fields.items()}

    def command(as_json: bool, out: Path | None, force: bool, sidecar: str | None, **given: Any) -> None:
        if force and not out:
            raise EnsyError("--force lets --out replace a file. Add --out, or leave it out.")
        if out and out.exists() and not force:
            raise EnsyError(f"{out} already exists. Add --force to replace it.")
        if out and not out.parent.is_dir():
            raise EnsyError(f"There is no folder {out.parent}. Make it first.")
        fields = {
            field: _from_json(field, value) if types[field] is None else value
            for field, value in given.items()
            if value is not None and value != []
        }
        task = kind(**fields)
        run = _remote(sidecar) if sidecar else results.run
        with progress_bar() as progress:
            result = run(task, progress)
        if out and out.suffix.lower() in _PICTURES:
            from ensy_core.ui.fetching import InScript
            from ensy_core.ui.standalone.figure import figure_of

            with progress_bar() as progress:
                figure_of((task,), InScript(progress, run, [(task, result)]), {}).save(out)
        elif out:
            write_file(out, [task.export(result, out.suffix.lower())])
        if as_json:
            sys.stdout.buffer.write(task.json_bytes(result) + b"\n")
        else:
            print_table([] if out else task.table(result), task.remarks(result))

    order = [*kind.positional, *(field for field in types if field not in kind.positional)]
    parameters = {
        f: _parameter(kind.model_fields[f], types[f], f in kind.positional) for f in order
    } | _OUTPUT
    command.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(n, Parameter.KEYWORD_ONLY, annotation=a, default=d) for n, (a, d) in parameters.items()]
    )
    command.__annotations__ = {field: annotation for field, (annotation, _) in parameters.items()}
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(name, help=tasks.summary(name))(command)
    return typer.main.get_command(single)


def _remote(address: str) -> Any:
    from ensy_core.sidecar.client import reach

    return reach(address).run


def _parameter(info: FieldInfo, typed_as: Any, positional: bool) -> tuple[Any, Any]:
    declare = typer.Argument if positional else typer.Option
    flag = [f"--{info.alias}"] if info.alias else []
    shown = not info.is_required() and not info.default_factory and info.default not in (None, (), {})
    default = " ".join(map(str, info.default)) if isinstance(info.default, tuple) else info.default
    text = (info.description or "") + (f" Default: {default}." if shown else "")
    annotation = Annotated[(typed_as or str) | None, declare(*flag, help=text, show_default=False)]  # type: ignore[valid-type]
    return annotation, Parameter.empty if info.is_required() else None


def _typed_as(annotation: Any) -> Any:
    """The type that the shell's text is read as; None for values that are written as JSON."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _typed_as(arguments[0])
    if origin is Literal:
        return type(arguments[0])
    if origin in (Union, UnionType):
        options = [option for option in arguments if option is not NoneType]
        return _typed_as(options[0]) if len(options) == 1 else None
    if origin is tuple and arguments[-1] is Ellipsis and (item := _typed_as(arguments[0])) in _SIMPLE:
        return list[item]  # type: ignore[valid-type]
    return annotation if annotation in _SIMPLE else None


def _from_json(field: str, text: str) -> Any:
    if not text.lstrip().startswith(("[", "{")):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise EnsyError(f"--{field.replace('_', '-')} is not valid JSON: {error}.") from error
