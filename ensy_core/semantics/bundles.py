"""A text as a bundle of features: the results that the Features page shows."""

from dataclasses import dataclass, field
from typing import Any

from ensy_core.base.errors import EnsyError
from ensy_core.base.result import Result, ResultList
from ensy_core.base.spreadsheet import Table
from ensy_core.spaces import word

BUILT_IN = "built-in TopK autoencoder"


@dataclass(frozen=True)
class Feature:
    index: int
    activation: float
    idf: float  # log((1 + words) / (1 + words that fire it))
    fires_on: int  # words
    generic: bool
    top_words: list[str]  # those that fire it most
    top_activations: list[float]
    explanation: str | None = None  # from Neuronpedia, when asked for
    url: str | None = None
    by_token: list[float] = field(default_factory=list)  # its activation at each of the text's tokens
    promotes: list[str] = field(default_factory=list)  # next tokens
    direction: str = (
        ""  # of a built-in feature, whose number holds for one training only: signed bytes in base 64
    )

    @property
    def weight(self) -> float:
        return self.activation * self.idf

    @property
    def name(self) -> str:
        return self.explanation or ", ".join(self.top_words[:3]) or "no single word"

    def row(self) -> dict[str, Any]:
        measures = {name: getattr(self, name) for name in ("name", "activation", "idf", "weight", "generic")}
        promotes = {"promotes": " ".join(self.promotes)} if self.promotes else {}
        return {"feature": self.index} | measures | promotes


@dataclass(frozen=True)
class Similar:
    word: str
    score: float  # the cosine of the two bundles' weights, generic features apart
    shared: list[int]  # features


@dataclass(frozen=True)
class FeatureBundle:
    text: str
    pieces: list[str]  # its tokens
    features: list[Feature]  # most distinctive first, generic last
    similar: list[Similar]
    unexplained: float | None  # the share of this text's variance that the features miss


@dataclass(frozen=True)
class SaeReport:
    """The autoencoder, measured on the words."""

    model: str
    sae: str
    layer: int | None
    words: int
    features: int | None
    active: float  # features a word, on average
    unexplained: float | None  # share of variance; for the built-in one, of words held out from training
    dead: float | None  # share of the features that no word or held-out sentence fires
    unexplained_in_text: float | None = None  # the same share, for the tokens of held-out sentences
    training: str | None = None  # of the built-in one; another's features have other numbers
    steers: str | None = None  # the causal model whose states it reads, as a request names it

    def sentence(self) -> str:
        words = f"{self.words:,} words"
        if self.unexplained is None:
            return f"{self.model}, {self.sae}: idf and top words are among the {words} fetched."
        held_out = "held-out " * (self.sae == BUILT_IN)
        return (
            f"{self.model}, layer {self.layer}, {self.sae}: {self.features:,} features, "
            f"{self.active:.0f} active a word, on {words}. Variance unexplained: "
            f"{self.unexplained:.1%} in {held_out}words, "
            f"{self.unexplained_in_text:.1%} in {held_out}sentences. {self.dead:.1%} of features dead."
        )


@dataclass(frozen=True)
class FeatureReading(Result):
    report: SaeReport
    bundles: list[FeatureBundle]  # one text, or two that are compared
    similarity: float | None  # of the two
    notes: list[str]

    def table(self) -> Table:
        return [
            {"text": bundle.text} | feature.row() for bundle in self.bundles for feature in bundle.features
        ]

    def remarks(self) -> list[str]:
        similar = [
            f"Most like “{bundle.text}”: {', '.join(other.word for other in bundle.similar[:8])}."
            for bundle in self.bundles
            if bundle.similar
        ]
        both = [] if self.similarity is None else [f"Similarity by shared features: {self.similarity:.3f}."]
        return [*both, *similar, self.report.sentence(), *self.notes]


class Features(ResultList[Feature]):
    """Those of one text. Its source is the whole reading."""

    def table(self) -> Table:
        return [feature.row() for feature in self]

    def _brief(self, item: Feature) -> str:
        return f"#{item.index} ({item.name})"


def tidy(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise EnsyError("Type a word or a short phrase.")
    return word.tidy(text)
