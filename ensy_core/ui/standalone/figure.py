"""The picture that a page would show, from Python."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import plotly.graph_objects as go

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.writing import write_file
from ensy_core.ui.charts import ChartSheet
from ensy_core.ui.fetching import InScript
from ensy_core.ui.offline import STILL_SIZE, standalone_page
from ensy_core.ui.scenes import Scene
from ensy_core.ui.standalone import stills
from ensy_core.ui.standalone.subjects import picture_of

SUFFIXES = (".html", *stills.SUFFIXES)
_WIDTHS, _HEIGHTS = range(850, 4001), range(400, 4001)  # a narrower page is laid out for a phone


@dataclass(frozen=True)
class Figure:
    """An interactive view that needs no server. A notebook shows it; `save` writes it."""

    title: str
    sentence: str
    _view: Scene | ChartSheet = field(repr=False)
    _hint: str = field(repr=False)

    @property
    def charts(self) -> list[go.Figure]:
        """Its Plotly figures, to restyle before saving. A view that ENSy draws itself has none."""
        return [chart.figure for chart in self._view.charts] if isinstance(self._view, ChartSheet) else []

    def html(self) -> str:
        return standalone_page(self._view, self.title, f"{self.sentence} {self._hint}".strip())

    def save(self, path: str | Path, size: tuple[int, int] | None = None) -> None:
        """As `.html`, which stays interactive, or as `.svg`, `.pdf` or `.png`, laid out in `size` pixels."""
        if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
            raise EnsyError(f"A figure is saved as {', '.join(SUFFIXES)}; got “{Path(path).name}”.")
        if size and (suffix == ".html" or size[0] not in _WIDTHS or size[1] not in _HEIGHTS):
            raise EnsyError(f"size is for a still picture, from (850, 400) to (4000, 4000); got {size}.")
        if suffix == ".html":
            content = self.html().encode()
        else:
            page = standalone_page(self._view, self.title, self.sentence, still=True)
            content = stills.render(page, suffix, size or STILL_SIZE)
        write_file(Path(path).expanduser(), [content])

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 680px; border: 0"
        return (
            f'<iframe title="{escape(self.title)}" style="{style}" srcdoc="{escape(self.html())}"></iframe>'
        )


def figure(*subjects: Any, view: Mapping[str, Any] | None = None, progress: Progress = silent) -> Figure:
    """Draw a result, a layout, a space, an array, a DataFrame, a sweep's table, or requests of one task.

    `view` holds what the page's address does besides: the camera, the chosen word, K.
    """
    return figure_of(subjects, InScript(progress), {name: str(value) for name, value in (view or {}).items()})


def figure_of(subjects: tuple[Any, ...], fetch: InScript, view: dict[str, str]) -> Figure:
    title, picture = picture_of(subjects, fetch, view)
    return Figure(title, picture.caption(), picture.drawing_at(view), picture.hint)
