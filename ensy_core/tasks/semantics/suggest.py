"""Check whether a space holds a word, and suggest others if it does not."""

from collections.abc import Iterator
from dataclasses import dataclass

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.semantics.views import About, about
from ensy_core.spaces.lookup import AbsentWord, row_of
from ensy_core.tasks.semantics._words import SpaceTask, Word


@dataclass(frozen=True)
class Suggestions(Result):
    held: bool
    words: list[str]  # the word as the space spells it, or others to try
    space: About

    def table(self) -> Table:
        return [{"held as" if self.held else "try": word} for word in self.words]


class SuggestRequest(SpaceTask[Suggestions]):
    result = Suggestions
    positional = ("model", "word")

    word: Word = "king"

    def steps(self, progress: Progress) -> Iterator[Suggestions]:
        space = self.space(progress)
        try:
            yield Suggestions(True, [space.labels[row_of(space, self.word)]], about(space))
        except AbsentWord as absent:
            yield Suggestions(False, absent.suggestions or space.labels[:6], about(space))

    def remarks(self, result: Suggestions) -> list[str]:
        return ["The space does not hold this word."] * (not result.held) + result.space.sentences()
