"""The table of projection engines. To add one, write its module and list it here.

An engine is `fit(cloud, progress, notes, **parameters, dimensions=3) -> [N, dimensions]`; it appends to
`notes` what a reader of the layout should know.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ensy_core.base.errors import EnsyError, listed


@dataclass(frozen=True)
class Parameter:
    frozen: float  # the protocol's value; an int where only whole numbers make sense
    low: float
    high: float
    help: str


@dataclass(frozen=True)
class Engine:
    title: str
    fit: str  # "module:function" in this package, imported on use
    summary: str
    parameters: dict[str, Parameter] = field(default_factory=dict)
    linear: bool = False  # needs no neighbour graph
    # Only the protocol's are ranked. "beyond" optimises the scores. An "extra" ships nothing and starts off.
    role: Literal["protocol", "ablation", "beyond", "extra"] = "extra"
    most_points: int = 500_000
    point_bytes: int = 5_000  # for neighbour lists, its graph, and the scores that follow
    pair_bytes: int = 0  # memory that it holds for each pair of points
    cost: tuple[float, float] = (0, 0)  # seconds on two cores, for each point and for each pair

    def check_size(self, points: int) -> None:
        if points > self.most_points:
            raise EnsyError(
                f"{self.title} takes at most {self.most_points:,} points, as its cost grows so fast, and "
                f"there are {points:,}. Choose fewer words or another engine."
            )

    @property
    def frozen(self) -> dict[str, float]:
        return {name: parameter.frozen for name, parameter in self.parameters.items()}

    def settle(self, chosen: Mapping[str, float]) -> dict[str, float]:
        """The frozen parameters, with the chosen ones checked and put in their place."""
        settled = self.frozen
        for name, value in chosen.items():
            if (known := self.parameters.get(name)) is None:
                takes = listed(list(self.parameters)) or "none"
                raise EnsyError(f"{self.title} has no parameter “{name}”. It takes {takes}.")
            whole = isinstance(known.frozen, int)
            if not known.low <= value <= known.high or (whole and value != int(value)):
                kind = "a whole number" if whole else "a number"
                raise EnsyError(f"{name} must be {kind} from {known.low} to {known.high}; got {value}.")
            settled[name] = int(value) if whole else float(value)
        return settled


_SEED = Parameter(42, 0, 2**31 - 1, "Another seed gives another, equally valid layout.")
_NEIGHBOURS = Parameter(15, 2, 200, "How many neighbours each point is linked to.")

ENGINES = {
    "umap": Engine(
        "UMAP",
        "umap:fit",
        "keeps neighbours together and shows clusters, but not their true sizes or distances",
        {
            "n_neighbors": _NEIGHBOURS,
            "min_dist": Parameter(0.1, 0.0, 1.0, "How tightly points may pack."),
            "seed": _SEED,
        },
        role="protocol",
        cost=(4e-4, 0),
    ),
    "tsne": Engine(
        "t-SNE",
        "tsne:fit",
        "keeps the very nearest neighbours; gaps between clusters mean little",
        {"perplexity": Parameter(5.0, 1.0, 100.0, "Roughly how many neighbours count."), "seed": _SEED},
        role="protocol",
        most_points=60_000,
        cost=(0, 1e-7),
    ),
    "pca": Engine(
        "PCA",
        "pca:fit",
        "is the shadow along the three directions of most variance",
        linear=True,
        role="protocol",
    ),
    "isomap": Engine(
        "Isomap",
        "isomap:fit",
        "keeps distances measured by hopping from neighbour to neighbour",
        {"n_neighbors": _NEIGHBOURS},
        role="protocol",
        most_points=10_000,
        pair_bytes=4,
        cost=(0, 3e-7),
    ),
    "faithful": Engine(
        "Faithful",
        "faithful:fit",
        "optimises the very neighbours that the scores count, at K = 5, 10 and 20",
        {"seed": _SEED},
        role="beyond",
        most_points=2_000_000,
        point_bytes=1_500,
        cost=(3e-4, 0),
    ),
    "pca_nc": Engine(
        "PCA-NC (ablation)",
        "pca:fit_uncentred",
        "skips centring, so its first axis mostly points at the average word",
        linear=True,
        role="ablation",
    ),
}
BUILT_IN = [name for name, engine in ENGINES.items() if engine.role != "extra"]


def engine_named(name: str) -> Engine:
    if name not in ENGINES:
        raise EnsyError(f"There is no engine “{name}”. Choose one of {', '.join(ENGINES)}.")
    return ENGINES[name]


def usual_engine(own_data: bool) -> str:
    """A model's words open on the protocol's first engine, and anything else on the one that keeps most."""
    return "faithful" if own_data else "umap"


def at_most(name: str, value: float, limit: float, notes: list[str]) -> float:
    """Lower a parameter that the number of points cannot support, and say so."""
    if value > limit:
        notes.append(f"{name} was lowered from {value:g} to {limit:.3g}, the most that so few points allow.")
    return min(value, limit)
