"""Every token's fixed place, on the plane and on the sphere. Each is computed once for a model."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ensy_core.base import disk, memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.vectors import has_direction, unit_rows
from ensy_core.models.handle import Model

VERSION = 1  # raise it when a model would now get another map or layout
PROJECTIONS = ("pca", "umap")
# Tokenizers number their tokens roughly from the commonest, after 256 or so bytes and special tokens.
_MAP_LANDMARKS, _SPHERE_LANDMARKS = 6000, 2560
_COMMON, _COMMONEST = slice(256, 2256), slice(256, 456)
_K = 10


@dataclass(frozen=True, eq=False)
class TokenMap(Result):
    projection: str
    coords: Floats  # [V, 2] by token id; each axis is stretched to run from 0 to 1

    @lru_cache(8)  # noqa: B019  # a few maps kept alive cost less than a megabyte each
    def grid(self, n: int) -> tuple[Floats, Ints]:
        """The vertices [G, 2] of an n x n grid that have a token within half a cell, and those tokens."""
        cells = np.rint(self.coords * (n - 1))
        away = np.linalg.norm(self.coords * (n - 1) - cells, axis=1)
        near = np.flatnonzero(away < 0.5)
        near = near[np.argsort(away[near], kind="stable")]
        nearest = near[np.unique(cells[near, 1] * n + cells[near, 0], return_index=True)[1]]
        return cells[nearest] / (n - 1), nearest.astype(np.int32)

    def table(self) -> Table:
        return [{"token_id": id, "x": x, "y": y} for id, (x, y) in enumerate(self.coords.tolist())]


@dataclass(frozen=True)
class LayoutQuality:
    q_nx: float  # the share of 10 nearest neighbours kept, among ids 256 to 2,255
    q_nx_sample: float  # the same among 2,000 tokens taken evenly from the whole vocabulary
    spread: float  # the median angle in degrees between two of ids 256 to 455

    def __str__(self) -> str:
        return (
            f"The layout's Q_NX(10) is {self.q_nx:.2f} among 2,000 common tokens and "
            f"{self.q_nx_sample:.2f} among all. The 200 commonest lie a median {self.spread:.0f}° apart."
        )


@dataclass(frozen=True)
class SphereLayout(Result):
    directions: Floats  # [V, 3] unit vectors by token id
    quality: LayoutQuality

    @cached_property
    def cells(self) -> Ints:
        from ensy_core.geometry.sphere_surface import nearest_cells

        return nearest_cells(self.directions)

    def table(self) -> Table:
        return [
            {"token_id": id, "x": x, "y": y, "z": z} for id, (x, y, z) in enumerate(self.directions.tolist())
        ]


def map_key(model: Model, projection: str) -> str:
    return f"token_map-{digest((VERSION, model.id, model.revision, projection, ENGINES[projection].frozen))}"


def layout_key(model: Model) -> str:
    return f"sphere_layout-{digest((VERSION, model.id, model.revision))}"


def token_map(model: Model, projection: str, progress: Progress = silent) -> TokenMap:
    if projection not in PROJECTIONS:
        raise EnsyError(f"There is no map “{projection}”. Choose {' or '.join(PROJECTIONS)}.")
    key = map_key(model, projection)
    return memo.get(
        ("token map", key),
        lambda: disk.remember(key, TokenMap, lambda: draw_map(model, projection, progress)),
    )


def sphere_layout(model: Model, progress: Progress = silent) -> SphereLayout:
    key = layout_key(model)
    return memo.get(
        ("sphere layout", key),
        lambda: disk.remember(key, SphereLayout, lambda: lay_out_sphere(model, progress)),
    )


def draw_map(model: Model, projection: str, progress: Progress) -> TokenMap:
    unit = _embeddings(model, progress)
    if projection == "pca":
        from ensy_core.geometry.engines.pca import principal_scores

        progress("Drawing the map", 0.5)
        coords = principal_scores(unit, 2)
    else:
        from ensy_core.geometry.engines.umap import fit
        from ensy_core.geometry.landmarks import place_by_neighbours

        frozen = ENGINES["umap"].frozen
        landmarks = fit(Cloud(unit[:_MAP_LANDMARKS]), progress, [], dimensions=2, **frozen)  # type: ignore[arg-type]
        coords = np.apply_along_axis(_close_gaps, 0, place_by_neighbours(unit, landmarks, progress))
    stretched = (coords - coords.min(axis=0)) / np.ptp(coords, axis=0)
    return TokenMap(projection, np.rint(stretched * 2**14) / 2**14)  # finer digits would only cost space


def lay_out_sphere(model: Model, progress: Progress) -> SphereLayout:
    from ensy_core.geometry import sphere_layout as geometry
    from ensy_core.geometry.coranking import coranking
    from ensy_core.geometry.landmarks import place_by_neighbours

    unit = _embeddings(model, progress)
    landmarks = geometry.sphere_layout(Cloud(unit[:_SPHERE_LANDMARKS]), progress)
    directions = unit_rows(place_by_neighbours(unit, landmarks, progress))

    def kept(rows: slice) -> float:
        return coranking(unit[rows], directions[rows], [_K], progress=progress).q_nx[_K]

    common, commonest = (_COMMON, _COMMONEST) if len(unit) >= _COMMONEST.stop else (slice(None),) * 2
    sample = slice(None, None, -(-len(unit) // 2000))
    quality = LayoutQuality(kept(common), kept(sample), geometry.median_angle(directions[commonest]))
    return SphereLayout(directions, quality)


def _close_gaps(values: Floats) -> Floats:
    """Bring far islands in. UMAP's gaps mean nothing, and one stray island would squeeze all the rest."""
    distinct, place = np.unique(values, return_inverse=True)
    gaps = np.minimum(np.diff(distinct, prepend=distinct[0]), 0.02 * np.ptp(distinct))
    return np.cumsum(gaps, dtype=float).astype(np.float32)[place]


def _embeddings(model: Model, progress: Progress) -> Floats:
    """Unit rows by token id, without the rows that only pad the table."""
    count = min(model.vocabulary(progress).ids[-1] + 1, model.table_shape()[0])
    rows = model.embeddings(np.arange(count), progress)
    rows[~has_direction(rows)] = 1  # an untrained token still needs a place
    return unit_rows(rows, in_place=True)
