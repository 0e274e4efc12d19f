"""Steering: directions that are added to a layer's state at every position (Turner et al. 2023)."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from ensy_core.base import memo
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, complaint, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import UNSPACED
from ensy_core.generation.passage import check_range, tidy_text
from ensy_core.models.handle import AnyModel, Model, Pushes
from ensy_core.models.loading import handle_of
from ensy_core.models.states import Stream
from ensy_core.semantics.bank import built_in_bank

STRENGTH, STRONGEST = 0.4, 10.0
MOST_DIRECTIONS, MOST_TEXTS, MOST_TOKENS = 8, 100, 64
_DEPTH = 0.5  # of the usual layer, as a share of the model's
# Plain sentences, from which a layer's typical norm and its middle are taken.
_USUAL = (
    "The train left the station a little after nine, and most of the seats were empty.",
    "She said that the report would be ready by the end of the week.",
    "Water boils at a lower temperature on a mountain than it does at sea level.",
    "If you want to change your password, open the settings and follow the steps there.",
    "They had lived in the same street for years before they first spoke to each other.",
    "The council will vote on the new plan at its next meeting in March.",
)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value.tolist() if hasattr(value, "tolist") else value


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
_Texts = Annotated[tuple[_Text, ...], Field(max_length=MOST_TEXTS, fail_fast=True), BeforeValidator(_as_list)]
_Vector = Annotated[tuple[float, ...], Field(max_length=20_000, fail_fast=True), BeforeValidator(_as_list)]


class Steering(BaseModel):
    """One direction: a `vector`, words or sentences `toward` and `away`, a built-in `axis`, or a `feature`.

    `strength` is its length as a share of the layer's typical norm. Without it, a vector is added as it is.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    layer: int | None = Field(default=None, ge=0)  # 0 is the embedding
    strength: float | None = Field(default=None, ge=-STRONGEST, le=STRONGEST)
    vector: _Vector = ()
    toward: _Texts = ()
    away: _Texts = ()
    axis: _Text | None = None
    feature: int | None = Field(default=None, ge=0)
    sae: _Text | None = None  # the feature's autoencoder, if it is a published one
    random: int | None = Field(default=None, ge=0)  # a seed: a random direction of the same length instead
    name: _Text | None = None  # what captions call it

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise EnsyError(f"A steering's {complaint(error.errors())}") from error

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.vector, self.toward or self.away, self.axis, self.feature is not None))) != 1:
            raise EnsyError("A steering takes one of: vector; toward and away; axis; feature.")
        if self.sae and self.feature is None:
            raise EnsyError("“sae” would have no effect without a feature.")
        return self

    @property
    def title(self) -> str:
        ends = [f"{lead} {listed(list(texts), 2)}" for lead, texts in self._ends() if texts]
        source = f"feature {self.feature}" if self.feature is not None else self.axis or ", ".join(ends)
        return "a random direction" if self.random is not None else self.name or source or "a vector"

    def _ends(self) -> list[tuple[str, tuple[str, ...]]]:
        return [("toward", self.toward), ("away from", self.away)]


Steer = Iterable[Steering | Mapping[str, Any]]


def steered(model: AnyModel, steer: Steer, progress: Progress = silent) -> Model:
    """The handle whose passes have these directions added. With none, or at strength 0, the plain one."""
    handle = handle_of(model)
    asked = [*map(Steering.model_validate, [steer] if isinstance(steer, Steering | Mapping) else steer)]
    check_range("The number of directions", len(asked), 0, MOST_DIRECTIONS)
    vectors, notes = dict[int, Floats](), []
    for each in (each for each in asked if each.strength != 0):
        layer, vector, share = _push(handle, each, progress)
        vectors[layer] = vectors.get(layer, 0) + vector.astype(np.float32)
        notes.append(f"Steered at layer {layer}, strength {share:.2g}: {each.title}.")
    return handle.steered(Pushes(vectors, notes)) if vectors else handle


def at_random(steer: Iterable[Steering]) -> tuple[Steering, ...]:
    """The control: each direction replaced by a random one of its length."""
    return tuple(each.model_copy(update={"random": seed}) for seed, each in enumerate(steer))


def _push(model: Model, steering: Steering, progress: Progress) -> tuple[int, Floats, float]:
    """The layer, the vector to add, and its length as a share of the typical norm."""
    network = model.network(progress)
    layer = round(_DEPTH * network.layers) if steering.layer is None else steering.layer
    if steering.feature is not None:
        from ensy_core.semantics.features import feature_direction

        own, direction = feature_direction(model, steering.feature, steering.sae, progress)
        layer = own if steering.layer is None else layer
    check_range("A steering's layer", layer, 0, network.layers)
    usual = _states(model, layer, _USUAL)
    if steering.feature is None:
        direction = np.array(steering.vector) if steering.vector else _contrast(model, layer, steering)
    if len(direction) != usual.shape[1]:
        raise EnsyError(
            f"The steering vector has {len(direction):,} numbers, and {model.title}'s states have "
            f"{usual.shape[1]:,}. Use the model that it was made for."
        )
    norm, length = float(np.median(np.linalg.norm(usual, axis=1))), float(np.linalg.norm(direction))
    if steering.random is not None:
        direction = np.random.default_rng(steering.random).normal(size=len(direction))
        direction *= length / np.linalg.norm(direction)
    if steering.vector and steering.strength is None:
        return layer, direction, length / norm
    if not length:
        raise EnsyError("The steering has no direction, as its two ends are the same. Change one of them.")
    share = STRENGTH if steering.strength is None else steering.strength
    return layer, direction * (share * norm / length), share


def _contrast(model: Model, layer: int, steering: Steering) -> Floats:
    """The mean state of one end less the other's. An empty end stands for ordinary text."""
    toward, away = steering.toward, steering.away
    if steering.axis:
        axes = {axis.name: axis for axis in built_in_bank().axes}
        if steering.axis not in axes:
            raise EnsyError(f"There is no axis “{steering.axis}”. Choose from {', '.join(axes)}.")
        toward, away = zip(*axes[steering.axis].pairs, strict=True)
    return _states(model, layer, toward or _USUAL).mean(axis=0) - _states(model, layer, away or _USUAL).mean(
        axis=0
    )


def _states(model: Model, layer: int, texts: tuple[str, ...]) -> Floats:
    """[tokens, d]: each text as it is read in mid-sentence, after the start token."""

    def read() -> Floats:
        spaced = (text if UNSPACED.match(text) else f" {text}" for text in map(tidy_text, texts))
        rows = [model.vocabulary().encode(text, special=False) for text in spaced]
        if not all(0 < len(row) <= MOST_TOKENS for row in rows):
            raise EnsyError(f"Each text to steer by must have 1 to {MOST_TOKENS} tokens.")
        return Stream(model, layer).of_texts(rows)

    return memo.get(("steering states", model.fingerprint, layer, texts), read, most=16)
