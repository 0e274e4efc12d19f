"""From a typed word to its row. Letter case and spacing matter only where the labels tell them apart."""

import difflib
import unicodedata
from collections.abc import Sequence

import numpy as np

_SUGGESTED_FROM = 100_000  # rows; tables list their common words first


def fold(word: str) -> str:
    """What spellings of one word share. Vector files join phrases by "_", and tokens show spaces as "␣"."""
    if word.isascii() and word.isalnum():
        return word.lower()
    spaced = unicodedata.normalize("NFC", word).casefold().replace("_", " ").replace("␣", " ")
    return " ".join(spaced.split()) or word.strip()


class WordIndex:
    """Sorted hashes of the folded labels: a fifth of a dict's memory, and spellings lie side by side."""

    def __init__(self, labels: Sequence[str], fragments: np.ndarray | None = None) -> None:
        hashes = np.fromiter(map(hash, map(fold, labels)), np.int64, len(labels))
        self._labels, self._fragments = labels, fragments
        self._rows = np.argsort(hashes, kind="stable").astype(np.int32)
        self._hashes = hashes[self._rows]

    def spellings(self, word: str) -> list[int]:
        """Every row that holds this word, in any letter case."""
        folded = fold(word)
        start, stop = self._hashes.searchsorted([hash(folded), hash(folded) + 1])
        return [row for row in self._rows[start:stop].tolist() if fold(self._labels[row]) == folded]

    def find(self, word: str) -> int | None:
        """The row spelt as typed, else the lower-case one, else the first.

        A fragment is taken only as typed. In lower case it gives way to a whole word: "amy" is Amy, and not
        the beginning of "amygdala".
        """
        every, tidy = self.spellings(word), " ".join(word.split())
        whole = [row for row in every if self._fragments is None or not self._fragments[row]]
        typed = [row for row in every if self._labels[row] == tidy]
        rows = (whole or typed) if tidy.islower() else (typed or whole)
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
