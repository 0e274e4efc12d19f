"""The views of Vector Field, Sankey and Thought Sphere, and the requests that each stands for."""

import re
from typing import Any, Self

from ensy_core.generation.examples import EXAMPLES, MODEL, OPENING
from ensy_core.generation.field import GRID, MOST_GRID
from ensy_core.generation.forecast import TEMPERATURES
from ensy_core.generation.passage import MOST_RESPONSE
from ensy_core.generation.sampler import HOTTEST
from ensy_core.generation.sphere import EXAGGERATIONS, EXPONENT, EXPONENTS, WIDTH, WIDTHS
from ensy_core.generation.steering import STRENGTH, Steering, at_random
from ensy_core.generation.swarm import MOST_SEED, MOST_STEPS, ROWS
from ensy_core.generation.text_tree import DEEPEST, MOST_GROWN
from ensy_core.models.menu import MENU
from ensy_core.tasks.generation import tree
from ensy_core.tasks.generation._prompted import SETTINGS
from ensy_core.tasks.generation.field import FieldRequest
from ensy_core.tasks.generation.sphere import SphereRequest
from ensy_core.tasks.generation.surprisal import SurprisalRequest
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.ui.address.view import Choice, InScene, ModelChoice, Number, Parameter, Switch, Text, View
from ensy_core.ui.generation.steering import STRENGTHS, Directions, direction_of, suits_any_model, typed_texts
from ensy_core.ui.own.sources import usual_model

CAUSAL = [name for name, entry in MENU.items() if entry.kind == "decoder"]
MASKED = [name for name, entry in MENU.items() if entry.kind == "encoder"]
SLIDERS: dict[str, tuple[Any, ...]] = {  # a scene's: the usual value, the lowest, the highest and the step
    "temperature": (1.0, 0.0, HOTTEST, float(TEMPERATURES[0])),
    "top_k": (0, 0, 200, 1),
    "top_p": (1.0, 0.0, 1.0, 0.01),
    "min_p": (0.0, 0.0, 1.0, 0.01),
}
_PENALTY = (1.0, 1.0, 2.0, 0.05)
_PATH = re.compile(rf"t(\.[0-9]{{1,7}}){{0,{DEEPEST}}}")
_DEEPEST = 999  # layers


class PromptView(View):
    model = ModelChoice("Model", lambda _: usual_model(MODEL, CAUSAL))
    prompt = Text("Prompt", OPENING.prompt)
    response = Text("Response", lambda view: OPENING.response * (view.prompt == OPENING.prompt))
    generated = Switch("", False)  # the response is the model's, so it goes when the prompt does
    chat = Switch("Chat template", False)
    compare = Switch("Compare", False)
    prompt2 = Parameter[str | None]("Prompt B", None)  # None until there has been a second side
    model2 = ModelChoice("Model B", lambda view: view.model)
    temperature = Number("Temperature", *SLIDERS["temperature"], in_scene=True)
    temperature2 = Number("Temperature B", *SLIDERS["temperature"], in_scene=True)
    top_k = Number("Top-k", *SLIDERS["top_k"], in_scene=True)
    top_k2 = Number("Top-k B", *SLIDERS["top_k"], in_scene=True)
    top_p = Number("Top-p", *SLIDERS["top_p"], in_scene=True)
    top_p2 = Number("Top-p B", *SLIDERS["top_p"], in_scene=True)
    min_p = Number("Min-p", *SLIDERS["min_p"], in_scene=True)
    min_p2 = Number("Min-p B", *SLIDERS["min_p"], in_scene=True)
    repetition_penalty = Number("Repetition penalty", *_PENALTY)
    repetition_penalty2 = Number("Repetition penalty B", *_PENALTY)
    steer = Directions("Directions", ())
    toward = Text("Toward")
    away = Text("Away from")
    strength = Number("Strength", STRENGTH, *STRENGTHS, in_scene=True)
    steer_layer = Number[int | None]("At layer", None, 0, _DEEPEST)
    random = Switch("Beside a random direction", False)
    reading = Switch("Surprisal", False)
    token = InScene()
    step = Number("Step", 0, 0, MOST_RESPONSE, in_scene=True)
    camera = InScene()

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        effects: dict[str, Any] = {}
        if changed & {
            "model",
            "model2",
            "prompt",
            "prompt2",
            "response",
            "chat",
        }:  # other tokens now stand at each position
            effects |= dict.fromkeys(self.fields.keys() & {"step", "token", "node", "grown", "grown2"})
        if changed & {"model", "model2", "compare"} and self._steered_model != before._steered_model:
            effects |= {"steer": [*filter(suits_any_model, self.steer)], "steer_layer": None}
        if "response" in changed:
            effects["generated"] = False
        elif "prompt" in changed:
            typed = not before.generated and all(before.response != e.response for e in EXAMPLES.values())
            effects |= {"response": before.response * typed, "generated": False}
        if "compare" in changed and self.prompt2 is None:
            effects |= {f"{name}2": self[name] for name in ("prompt", *SETTINGS)}
        return effects

    @property
    def second_prompt(self) -> str:
        return OPENING.prompt if self.prompt2 is None else self.prompt2

    @property
    def _steered_model(self) -> str:
        return self.model2 if self.compare else self.model

    def steering(self) -> tuple[Steering, ...]:
        """Every direction, at the slider's strength."""
        directions = [*filter(None, map(direction_of, self.steer))]
        if any(ends := (typed_texts(self.toward), typed_texts(self.away))):
            directions.append(Steering(toward=ends[0], away=ends[1]))
        layer = {} if self.steer_layer is None else {"layer": self.steer_layer}
        return tuple(each.model_copy(update={"strength": self.strength} | layer) for each in directions)

    def sides(self) -> list[dict[str, Any]]:
        """What every request about a prompt takes: for one side, or for two, of which B has any steering."""
        sides = [
            {name: self[name + mark] for name in ("model", *SETTINGS)}
            | {"prompt": prompt, "response": self.response, "chat": self.chat}
            for mark, prompt in [("", self.prompt), ("2", self.second_prompt)][: 1 + self.compare]
        ]
        if not (steer := self.steering()):
            return [side | {"steer": ()} for side in sides]
        return [sides[0] | {"steer": at_random(steer) * self.random}, sides[-1] | {"steer": steer}]

    @property
    def reads(self) -> bool:
        """An encoder continues no text, so it always shows its reading."""
        return self.reading or any(side["model"] in MASKED for side in self.sides())

    def readings(self) -> list[SurprisalRequest]:
        return [
            SurprisalRequest(model=side["model"], text=side["prompt"] + self.response, steer=side["steer"])
            for side in self.sides()
        ]


