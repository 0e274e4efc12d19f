"""Check whether a space holds a word exactly, and suggest others if it does not."""

from collections.abc import Iterator
from dataclasses import dataclass

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.views import About, about
from ensy_core.spaces.lookup import index_of, look_up
from ensy_core.tasks.semantics._words import Word, WordSpaceTask


@dataclass(frozen=True)
class Suggestions(Result):
    held: bool
    words: list[str]  # the word as the space spells it, or others to try
    space: About

    def table(self) -> Table:
        return [{"held as" if self.held else "try": word} for word in self.words]


class SuggestRequest(WordSpaceTask[Suggestions]):
    result = Suggestions
    positional = ("model", "word")

    word: Word = "king"

    def steps(self, progress: Progress) -> Iterator[Suggestions]:
        space = self.space_with([self.word], progress, estimates=False)
        held = [word.label for word in look_up(space, [self.word], estimates=False)[0].values()]
        words = held or index_of(space).suggest(self.word) or space.labels[:6]
        yield Suggestions(bool(held), words, about(space))

    def remarks(self, result: Suggestions) -> list[str]:
        return ["The space does not hold this word."] * (not result.held) + result.space.sentences()
