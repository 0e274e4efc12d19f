"""A layout together with its scores and its record: what Manifold and Metrics Grid show."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.layout import Layout
from ensy_core.geometry.quality import METRICS, Quality, RankMatrix
from ensy_core.spaces.classes import classes_of
from ensy_core.spaces.space import Origin, Space, project

MOST_K = 50
_LIBRARIES = ("ensy", "numpy", "scipy", "numba", "scikit-learn", "umap-learn", "openTSNE", "tokenizers")


@dataclass(frozen=True, eq=False)
class Projection:
    origin: Origin
    dimensions: int
    labels: list[str]
    token_ids: Ints | None
    columns: dict[str, list[str]]
    classes: str | None  # the column that the silhouettes were measured on
    layout: Layout
    quality: Quality  # at every K from 1 to 50
    matrix: RankMatrix
    silhouette: float | None
    silhouette_original: float | None  # by cosine, before projecting
    notes: list[str]
    library_versions: dict[str, str]

    @property
    def engine_title(self) -> str:
        if self.layout.engine not in ENGINES:  # a layout made elsewhere goes by its own name
            return self.layout.engine
        return ENGINES[self.layout.engine].title + ("" if self.layout.protocol else ", off-protocol")

    def manifest(self) -> dict[str, Any]:
        """All that is needed to compute this again."""
        return {
            "model": self.origin.model or self.origin.name,
            "revision": self.origin.revision,
            "architecture": self.origin.architecture,
            "embedding_dim": self.dimensions,
            "total_tokens": len(self.labels),
            "dataset_hash": self.origin.dataset_hash,
            "engine": self.layout.engine,
            "ablation": self.layout.engine in ENGINES and ENGINES[self.layout.engine].role == "ablation",
            "protocol": self.layout.protocol,
            "algorithm_params": {"n_components": 3, "metric": "cosine", **self.layout.parameters},
            "library_versions": self.library_versions,
            "notes": self.notes,
        }

    def scores(self, ks: tuple[int, ...] | None = None) -> Table:
        """One row a K."""
        curves = self.quality.curves(ks)
        return [
            {"K": k, **{name: curves[name][k] for name in METRICS}, "silhouette": self.silhouette}
            for k in curves["q_nx"]
        ]

    def points(self, k: int) -> Table:
        """One row a point, with its local scores at K."""
        return [
            {
                "label": label,
                "token_id": None if self.token_ids is None else int(self.token_ids[row]),
                **{name: values[row] for name, values in self.columns.items()},
                **dict(zip("xyz", self.layout.coords[row].tolist(), strict=True)),
                f"q_nx_{k}": float(self.quality.qnx_local[k][row]),
                f"b_nx_{k}": float(self.quality.bnx_local[k][row]),
            }
            for row, label in enumerate(self.labels)
        ]


def measure(
    space: Space,
    engine: str,
    parameters: Mapping[str, float],
    classes: str | None = None,
    progress: Progress = silent,
) -> Projection:
    """Project a space and score the layout."""
    return score(space, project(space, engine, progress=progress, **parameters), classes, progress)


def score(
    space: Space, layout: Layout, classes: str | None = None, progress: Progress = silent
) -> Projection:
    """Score a layout of a space. The silhouette's classes are the named column, or the first."""
    from ensy_core.geometry.coranking import coranking, rank_matrix
    from ensy_core.geometry.silhouette import cosine_silhouette, silhouette

    if classes is not None and classes not in space.columns:
        raise EnsyError(f"There is no column “{classes}”. The columns are: {listed(list(space.columns))}.")
    ks = range(1, min(MOST_K, len(space) - 2) + 1)
    classes = classes or next(iter(space.columns), None)
    groups = list(map(str, classes_of(classes, space.columns[classes]).codes)) if classes else []
    quality = coranking(space.vectors, layout.coords, ks, progress=progress)
    for side in (quality.original, quality.layout):  # four decimals are shown; the rest would not compress
        side.cosines[:] = side.cosines.round(4)
    return Projection(
        space.origin,
        space.vectors.shape[1],
        space.labels,
        space.token_ids,
        space.columns,
        classes,
        layout,
        quality,
        rank_matrix(space.vectors, layout.coords),
        silhouette(layout.coords, groups, progress),
        cosine_silhouette(space.vectors, groups),
        space.notes + layout.notes,
        library_versions(),
    )


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}
