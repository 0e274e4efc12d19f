"""The `ensy` command: the app, the sidecar, and one subcommand for each task."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ensy_core import tasks
from ensy_core.base import settings
from ensy_core.base.errors import EnsyError

_LOOPBACK = "127.0.0.1"
Host = Annotated[str, typer.Option(help="The address to listen on.")]


class _Commands(TyperGroup):
    """Builds a task's command only when it is run: the list in `--help` needs just the summaries."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        topics = {
            "Hosting and batches": [(name, command.help or "") for name, command in self.commands.items()]
        }
        for name in tasks.names():
            summary = tasks.summary(name).splitlines()[0]
            if not summary.startswith("For a page:"):
                topics.setdefault(tasks.topic(name), []).append((name.replace("_", "-"), summary))
        for topic, rows in topics.items():
            with formatter.section(topic):
                formatter.write_dl(rows)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0].replace("-", "_")) not in tasks.names():
            return super().resolve_command(ctx, args)
        from ensy_core.cli.task_command import command_for

        return args[0], command_for(name), args[1:]


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)


@app.callback(invoke_without_command=True)
def start(
    ctx: typer.Context,
    port: Annotated[int | None, typer.Option(help="The app's port; 8501 or the next free one.")] = None,
    host: Host = _LOOPBACK,
) -> None:
    """Fly through a language model's embeddings. With no command, opens the app."""
    if ctx.invoked_subcommand is None:
        from ensy_core.ui.launch import launch

        launch(host, port)
    elif port is not None or host != _LOOPBACK:
        raise EnsyError("--port and --host before a command are the app's. Put them after `serve` or `open`.")


@app.command("open")
def open_file(
    file: Annotated[Path, typer.Argument(help="A table, lines of text, a folder of text files, or vectors.")],
    text: Annotated[str | None, typer.Option(help="The column of texts to embed; else the wordiest.")] = None,
    model: Annotated[str | None, typer.Option(help="The sentence encoder; else by the language.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address, to embed on.")] = None,
    label: Annotated[str | None, typer.Option(help="Of vectors: the column of labels.")] = None,
    vectors: Annotated[str | None, typer.Option(help="Their column, or how their names begin.")] = None,
    layout: Annotated[str | None, typer.Option(help="Their layout to open on: a column or a file.")] = None,
    classes: Annotated[str | None, typer.Option(help="The column to colour by.")] = None,
    port: Annotated[int | None, typer.Option(help="The app's port; 8501 or the next free one.")] = None,
    host: Host = _LOOPBACK,
) -> None:
    """Start the app on a map of a file of texts or vectors."""
    from ensy_core.cli.opening import address_for
    from ensy_core.cli.terminal import print_table, progress_bar
    from ensy_core.ui.launch import launch

    with progress_bar() as progress:
        query, said = address_for(
            file,
            progress,
            text=text,
            model=model,
            scheduler=scheduler,
            label=label,
            vectors=vectors,
            layout=layout,
            classes=classes,
        )
    print_table([], said)
    launch(host, port, query)


@app.command()
def serve(port: Annotated[int, typer.Option(help="The port.")] = 8000, host: Host = _LOOPBACK) -> None:
    """Start the sidecar alone, with the HTTP API."""
    from ensy_core.sidecar import server

    listener = server.listen(host, port)
    typer.echo(f"API reference: http://{host}:{listener.getsockname()[1]}/docs", err=True)
    server.serve(listener)


@app.command()
def warm(
    models: Annotated[list[str] | None, typer.Argument(help="The host's menu or the defaults.")] = None,
    prompt: Annotated[list[str] | None, typer.Option(help="A prompt that the class will use.")] = None,
) -> None:
    """Download and compute ahead of a class, here or at ENSY_SIDECAR_URL."""
    from ensy_core.sidecar import client, warming
    from ensy_core.tasks import results

    run = client.connect().run if settings.sidecar_url() else results.run
    if failed := warming.warm_up(run, typer.echo, models or (), prompt or ()):
        raise EnsyError(f"{failed} of these failed. The others are ready.")


@app.command()
def sweep(
    plan: Annotated[Path, typer.Argument(help="A TOML file, such as models x engines x seeds.")],
    out: Annotated[Path | None, typer.Option(help="The table, .csv or .parquet; else PLAN.csv.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Processes on this machine.")] = 1,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a table that no sweep wrote.")] = False,
) -> None:
    """Run a task for every combination in a plan, into one table. Run it again to resume."""
    from ensy_core.cli.terminal import print_table, progress_bar
    from ensy_core.files import read_text
    from ensy_core.sweeps.plan import parse_plan
    from ensy_core.sweeps.run import run_sweep

    with progress_bar() as progress:
        outcome = run_sweep(
            parse_plan(read_text(plan)),
            out or plan.with_suffix(".csv"),
            jobs=jobs,
            scheduler=scheduler,
            force=force,
            progress=progress,
        )
    print_table([], [*outcome.failures, outcome.sentence])
    raise typer.Exit(1 if outcome.failures else 0)


@app.command()
def precompute(
    names: Annotated[list[str] | None, typer.Argument(help="Tasks; all by default.")] = None,
) -> None:
    """Rewrite the results that ship with ENSy."""
    from ensy_core.cli.terminal import progress_bar
    from ensy_core.tasks import results

    if settings.INSTALLED:
        raise EnsyError("This rewrites files of the package itself, so run it in a checkout.")
    if unknown := set(names or ()) - set(tasks.names()):
        raise EnsyError(f"There is no task {', '.join(unknown)}. Choose from {', '.join(tasks.names())}.")
    with progress_bar() as progress:
        files = results.precompute(names or tasks.names(), progress)
    typer.echo(f"Wrote {len(files)} results, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB.")


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    atexit.register(gc.freeze)  # else Python spends over a second taking PyTorch apart
    if sys.argv[1:] and sys.argv[1].replace("-", "_") in tasks.names():
        gc.disable()  # one task leaves too few cycles to be worth the search
    try:
        settings.adopt_file()
        app(prog_name="ensy")
    except EnsyError as error:
        sys.exit(f"ensy: {error}")
