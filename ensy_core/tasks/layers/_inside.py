"""What the requests about one forward pass have in common."""

from typing import Annotated, ClassVar

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.layers.subject import Subject
from ensy_core.models.handle import Model
from ensy_core.models.loading import handle_of
from ensy_core.tasks.generation._prompted import Prompted
from ensy_core.tasks.task import Many

MODEL, PROMPT, OTHER = "gpt2", "The Eiffel Tower is in the city of", "The Colosseum is in the city of"
FOIL = "Rome"
MOST_OFF = 200

Token = Annotated[str, Field(max_length=200)] | int
Target = Annotated[
    Token | None, Field(description="A token, with its leading space; else the model's answer.")
]
Head = tuple[int, int]
Off = Annotated[
    Many[Head], Field(max_length=MOST_OFF, description="As JSON: [block, head] pairs to silence.")
]


class Inside[R: Result](Prompted[R]):
    version: ClassVar[int] = 1
    most_tokens: ClassVar[int | None] = None

    def subject(self, model: Model, prompt: str | None = None) -> Subject:
        return Subject.of(
            model, self.prompt if prompt is None else prompt, self.response, self.chat, self.most_tokens
        )

    def check(self, progress: Progress) -> None:
        self.subject(model := handle_of(self.model))
        model.check()