class FieldView(PromptView):
    page = "vector_field"

    map = Choice("Map", {"pca": "PCA", "umap": "UMAP"})
    grid = Number("Grid", GRID, 2, MOST_GRID)
    from_ = Number("From layer", 0, 0, _DEEPEST, in_scene=True)
    to = Number[int | None]("To layer", None, 1, _DEEPEST, in_scene=True)
    arrows = InScene()

    def requests(self) -> list[FieldRequest]:
        own: dict[str, Any] = {"projection": self.map, "grid": self.grid, "step": self.step}
        return [FieldRequest(**side, **own, from_layer=self.from_, to_layer=self.to) for side in self.sides()]


class SankeyView(PromptView):
    page = "sankey"

    show = Choice("Show", {"samples": "Samples", "tree": "Likeliest"})
    particles = Number("Particles", 200, 10, 5000, 10)
    steps = Number("Steps", 8, 1, MOST_STEPS)
    rows = Number("Tokens named in a column", ROWS, 1, 24)
    seed = Number("Seed", 0, 0, MOST_SEED)
    order = InScene()
    node = InScene()
    length = InScene()
    depth = Number("Tokens in each", tree.TreeRequest().length, 1, tree.MOST_STEPS)
    count = Number("Continuations", tree.TreeRequest().count, 1, tree.MOST_COUNT)
    grown = InScene()  # paths such as t.262.3504, with _ between
    grown2 = InScene()

    def trees(self) -> list[tree.TreeRequest]:
        own: dict[str, Any] = {"steps": self.depth, "count": self.count, "seed": self.seed, "response": ""}
        return [
            tree.TreeRequest(**side | own, grown=_paths(grown))
            for side, grown in zip(self.sides(), (self.grown, self.grown2), strict=False)
        ]

    def requests(self) -> list[SwarmRequest]:
        own = {name: self[name] for name in ("particles", "steps", "rows", "seed")}
        return [SwarmRequest(**side, **own) for side in self.sides()]


class SphereView(PromptView):
    page = "thought_sphere"

    width = Number("Bump width, degrees", WIDTH, *WIDTHS)
    exponent = Number("Bump exponent", EXPONENT, *EXPONENTS, 0.1)
    relax = Switch("Relax the surface", False)
    exaggeration = Number("Exaggeration", 2.0, *EXAGGERATIONS, 0.1, in_scene=True)
    arrows = InScene()
    layer = Number[int | None]("Layer", None, 0, _DEEPEST, in_scene=True)

    def requests(self) -> list[SphereRequest]:
        own = {name: self[name] for name in ("width", "exponent", "relax", "exaggeration", "step", "layer")}
        return [SphereRequest(**side, **own) for side in self.sides()]


def _paths(grown: str) -> tuple[tuple[int, ...], ...]:
    """One that was cut short or mistyped counts for nothing."""
    paths = filter(_PATH.fullmatch, grown.split("_")[:MOST_GROWN])
    return tuple(tuple(map(int, path.split(".")[1:])) for path in paths)
