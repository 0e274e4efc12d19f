"""The views of Vector Field, Sankey and Thought Sphere, and the requests that each stands for."""

from typing import Any, Self

from ensy_core.generation.examples import EXAMPLES, MODEL, OPENING
from ensy_core.generation.field import GRID, MOST_GRID
from ensy_core.generation.forecast import HOTTEST, TEMPERATURES
from ensy_core.generation.passage import MOST_RESPONSE
from ensy_core.generation.sphere import EXAGGERATIONS, EXPONENT, EXPONENTS, WIDTH, WIDTHS
from ensy_core.generation.swarm import MOST_SEED, MOST_STEPS, ROWS
from ensy_core.models.menu import MENU
from ensy_core.tasks.generation.field import FieldRequest
from ensy_core.tasks.generation.sphere import SphereRequest
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.ui.address.view import Choice, Field, InScene, Model, Number, Switch, Text, View
from ensy_core.ui.own.sources import usual_model

CAUSAL = [name for name, entry in MENU.items() if entry.kind == "decoder"]
_HEAT = (1.0, 0.0, HOTTEST, TEMPERATURES[0])
_DEEPEST = 999  # layers


class PromptView(View):
    model = Model("Model", lambda _: usual_model(MODEL, CAUSAL))
    prompt = Text("Prompt", OPENING.prompt)
    response = Text("Response", lambda view: OPENING.response * (view.prompt == OPENING.prompt))
    generated = Switch("", False)  # the response is the model's, so it goes when the prompt does
    chat = Switch("Chat template", False)
    compare = Switch("Compare", False)
    prompt2 = Field[str | None]("Prompt B", None)  # None until there has been a second side
    temperature = Number("Temperature", *_HEAT, in_scene=True)
    temperature2 = Number("Temperature B", *_HEAT, in_scene=True)
    step = Number("Step", 0, 0, MOST_RESPONSE, in_scene=True)
    camera = InScene()

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        effects: dict[str, Any] = {}
        if changed & {"model", "prompt", "response", "chat"}:  # other tokens now stand at each position
            effects |= {"step": 0, "node": None} if "node" in self.fields else {"step": 0}
        if "response" in changed:
            effects["generated"] = False
        elif "prompt" in changed:
            typed = not before.generated and all(before.response != e.response for e in EXAMPLES.values())
            effects |= {"response": before.response * typed, "generated": False}
        if "compare" in changed and self.prompt2 is None:
            effects |= {"prompt2": self.prompt, "temperature2": self.temperature}
        return effects

    @property
    def second_prompt(self) -> str:
        return OPENING.prompt if self.prompt2 is None else self.prompt2

    def sides(self) -> list[dict[str, Any]]:
        """What every request about a prompt takes: for one side, or for two to compare."""
        both = [(self.prompt, self.temperature), (self.second_prompt, self.temperature2)]
        shared = {"model": self.model, "response": self.response, "chat": self.chat}
        return [shared | {"prompt": prompt, "temperature": heat} for prompt, heat in both[: 1 + self.compare]]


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

    particles = Number("Particles", 200, 10, 5000, 10)
    steps = Number("Steps", 8, 1, MOST_STEPS)
    rows = Number("Tokens named in a column", ROWS, 1, 24)
    seed = Number("Seed", 0, 0, MOST_SEED)
    order = InScene()
    node = InScene()
    length = InScene()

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

    def requests(self) -> list[SphereRequest]:
        own = {name: self[name] for name in ("width", "exponent", "relax", "exaggeration", "step")}
        return [SphereRequest(**side, **own) for side in self.sides()]
