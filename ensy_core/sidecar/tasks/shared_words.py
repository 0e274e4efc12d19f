"""Find the lexicon's words that several models all hold as one token."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.sidecar.task import ModelName, Task
from ensy_core.spaces.lexicon import frozen_lexicon


@dataclass(frozen=True)
class SharedWords:
    models: list[str]  # those that could be read
    count: int
    without: tuple[str, ...]  # words that at least one of them splits
    failures: dict[str, str]  # model -> why it could not be read


class SharedWordsRequest(Task[SharedWords]):
    result = SharedWords
    heavy = False
    cached = False  # a model that failed may be there next time
    positional = ("models",)

    models: tuple[ModelName, ...] = Field(min_length=1, max_length=12, description="The models to compare.")

    def steps(self, progress: Progress) -> Iterator[SharedWords]:
        lexicon = frozen_lexicon()
        split: set[str] = set()
        failures = {}
        for model in set(self.models) - set(lexicon.models):
            from ensy_core.spaces.from_model import split_words

            try:
                split.update(split_words(model, list(lexicon.words), progress))
            except EnsyError as error:
                failures[model] = str(error)
        models = [model for model in dict.fromkeys(self.models) if model not in failures]
        yield SharedWords(models, len(lexicon.words) - len(split), tuple(sorted(split)), failures)

    def table(self, result: SharedWords) -> Table:
        return [{"left out": word} for word in result.without]

    def remarks(self, result: SharedWords) -> list[str]:
        return [f"N = {result.count} for {', '.join(result.models)}.", *result.failures.values()]
