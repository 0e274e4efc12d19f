"""The picture that a page shows for some requests, from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import plotly.graph_objects as go

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.writing import write_file
from ensy_core.tasks.task import Task
from ensy_core.ui.charts import Sheet
from ensy_core.ui.fetching import InScript
from ensy_core.ui.offline import standalone_page
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene
from ensy_core.ui.standalone.drawers import DRAWERS, Values, sweep


@dataclass(frozen=True)
class Figure:
    """An interactive view that needs no server. A notebook shows it; `save` writes it."""

    title: str
    sentence: str
    _view: Scene | Sheet = field(repr=False)

    @property
    def charts(self) -> list[go.Figure]:
        """Its Plotly figures, to restyle before saving. A view that ENSy draws itself has none."""
        return [chart.figure for chart in self._view.charts] if isinstance(self._view, Sheet) else []

    def html(self) -> str:
        return standalone_page(self._view, self.title, self.sentence)

    def save(self, path: str | Path) -> None:
        if Path(path).suffix.lower() != ".html":
            raise EnsyError("A figure is saved as .html. Its PNG button then saves the picture.")
        write_file(Path(path).expanduser(), [self.html().encode()])

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 680px; border: 0"
        return (
            f'<iframe title="{escape(self.title)}" style="{style}" srcdoc="{escape(self.html())}"></iframe>'
        )


def figure(
    *requests: Task[Any] | str | Path, view: Mapping[str, Any] | None = None, progress: Progress = silent
) -> Figure:
    """Draw requests of one task as their page does, or the table of a sweep, given by its path.

    `view` holds what the page's address does besides the requests: the camera, the chosen word, K.
    """
    chosen = {name: str(value) for name, value in (view or {}).items()}
    if len(requests) == 1 and isinstance(requests[0], str | Path):
        return _figure("Metrics Grid", sweep(requests[0], chosen), chosen)
    return figure_of(requests, InScript(progress), chosen)


def figure_of(requests: Sequence[Any], fetch: InScript, view: Values) -> Figure:
    names = {request.name() if isinstance(request, Task) else "" for request in requests}
    if len(names) != 1 or (name := names.pop()) not in DRAWERS:
        raise EnsyError(f"A figure takes requests of one of these tasks: {', '.join(DRAWERS)}.")
    title, most, draw = DRAWERS[name]
    if len(requests) > most:
        raise EnsyError(f"A figure of {name} takes at most {most}; got {len(requests)}. Draw the rest apart.")
    several = name == "project" and len(requests) > 1
    return _figure("Metrics Grid" if several else title, draw(list(requests), fetch, view), view)


def _figure(title: str, picture: Picture[Any], view: Values) -> Figure:
    return Figure(title, picture.caption(), picture.drawing_at(view))
