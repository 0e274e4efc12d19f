"""Embedding texts, and projecting and scoring a space, an array, a tensor or a DataFrame."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from ensy_core.base.progress import Progress, silent
from ensy_core.files.in_memory import Tabular, is_frame
from ensy_core.files.sources import TextSource, open_texts
from ensy_core.files.texts import EXAMPLE, read_texts
from ensy_core.files.vectors import as_space
from ensy_core.geometry.layout import Layout
from ensy_core.geometry.quality import Quality
from ensy_core.models.handle import AnyModel
from ensy_core.spaces import space as spaces
from ensy_core.spaces.embedding import embedded
from ensy_core.spaces.space import Space


def embed(
    texts: Any,
    model: AnyModel | None = None,
    *,
    text: str | None = None,
    classes: str | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Space:
    """A sentence encoder's vectors for a list of texts, a DataFrame, a file or a folder of text files.

    With no model named, English gets minilm and other languages multilingual.
    `text` and `classes` name a table's columns, and `scheduler` is a Dask cluster's address. After an
    interruption, the same call resumes.
    """
    built_in = isinstance(texts, str) and texts == EXAMPLE
    found = (
        open_texts(TextSource(texts, text, classes))
        if built_in
        else read_texts(texts, text, classes, progress)
    )
    return embedded(found, model, progress, scheduler)


def project(
    space: Space | Tabular,
    engine: str | None = None,
    *,
    flat: bool = False,
    progress: Progress = silent,
    **parameters: float,
) -> Layout:
    """Lay vectors out in 3D. `flat` (2D), or a parameter off its frozen value, makes it off-protocol.

    With no engine named, a model's tokens get UMAP, and all else Faithful.
    """
    return spaces.project(as_space(space), engine, flat=flat, progress=progress, **parameters)


def coranking(
    vectors: Space | Tabular,
    coords: Layout | Tabular,
    ks: Iterable[int] | None = None,
    *,
    rows: ArrayLike | None = None,
    progress: Progress = silent,
) -> Quality:
    """Score the layout `coords` of `vectors` exactly, at each K of `ks` (5, 10, 15 and 20 by default).

    With `rows`, only those points' neighbourhoods are scored, though still among all the points.
    """
    from ensy_core.geometry import coranking as ranks

    high = as_space(vectors) if is_frame(vectors) else vectors
    return ranks.coranking(high, coordinates(coords), ks, rows=rows, progress=progress)


def coordinates(coords: Any) -> ArrayLike:
    """Of a DataFrame that has the columns x and y, those and any z."""
    named = is_frame(coords) and {"x", "y"} <= set(coords.columns)
    return coords[[axis for axis in "xyz" if axis in coords.columns]] if named else coords
