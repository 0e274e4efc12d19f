"""What the requests about a prompt have in common."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.generation import atlas, examples
from ensy_core.generation.field import MOST_GRID
from ensy_core.generation.forecast import HOTTEST
from ensy_core.generation.passage import MOST_CHARACTERS, Passage, read_passage
from ensy_core.generation.sphere import EXPONENTS, WIDTHS
from ensy_core.models.loading import handle_of
from ensy_core.tasks.task import ModelName, Task

Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
Temperature = Annotated[float, Field(ge=0, le=HOTTEST, description="From 0, which is greedy, to 2.")]
Step = Annotated[int | None, Field(ge=0, description="Read only this many tokens of the response.")]
GridSize = Annotated[int, Field(ge=2, le=MOST_GRID, description="Vertices along each side.")]
MapName = Annotated[Literal["pca", "umap"], Field(description="The map: pca or umap.")]
FromLayer = Annotated[int, Field(ge=0, description="Where arrows start; 0 is the token itself.")]
ToLayer = Annotated[int | None, Field(ge=1, description="Where arrows end; the last layer by default.")]
Width = Annotated[float, Field(ge=WIDTHS[0], le=WIDTHS[1], description="Of a bump, in degrees.")]
Exponent = Annotated[float, Field(ge=EXPONENTS[0], le=EXPONENTS[1], description="Of a bump; 2 is Gaussian.")]

OPENING: dict[str, Any] = vars(examples.OPENING)


class Prompted[R: Result](Task[R]):
    positional: ClassVar[tuple[str, ...]] = ("model", "prompt")

    model: ModelName = examples.MODEL
    prompt: Text = Field(default="", description="The text so far.")
    chat: bool = Field(default=False, description="Wrap the prompt in the model's chat template.")
    response: Text = Field(default="", description="Text that follows the prompt.")

    def depends_on(self) -> Any:
        return handle_of(self.model).fingerprint, atlas.VERSION

    def check(self, progress: Progress) -> None:
        check_prompt(self.model, self.prompt, self.response, self.chat, self.ahead())

    def ahead(self) -> int:
        """The positions that the task reads beyond the response."""
        return 1

    def remarks(self, result: R) -> list[str]:
        return result.notes if isinstance(result, Passage) else []


def check_prompt(model: str, prompt: str, response: str, chat: bool, ahead: int) -> None:
    read_passage(handle := handle_of(model), prompt, response, chat=chat, ahead=ahead)
    handle.check()


def paced[R: Result](stages: Iterator[Callable[[], R]]) -> Iterator[R]:
    """The last stage, and as many before it as a page can show without slowing the work."""
    due, waiting = (began := monotonic()) + 0.03, None
    for waiting in stages:
        if (start := monotonic()) >= due:
            yield waiting()
            pause = max(0.2, 10 * (monotonic() - start), min(2, (start - began) / 3))  # later news is smaller
            due, waiting = monotonic() + pause, None
    if waiting:
        yield waiting()
