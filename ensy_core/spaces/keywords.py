"""The words that set some texts apart from the rest of their collection."""

from collections import Counter
from functools import cache

import numpy as np

from ensy_core.base.arrays import Ints
from ensy_core.base.segmenter import UNSPACED, words_in
from ensy_core.spaces.frequencies import common_words
from ensy_core.spaces.row_table import RowTable

_READ = 12_000  # texts that stand for the whole collection
_LONGEST = 1000  # characters that are read of each


class Keywords:
    def __init__(self, table: RowTable) -> None:
        self._table = table
        self.rows = np.arange(0, len(table), -(-len(table) // _READ))
        self._spellings = Counter[str]()
        self._read = self._words_of(self.rows)
        self._everywhere = Counter(word for text in self._read for word in text)
        self._usual = {word.casefold(): word for word, _ in reversed(self._spellings.most_common())}

    def of_sampled(self, members: np.ndarray, most: int) -> list[str]:
        """Of those among `self.rows` where `members` is true, with no text read again."""
        return self._best([self._read[slot] for slot in np.flatnonzero(members)], most)

    def of(self, rows: Ints, most: int) -> list[str]:
        return self._best(self._words_of(rows[:: 1 + len(rows) // 1500]), most)

    def _words_of(self, rows: Ints) -> list[list[str]]:
        found = [words_in(text[:_LONGEST]) for text in self._table.labels_at(rows)]
        self._spellings.update(
            word for words in found for word in words[1:]
        )  # the first has a capital anyway
        return [[*dict.fromkeys(map(str.casefold, words))] for words in found]

    def _best(self, texts: list[list[str]], most: int) -> list[str]:
        """A word scores by its share of these texts, how much commoner it is here, and how rare it is."""
        total, scores = len(self._read), {}
        for word, count in Counter(word for text in texts for word in text).items():
            here, everywhere = count / len(texts), (self._everywhere[word] + 1) / (total + 1)
            if count >= min(2, len(texts)) and here > everywhere and _tells_something(word):
                scores[word] = here * np.log(here / everywhere) * np.log(1 / everywhere) ** 0.5
        chosen: list[str] = []
        for word in sorted(scores, key=lambda word: -scores[word]):
            if len(chosen) < most and not any(
                word[:5] == other[:5] or word == f"{other}s" or other == f"{word}s" for other in chosen
            ):
                chosen.append(word)
        return [self._usual.get(word, word) for word in chosen]


def _tells_something(word: str) -> bool:
    long_enough = len(word) > (1 if UNSPACED.match(word) or not word.isascii() else 2)
    return long_enough and any(map(str.isalpha, word)) and word not in _function_words()


@cache
def _function_words() -> frozenset[str]:
    return frozenset(common_words("en", 120))
