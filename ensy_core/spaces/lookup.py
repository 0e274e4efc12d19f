"""From typed words to their vectors in a space."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from weakref import WeakKeyDictionary

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.spaces.space import Space
from ensy_core.spaces.spellings import WordIndex
from ensy_core.spaces.word import Word, tidy


class AbsentWord(EnsyError):
    """A word that the space does not hold."""

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


def per_space[T](compute: Callable[[Space], T]) -> Callable[[Space], T]:
    """Compute a value once for each space, and let it go with the space."""
    known: WeakKeyDictionary[Space, T] = WeakKeyDictionary()
    return wraps(compute)(
        lambda space: known[space] if space in known else known.setdefault(space, compute(space))
    )


@per_space
def index_of(space: Space) -> WordIndex:
    return WordIndex(space.labels, None if space.families is None else space.families < 0)


def look_up(
    space: Space, words: Iterable[str], progress: Progress = silent, *, estimates: bool = True
) -> tuple[dict[str, Word], list[str]]:
    """The words that have a vector, by what was typed, and those that have none. Blanks are skipped."""
    if isinstance(words, str):
        raise EnsyError(f'Give a list of words; for one word write ["{words}"].')
    words = list(words)
    if odd := [word for word in words if not isinstance(word, str)]:
        raise EnsyError(f"A word must be text; got {odd[0]!r}.")
    found: dict[str, Word | None] = {word: held(space, word) for word in words if word.strip()}
    if space.families is not None:  # the model says what stands for another spelling
        found = {typed: word if word and word.label == tidy(typed) else None for typed, word in found.items()}
    if lacking := [typed for typed, word in found.items() if word is None]:
        found |= space.beyond_its_rows(lacking, progress, estimates=estimates)
    absent = [typed.strip() for typed, word in found.items() if word is None]
    return {typed: word for typed, word in found.items() if word}, list(dict.fromkeys(absent))


def require(space: Space, *words: str) -> dict[str, Word]:
    """As `look_up`, but a word with no vector raises `AbsentWord`, with suggestions."""
    found, absent = look_up(space, words)
    if absent:
        suggestions = index_of(space).suggest(absent[0])
        remedy = f"Try {listed(suggestions)}." if suggestions else "Try a commoner word."
        held = f"the {len(space):,} words of {space.origin.name}"
        raise AbsentWord(f"“{absent[0]}” is not among {held}. {remedy}", suggestions)
    if len(found) < len(set(words)):
        raise AbsentWord("Type a word.")
    return found


def word_of(space: Space, word: str) -> Word:
    return require(space, word)[word]


def held(space: Space, typed: str) -> Word | None:
    """Among its rows alone."""
    find = index_of(space).find
    if (row := find(typed)) is None and (row := find(tidy(typed))) is None:
        return None
    return Word(space.labels[row], space.vectors[row], row)
