"""A layout together with its scores and its record: what Manifold and Metrics Grid show."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

from ensy_core.base.arrays import Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table, table_of
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.forecast import scored_rows
from ensy_core.geometry.layout import Layout
from ensy_core.geometry.quality import METRICS, PROTOCOL_KS, Quality, RankMatrix
from ensy_core.spaces.classes import classes_of
from ensy_core.spaces.row_table import Labelled, RowTable
from ensy_core.spaces.space import Origin, Space, project
from ensy_core.spaces.topics import Level, topics_of

MOST_K = 50
LARGE = 2_000  # points; beyond this a view has topics, and fetches neighbours on selection
_MOST_CLASSES = 500  # a column with more is not taken for the classes unasked, and has no silhouette
_PREVIEW_SAMPLE = 100
_MATRIX_PAIRS = 1_000_000
_LIBRARIES = ("ensy", "numpy", "scipy", "numba", "scikit-learn", "umap-learn", "tokenizers")


@dataclass(frozen=True, eq=False)
class Projection(Labelled, Result):
    origin: Origin
    dimensions: int
    row_table: RowTable
    token_ids: Ints | None
    classes: str | None  # the column that the silhouettes were measured on
    layout: Layout
    quality: Quality  # at every K from 1 to 50
    matrix: RankMatrix
    silhouette: float | None
    silhouette_original: float | None  # by cosine, before projecting
    notes: list[str]
    library_versions: dict[str, str]
    topics: list[Level] = field(default_factory=list)  # coarse to fine, for texts or a large space
    provisional: bool = False  # a stand-in, while the engine that was asked for runs

    @property
    def size(self) -> int:
        return len(self.layout.coords)

    @cached_property
    def flat(self) -> bool:
        return not self.layout.coords[:, 2].any()

    @property
    def engine_title(self) -> str:
        if self.layout.engine not in ENGINES:  # a layout made elsewhere goes by its own name
            return self.layout.engine
        return ENGINES[self.layout.engine].title + ("" if self.layout.protocol else " (off-protocol)")

    def manifest(self) -> dict[str, Any]:
        """All that is needed to compute this again."""
        return {
            "model": self.origin.model or self.origin.name,
            "revision": self.origin.revision,
            "architecture": self.origin.architecture,
            "embedding_dim": self.dimensions,
            "total_tokens": self.size,
            "scored_tokens": len(self.quality.original.indices),
            "dataset_hash": self.origin.dataset_hash,
            "engine": self.layout.engine,
            "ablation": self.layout.engine in ENGINES and ENGINES[self.layout.engine].role == "ablation",
            "protocol": self.layout.protocol,
            "algorithm_params": {
                "n_components": 2 if self.flat else 3,
                "metric": "cosine",
                **self.layout.parameters,
            },
            "library_versions": self.library_versions,
            "notes": self.notes,
        }

    def scores(self, ks: tuple[int, ...] | None = None) -> Table:
        """One row a K. Scores from a sample come with the half-widths of their 95% intervals."""
        curves, sampled = self.quality.curves(ks), self.quality.rows is not None
        return [
            {"K": k, **{name: curves[name][k] for name in METRICS}, "silhouette": self.silhouette}
            | {
                f"{name}_margin": value
                for name, value in (self.quality.margins(k) if sampled else {}).items()
            }
            for k in curves["q_nx"]
        ]

    def local(self, name: str, k: int) -> list[float | None]:
        """`qnx_local` or `bnx_local` for every point; None for those outside the sample."""
        values = getattr(self.quality, name)[k].tolist()
        return [
            None if (slot := self.quality.slot(row)) is None else values[slot]
            for row in range(self.quality.n)
        ]

    def points(self, k: int) -> Table:
        """One row a point, with its local scores at K."""
        columns: dict[str, Any] = {
            "label": self.labels,
            "token_id": [None] * self.size if self.token_ids is None else self.token_ids.tolist(),
            **dict(zip("xyz", self.layout.coords.T.tolist(), strict=True)),
            f"q_nx_{k}": self.local("qnx_local", k),
            f"b_nx_{k}": self.local("bnx_local", k),
        }
        for depth, level in enumerate(self.topics):
            columns[f"topic_{depth}"] = map(level.names.__getitem__, level.of_row.tolist())
        for name, values in self.columns.items():
            columns[f"{name} (metadata)" if name in columns else name] = values
        return table_of(columns)

    def table(self) -> Table:
        return self.scores(PROTOCOL_KS) or self.scores()


def every_k(space: Space, most: int = MOST_K) -> range:
    return range(1, min(most, len(space) - 2) + 1)


def preview_layout(space: Space, flat: bool = False) -> Layout:
    return project(space, "pca", flat=flat)


def preview(space: Space, flat: bool = False) -> Projection:
    """What a large space shows within moments, while its engine runs: PCA, scored on a few points."""
    return replace(score(space, preview_layout(space, flat), sample=_PREVIEW_SAMPLE), provisional=True)


def score(
    space: Space,
    layout: Layout,
    classes: str | None = None,
    progress: Progress = silent,
    *,
    sample: int | None = None,
    most_k: int = MOST_K,
) -> Projection:
    """Score a layout of a space. The silhouette's classes are the named column, or the first."""
    from ensy_core.geometry.coranking import coranking, rank_matrix
    from ensy_core.geometry.silhouette import cosine_silhouette, silhouette

    n, notes, table = len(space), space.notes + layout.notes, space.row_table
    column = classes or next(iter(table.names), None)
    most, groups = min(_MOST_CLASSES, n / 2) if table.holds_prose else _MOST_CLASSES, []
    if column and len((found := classes_of(column, table.column(column))).values) <= most:
        classes, groups = column, found.codes.tolist()
    if (rows := scored_rows(n, sample)) is not None:
        notes.append(f"The scores are from a random {len(rows):,} of {n:,} points, each ranked against all.")
    quality = coranking(space.cloud, layout.coords, every_k(space, most_k), rows=rows, progress=progress)
    for side in (quality.original, quality.layout):  # four decimals are shown; the rest would not compress
        side.cosines.round(4, out=side.cosines)
    return Projection(
        space.origin,
        space.vectors.shape[1],
        space.row_table,
        space.token_ids,
        classes,
        layout,
        quality,
        rank_matrix(space.cloud, layout.coords, most=2 if sample else max(10, _MATRIX_PAIRS // n)),
        silhouette(layout.coords, groups, progress, rows),
        cosine_silhouette(space.vectors, groups),
        notes,
        library_versions(),
        topics_of(space, layout.coords, quality).levels if n > LARGE or space.row_table.holds_prose else [],
    )


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}
