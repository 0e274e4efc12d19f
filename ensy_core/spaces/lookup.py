"""From a typed word to its row. Letter case and spacing matter only where the space tells them apart."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ensy_core.base.errors import EnsyError, listed
from ensy_core.spaces.space import Space

T = TypeVar("T")
_SUGGESTED_FROM = 100_000  # rows; tables list their common words first


def fold(word: str) -> str:
    """What spellings of one word share. Vector files join phrases by "_", and tokens show spaces as "␣"."""
    if word.isascii() and word.isalnum():
        return word.lower()
    spaced = unicodedata.normalize("NFC", word).casefold().replace("_", " ").replace("␣", " ")
    return " ".join(spaced.split()) or word.strip()


class WordIndex:
    """Sorted hashes of the folded labels: a fifth of a dict's memory, and spellings lie side by side."""

    def __init__(self, labels: Sequence[str]) -> None:
        hashes = np.fromiter(map(hash, map(fold, labels)), np.int64, len(labels))
        self._labels = labels
        self._rows = np.argsort(hashes, kind="stable").astype(np.int32)
        self._hashes = hashes[self._rows]

    def spellings(self, word: str) -> list[int]:
        """Every row that holds this word, in any letter case."""
        folded = fold(word)
        start, stop = self._hashes.searchsorted([hash(folded), hash(folded) + 1])
        return [row for row in self._rows[start:stop].tolist() if fold(self._labels[row]) == folded]

    def find(self, word: str) -> int | None:
        """The row spelt as typed, else the lower-case one, else the first."""
        rows, tidy = self.spellings(word), " ".join(word.split())
        labels = [self._labels[row] for row in rows]
        for spelling in (word, tidy, tidy.replace(" ", "_"), tidy.lower()):
            if spelling in labels:
                return rows[labels.index(spelling)]
        return rows[0] if rows else None

    def suggest(self, word: str, most: int = 6) -> list[str]:
        """Words that are held and are parts of this phrase, or are spelt like it."""
        folded = fold(word)[:40]
        start, end = folded[:1], folded[-3:]
        alike = dict.fromkeys(
            label
            for label in map(str.lower, self._labels[:_SUGGESTED_FROM])
            if label.startswith(start) or label.endswith(end)
        )
        guesses = [*folded.replace("-", " ").split(), *difflib.get_close_matches(folded, alike, most)]
        rows = dict.fromkeys(map(self.find, guesses))
        return [self._labels[row] for row in rows if row is not None][:most]


class AbsentWord(EnsyError):
    """A word that the space does not hold."""

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


def per_space(compute: Callable[[Space], T]) -> Callable[[Space], T]:
    """Compute a value once for each space, and let it go with the space."""
    known: WeakKeyDictionary[Space, T] = WeakKeyDictionary()
    return wraps(compute)(
        lambda space: known[space] if space in known else known.setdefault(space, compute(space))
    )


@per_space
def index_of(space: Space) -> WordIndex:
    return WordIndex(space.labels)


def row_of(space: Space, word: str) -> int:
    """The word's row. An absent word raises `AbsentWord`, with suggestions."""
    if not isinstance(word, str):
        raise EnsyError(f"A word must be text; got {word!r}.")
    if (row := index_of(space).find(word)) is not None:
        return row
    if not word.strip():
        raise AbsentWord("Type a word.")
    suggestions = index_of(space).suggest(word)
    remedy = f"Try {listed(suggestions)}." if suggestions else "Try a commoner word."
    held = f"the {len(space):,} words of {space.origin.name}"
    raise AbsentWord(f"“{word.strip()}” is not among {held}. {remedy}", suggestions)


def rows_of(space: Space, words: Iterable[str]) -> tuple[list[int], list[str]]:
    """The distinct rows of the words that are held, and the words that are not. Blanks are skipped."""
    if isinstance(words, str):
        raise EnsyError(f'Give a list of words; for one word write ["{words}"].')
    found = {word.strip(): index_of(space).find(word) for word in words if word.strip()}
    rows = dict.fromkeys(row for row in found.values() if row is not None)
    return list(rows), [word for word, row in found.items() if row is None]


def split_list(text: str) -> list[str]:
    """Typed or pasted words: parted by commas, semicolons, tabs or lines, or failing those by spaces."""
    parts = re.split(r"[,;\t\r\n]", text.strip())
    words = (word.strip(' "“”[]') for word in (parts if len(parts) > 1 else text.split()))
    return [word for word in words if word.strip()]
