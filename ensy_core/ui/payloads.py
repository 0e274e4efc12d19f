"""What each scene is given. frontend/generate.py writes these types out in TypeScript."""

from typing import Literal, TypedDict

from ensy_core.base.arrays import Floats, Ints
from ensy_core.generation.contrast import Contrast
from ensy_core.generation.field import FieldFrames
from ensy_core.generation.regions import TokenRegion
from ensy_core.generation.sampler import Sampler
from ensy_core.generation.sphere import SphereFrames
from ensy_core.generation.sphere_stops import Stop
from ensy_core.generation.steering_cost import SteeringCost
from ensy_core.generation.surprisal import Surprisal
from ensy_core.generation.swarm import Swarm
from ensy_core.generation.text_tree import TextTree
from ensy_core.geometry.quality import NeighbourRanks
from ensy_core.layers.attention import Heads, OneHead
from ensy_core.layers.lens import Lens
from ensy_core.layers.omissions import Omissions
from ensy_core.layers.trace import Trace
from ensy_core.semantics.bundles import FeatureReading
from ensy_core.semantics.history import Closeness, Standings
from ensy_core.spaces.selection import Standout
from ensy_core.spaces.topics import Verdict
from ensy_core.tasks.training.word2vec_ask import Question
from ensy_core.training.atlas import Atlas, Engine
from ensy_core.training.report import TrainingReport

# Manifold and its inspector


class ClassColumn(TypedDict):
    name: str
    conditions: list[str]  # for each value, what selects its rows
    values: list[str]
    codes: Ints
    ranges: int  # this many of the first values are ranges of a number, from low to high
    rest: int  # the class that stands back, or -1


class Counts(TypedDict):
    kept: Ints  # [points, ks]: K times the local Q_NX
    balance: Ints  # and K times the local B_NX


class Detail(Counts):
    """What the inspector shows of the points from `first` on: all of a small layout, one of a large."""

    caption: str
    first: int
    coords: Floats  # the engine's own
    tokenIds: Ints | None
    original: NeighbourRanks
    layout: NeighbourRanks


class AddedPoint(Detail):
    typed: str


class Region(TypedDict):
    point: int
    name: str
    size: int
    held: float | None
    verdict: Verdict
    sentence: str


class Scored(Counts):
    caption: str
    labels: list[str]  # none, where they are so many that each is fetched as it is needed
    prose: bool
    column: ClassColumn | None
    positions: Floats
    ks: tuple[int, ...]
    curves: dict[str, list[float]]  # by metric
    rows: Ints | None  # if a sample was scored: its points, to which the counts belong
    margins: list[dict[str, float]] | None  # and its 95% margins at each K
    silhouette: float | None
    detail: Detail | None
    regions: list[list[Region]]  # the topics, coarse to fine
    regionCodes: Ints | None  # of the coarse ones
    usualLayer: Literal["region", "category"]
    sentences: list[str] | None
    elsewhere: dict[str, str]  # pages that a word can be opened on, with their titles
    added: list[AddedPoint]  # the last of `labels` and `positions`; no other array has them


class ShownRow(TypedDict):
    row: int
    label: str
    cells: list[tuple[str, str]]  # its columns' names and values


class Selected(TypedDict):
    asked: dict[str, str]  # the values in the address that it answers
    lit: Ints  # a bit for each row
    count: int
    words: list[str]
    values: list[Standout]
    first: int  # of the page of its table that follows
    rows: list[ShownRow]
    cosines: Floats | None


class Parcel(TypedDict):
    """What changes with each click."""

    caption: str
    detail: Detail | None
    rows: list[ShownRow]
    selected: Selected | None


class Filterable(TypedDict):
    name: str
    values: list[str]


class Selectable(TypedDict):
    columns: list[Filterable]
    byMeaning: bool


class ManifoldData(TypedDict):
    frames: list[Scored]  # one layout, or those of a model's layers so far
    layers: int | None
    addable: bool
    selectable: Selectable | None
    selected: Selected | None  # in an exported page; a live one gets it in a parcel


class InspectorData(Scored):
    point: int
    flat: bool


# Metrics Grid


class CellResult(TypedDict):
    positions: Floats
    codes: Ints | None
    curves: dict[str, list[float]]
    silhouette: float | None
    best: dict[str, list[bool]]  # of its model: at each K for a metric, and once for the silhouette


class GridCell(TypedDict):
    name: str
    model: str
    engine: str
    message: str  # until the result is there: what it waits for, or why it failed
    result: CellResult | None


class GridEngine(TypedDict):
    title: str
    apart: bool


class GridModel(TypedDict):
    name: str
    title: str
    about: str
    failure: str | None


class GridData(TypedDict):
    ks: tuple[int, ...]
    engines: list[GridEngine]
    models: list[GridModel]
    cells: list[GridCell]
    scales: dict[str, list[float]]  # "b_nx", and "upper" for the other three
    verdicts: list[str]  # one for each K
    link: dict[str, list[str]]  # what every link to Manifold holds


# Vector Field, Sankey and Thought Sphere


class Compared(TypedDict):
    found: Contrast
    about: str
    view: dict[str, float]  # the scene's controls that it was computed for


class Steered(TypedDict):
    strength: float | None  # if all directions have the same
    names: list[str]  # of each side's steering
    cost: SteeringCost | None


class Sides[R](TypedDict):
    name: str
    titles: list[str]  # of each result's model
    results: list[R]  # one, or two side by side
    contrast: Compared | None
    fixed: list[float] | None  # each result's temperature, where it holds no other
    steered: Steered | None


class FieldData(Sides[FieldFrames]):
    coords: list[Floats]  # for each model
    regions: list[list[TokenRegion]]


class SankeyData(Sides[Swarm]):
    """It needs nothing but the swarms."""


class TreeData(Sides[TextTree]):
    """It needs nothing but the trees."""


class ReadingData(TypedDict):
    titles: list[str]
    results: list[Surprisal]


class Surface(TypedDict):
    """A sphere's vertices for one state of the controls."""

    vertices: Floats
    relaxed: bool
    sampler: Sampler
    step: int | None
    exaggeration: float


class SphereData(Sides[SphereFrames]):
    directions: list[Floats]  # for each model
    regions: list[list[TokenRegion]]
    quality: str
    surfaces: list[Surface | None]  # for each result, where Python has shaped it
    stops: list[list[Stop]]  # for each result


# Layers


class LensData(Sides[Lens]):
    """It needs nothing but the lenses."""


class AttentionData(Sides[Heads]):
    chosen: list[tuple[int, int]]  # each side's head
    whole: list[OneHead | None]  # its weights, where the sketches do not hold them all


class TraceData(Sides[Trace]):
    """It needs nothing but the one result."""


class OmissionsData(Sides[Omissions]):
    """It needs nothing but the one result."""


# Semantic Axes and Features


class WithTrail[R](TypedDict):
    result: R
    trail: list[str]


class FeaturesData(WithTrail[FeatureReading]):
    figures: str


# Guide


class FramedData(TypedDict):
    link: str
    title: str


# Word2Vec


class Reply(TypedDict):
    words: tuple[str, ...]
    history: Closeness | Standings | None
    message: str  # what it waits for, or why it failed


class Word2VecData(TypedDict):
    title: str
    engine: Engine
    epochs: list[int]
    training: bool
    report: TrainingReport | None
    atlas: Atlas | None
    answers: dict[Question, Reply] | None
