"""Find the lexicon's words that several models all hold as one token."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.files import WordList
from ensy_core.files.sources import TextSource, absent_words, is_own, open_space, open_texts, revision_of
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.tasks.task import Many, ModelName, Task


@dataclass(frozen=True)
class SharedWords(Result):
    models: list[str]  # those that could be read
    count: int
    without: tuple[str, ...]  # words that at least one of them splits
    failures: dict[str, str]  # model -> why it could not be read
    words: WordList | TextSource | None = None  # what to ask each for, unless it is the lexicon

    def table(self) -> Table:
        return [{"left out": word} for word in self.without]


class SharedWordsRequest(Task[SharedWords]):
    result = SharedWords
    lane = "quick"
    cached = False  # a model that failed may be there next time
    positional = ("models",)

    models: Many[ModelName] = Field(min_length=1, max_length=12, description="The models to compare.")
    words: WordList | TextSource | None = Field(default=None, description="In place of the lexicon; as JSON.")

    def steps(self, progress: Progress) -> Iterator[SharedWords]:
        if isinstance(self.words, TextSource):
            yield self._of_texts(self.words, progress)
            return
        lexicon = frozen_lexicon()
        own = [model for model in self.models if is_own(model)]
        words = self.words
        if words is None and len(own) == len(self.models):
            first = open_space(own[0], "all", progress=progress)
            if len(own) == 1:
                yield SharedWords(own, len(first), (), {})
                return
            words = WordList(list(dict.fromkeys(first.labels)))
        elif words is None and own:
            words = WordList(list(lexicon.words), {"category": list(lexicon.words.values())})
        asked = list(words or lexicon.words)
        split: set[str] = set()
        failures = {}
        for model in dict.fromkeys(m for m in self.models if words or m not in lexicon.models):
            try:
                split.update(absent_words(model, asked, progress))
            except EnsyError as error:
                failures[model] = str(error)
        models = [model for model in dict.fromkeys(self.models) if model not in failures]
        yield SharedWords(models, len(asked) - len(split), tuple(sorted(split)), failures, words)

    def _of_texts(self, texts: TextSource, progress: Progress) -> SharedWords:
        """Every encoder takes every text."""
        count, failures = len(open_texts(texts, progress)), {}
        for model in self.models:
            try:
                revision_of(model, texts)
            except EnsyError as error:
                failures[model] = str(error)
        return SharedWords(
            [m for m in dict.fromkeys(self.models) if m not in failures], count, (), failures, texts
        )

    def remarks(self, result: SharedWords) -> list[str]:
        return [f"N = {result.count} for {', '.join(result.models)}.", *result.failures.values()]
