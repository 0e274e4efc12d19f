"""What the requests about a prompt have in common."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.generation import atlas, examples
from ensy_core.generation.field import MOST_GRID
from ensy_core.generation.passage import MOST_CHARACTERS, Passage, read_passage
from ensy_core.generation.sampler import HOTTEST, MOST_K, PENALTIES, Sampler, sampler_for
from ensy_core.generation.sphere import EXPONENTS, WIDTHS
from ensy_core.generation.steering import MOST_DIRECTIONS, Steering, steered
from ensy_core.generation.swarm import MOST_SEED
from ensy_core.models.handle import Model
from ensy_core.models.loading import handle_of
from ensy_core.tasks.task import Many, ModelName, Task

Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
Temperature = Annotated[float, Field(ge=0, le=HOTTEST, description="From 0, which is greedy, to 2.")]
TopK = Annotated[int, Field(ge=0, le=MOST_K, description="Draw only among this many tokens; 0 is all.")]
TopP = Annotated[float, Field(ge=0, le=1, description="Only among the likeliest that hold this much.")]
MinP = Annotated[float, Field(ge=0, le=1, description="Only among those with this share of the best chance.")]
Penalty = Annotated[
    float,
    Field(ge=PENALTIES[0], le=PENALTIES[1], description="Above 1, tokens already read are less likely."),
]
Seed = Annotated[int, Field(ge=0, le=MOST_SEED, description="The same seed gives the same draws.")]
Step = Annotated[int | None, Field(ge=0, description="Read only this many tokens of the response.")]
GridSize = Annotated[int, Field(ge=2, le=MOST_GRID, description="Vertices along each side.")]
MapName = Annotated[Literal["pca", "umap"], Field(description="The map: pca or umap.")]
FromLayer = Annotated[int, Field(ge=0, description="Where arrows start; 0 is the token itself.")]
ToLayer = Annotated[int | None, Field(ge=1, description="Where arrows end; the last layer by default.")]
Width = Annotated[float, Field(ge=WIDTHS[0], le=WIDTHS[1], description="Of a bump, in degrees.")]
Exponent = Annotated[float, Field(ge=EXPONENTS[0], le=EXPONENTS[1], description="Of a bump; 2 is Gaussian.")]
Layer = Annotated[int | None, Field(ge=0, description="Read this layer by the logit lens; else the last.")]
Directions = Annotated[
    Many[Steering],
    Field(
        max_length=MOST_DIRECTIONS,
        description='As JSON: directions to add, such as [{"axis": "happiness", "strength": 0.4}].',
        exclude_if=lambda directions: not directions,
    ),
]

SETTINGS = tuple(vars(Sampler()))
OPENING: dict[str, Any] = vars(examples.OPENING)


class Prompted[R: Result](Task[R]):
    positional: ClassVar[tuple[str, ...]] = ("model", "prompt")
    version: ClassVar[int] = 4

    model: ModelName = examples.MODEL
    prompt: Text = Field(default="", description="The text so far.")
    chat: bool = Field(default=False, description="Wrap the prompt in the model's chat template.")
    response: Text = Field(default="", description="Text that follows the prompt.")
    steer: Directions = ()

    def handle(self, progress: Progress) -> Model:
        return steered(self.model, self.steer, progress)

    def depends_on(self) -> Any:
        return handle_of(self.model).fingerprint, atlas.VERSION

    def check(self, progress: Progress) -> None:
        read_passage(
            model := handle_of(self.model), self.prompt, self.response, chat=self.chat, ahead=self.ahead()
        )
        model.check()

    def ahead(self) -> int:
        """The positions that the task reads beyond the response."""
        return 1

    def remarks(self, result: R) -> list[str]:
        return result.notes if isinstance(result, Passage) else []


class Sampled[R: Result](Prompted[R]):
    temperature: Temperature = 1.0
    top_k: TopK = 0
    top_p: TopP = 1.0
    min_p: MinP = 0.0
    repetition_penalty: Penalty = 1.0
    generation_config: bool = Field(default=False, description="Take the model's own sampler instead.")

    def sampler(self) -> Sampler:
        return sampler_for(handle_of(self.model), **self.model_dump(include={*SETTINGS, "generation_config"}))

    def depends_on(self) -> Any:
        return super().depends_on(), self.generation_config and self.sampler()


def paced[R: Result](stages: Iterator[Callable[[], R]]) -> Iterator[R]:
    """The last stage, and as many before it as a page can show without slowing the work."""
    due, waiting = (began := monotonic()) + 0.03, None
    for waiting in stages:
        if (start := monotonic()) >= due:
            yield waiting()
            pause = max(0.3, 10 * (monotonic() - start), min(4, start - began))  # later news is smaller
            due, waiting = monotonic() + pause, None
    if waiting:
        yield waiting()
