"""The co-ranking scores (Lee and Verleysen 2009), read off the ranks of each point's nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table

PROTOCOL_KS = (5, 10, 15, 20)
TABLE_K = 10  # where a table has room for one K, as in the thesis's Appendix B
METRICS = ("trustworthiness", "continuity", "q_nx", "b_nx")


@dataclass(frozen=True)
class NeighbourRanks:
    """Each point's nearest neighbours in one of the two spaces. All [N, max K], nearest first."""

    indices: Ints
    other_ranks: Ints  # the rank that each has in the other space; 1 is nearest
    cosines: Floats  # always in the original space


@dataclass(frozen=True)
class RankMatrix:
    """The co-ranking matrix in bins: pairs counted by original rank (rows) and layout rank (columns)."""

    counts: Ints  # [bins, bins]
    edges: Ints  # [bins + 1]: the first rank of each bin, then N
    points: int  # how many points' rankings were counted


@dataclass(frozen=True)
class Quality(Result):
    """How well a layout keeps neighbourhoods. Each score is a mapping from K."""

    ks: tuple[int, ...]
    n: int
    original: NeighbourRanks
    layout: NeighbourRanks
    rows: Ints | None = None  # the points scored, ascending, if not all; local values follow this order

    def __repr__(self) -> str:
        k = min(self.ks, key=lambda k: abs(k - TABLE_K))
        scores = ", ".join(f"{name}={curve[k]:.3f}" for name, curve in self.curves((k,)).items())
        return f"<Quality of {self.n:,} points at K = {k}: {scores}>"

    def table(self) -> Table:
        curves = self.curves()
        return [{"K": k} | {name: curve[k] for name, curve in curves.items()} for k in self.ks]

    @cached_property
    def trustworthiness(self) -> dict[int, float]:
        """1 when no neighbour in the layout is a false one."""
        return {k: float(1 - self._excess(self.layout, k).mean()) for k in self.ks}

    @cached_property
    def continuity(self) -> dict[int, float]:
        """1 when no real neighbour is missing from the layout."""
        return {k: float(1 - self._excess(self.original, k).mean()) for k in self.ks}

    @cached_property
    def qnx_local(self) -> dict[int, Floats]:
        """[N]: the share of each point's K neighbours that the layout keeps."""
        return {k: self.kept_counts[:, k - 1] / k for k in self.ks}

    @cached_property
    def bnx_local(self) -> dict[int, Floats]:
        """[N]: among kept neighbours, those that fell in rank less those that rose, over K."""
        return {k: self.balance_counts[:, k - 1] / k for k in self.ks}

    @cached_property
    def q_nx(self) -> dict[int, float]:
        return self._means(self.kept_counts)

    @cached_property
    def b_nx(self) -> dict[int, float]:
        return self._means(self.balance_counts)

    @cached_property
    def kept_counts(self) -> Ints:
        """[N, max K]: K times the local Q_NX."""
        return self._accumulate(np.ones_like(self.original.other_ranks))

    @cached_property
    def balance_counts(self) -> Ints:
        """[N, max K]: K times the local B_NX."""
        return self._accumulate(np.sign(self.original.other_ranks - self._own_ranks))

    def curves(self, ks: tuple[int, ...] | None = None) -> dict[str, dict[int, float]]:
        """The four scores by name, at those of `ks` that were measured."""
        chosen = [k for k in ks or self.ks if k in self.ks]
        return {name: {k: getattr(self, name)[k] for k in chosen} for name in METRICS}

    def margins(self, k: int) -> dict[str, float]:
        """Half the width of each score's 95% interval, taking `rows` as a random sample."""
        local = (
            self._excess(self.layout, k),
            self._excess(self.original, k),
            self.qnx_local[k],
            self.bnx_local[k],
        )
        scored = len(local[0])
        spread = 1.96 * np.sqrt((1 - scored / self.n) / max(scored - 1, 1))
        return {name: float(spread * values.std()) for name, values in zip(METRICS, local, strict=True)}

    def slot(self, point: int) -> int | None:
        """Where a point stands in the local values."""
        if self.rows is None:
            return point
        place = int(self.rows.searchsorted(point))
        return place if place < len(self.rows) and self.rows[place] == point else None

    def about(self, point: int) -> Quality | None:
        """The same for one point alone."""
        if (slot := self.slot(point)) is None:
            return None
        original, layout = (
            NeighbourRanks(side.indices[[slot]], side.other_ranks[[slot]], side.cosines[[slot]])
            for side in (self.original, self.layout)
        )
        return Quality(self.ks, self.n, original, layout, np.array([point]))

    def probe(self, point: int, k: int) -> dict[str, list[tuple[int, float]]]:
        """A point's true, false and missing neighbours at K, as (row, cosine); none if it was not scored."""

        slot = self.slot(point)
        if slot is None:
            return {"true": [], "false": [], "missing": []}

        def pick(side: NeighbourRanks, kept: bool) -> list[tuple[int, float]]:
            chosen = (side.other_ranks[slot, :k] <= k) == kept
            rows, cosines = side.indices[slot, :k][chosen], side.cosines[slot, :k][chosen]
            return list(zip(rows.tolist(), cosines.tolist(), strict=True))

        return {
            "true": pick(self.original, True),
            "false": pick(self.layout, False),
            "missing": pick(self.original, False),
        }

    @property
    def _own_ranks(self) -> Ints:
        return np.arange(1, self.original.indices.shape[1] + 1, dtype=self.original.indices.dtype)

    def _accumulate(self, weights: Ints) -> Ints:
        """A neighbour counts at every K from the larger of its two ranks on."""
        rows, width = weights.shape
        enters = np.minimum(np.maximum(self.original.other_ranks, self._own_ranks), width + 1) - 1
        sums, points = np.zeros((rows, width + 1), enters.dtype), np.arange(rows)
        for rank in range(width):
            sums[points, enters[:, rank]] += weights[:, rank]
        return sums[:, :width].cumsum(axis=1, dtype=sums.dtype)

    def _means(self, counts: Ints) -> dict[int, float]:
        means = counts.mean(axis=0)
        return {k: float(means[k - 1] / k) for k in self.ks}

    def _excess(self, side: NeighbourRanks, k: int) -> Floats:
        """Each point's penalty, on a scale where the worst layout gets 1."""
        worst = k * (2 * self.n - 3 * k - 1) if k < self.n / 2 else (self.n - k) * (self.n - k - 1)
        return 2 * np.maximum(side.other_ranks[:, :k] - k, 0).sum(axis=1, dtype=np.int64) / worst
