"""The tokens of a model that are words, in any case and script, and which of them are fragments."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensy_core.base import disk, memo
from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import UNSPACED
from ensy_core.models.handle import Model
from ensy_core.models.vocabulary import Vocabulary
from ensy_core.spaces import english
from ensy_core.spaces.frequencies import LETTERS, common_words, other_languages
from ensy_core.spaces.spellings import WordIndex

_ENGLISH, _OTHER = 80_000, 20_000  # words of a language that are weighed
_CHARACTERS = 1000  # an English model holds a few hundred, of which it has learned little
_IN_LOWER_CASE = 0.01  # the share of a name's uses
_IN_THE_PLURAL = 0.1  # a common noun's uses, for each in the singular
_OUTWEIGHED = 10  # a dictionary word is a fragment only if it begins longer words this many times as often


@dataclass(frozen=True, eq=False)
class WholeWords:
    """In order of token id, which puts common words first."""

    labels: list[str]
    ids: Ints
    fragments: np.ndarray  # bool: such as "princip" and "th"
    nouns: list[str]  # such as "penguin", of which only the name "Penguin" is held

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.labels, self.fragments)

    def listed(self) -> dict[str, int]:
        """Those that are no fragments, with their ids."""
        return {self.labels[row]: int(self.ids[row]) for row in np.flatnonzero(~self.fragments)}


def whole_words(model: Model, progress: Progress = silent) -> WholeWords:
    key = disk.key("whole words", 3, model.id, model.revision)
    return memo.get(
        ("whole words", key), lambda: disk.remember(key, WholeWords, lambda: _find(model, progress))
    )


def _find(model: Model, progress: Progress) -> WholeWords:
    vocabulary, rows = model.vocabulary(progress), model.table_shape()[0]
    progress(f"Finding {model.title}'s words", 0)
    words = list(filter(LETTERS.fullmatch, {vocabulary.text(id).strip() for id in vocabulary.ids}))
    ids = zip(vocabulary.word_ids(words), words, strict=True)
    if not (held := dict(sorted((id, word) for id, word in ids if id is not None and id < rows))):
        raise EnsyError(f"{model.title} holds no word as one token. Choose another model.")
    shares, leading = _uses(vocabulary, progress)
    tags, spelt = english.tags(), set(held.values())

    characters = {word for word in spelt if len(word) == 1 and UNSPACED.match(word)}
    reads_characters = len(characters) > _CHARACTERS

    def is_fragment(id: int, word: str) -> bool:
        own, name = shares[word.lower()], word.capitalize()
        only_a_name = word.islower() and word not in tags and name in tags and name in spelt
        in_dictionary = not only_a_name and any(form in tags for form in (word, word.lower(), name))
        weight = _IN_LOWER_CASE if only_a_name else _OUTWEIGHED if in_dictionary and len(word) > 2 else 1
        if len(word) == 1:
            return word not in ("a", "I") and not (reads_characters and word in characters)
        return not (own or in_dictionary) or weight * own < leading[id]

    def is_noun(word: str) -> bool:
        """Names are seldom counted. The lexicon knows those that are, such as "Americans" and "Williams"."""
        plurals = [plural for plural in english.plurals(word) if plural.capitalize() not in tags]
        return word not in spelt and any(shares[plural] > _IN_THE_PLURAL * shares[word] for plural in plurals)

    nouns = sorted(filter(is_noun, (word.lower() for word in spelt if word.istitle())))
    fragments = np.array([is_fragment(*pair) for pair in held.items()])
    return WholeWords(list(held.values()), np.array(list(held), np.int32), fragments, nouns)


def _uses(vocabulary: Vocabulary, progress: Progress) -> tuple[Counter[str], Counter[int]]:
    """Each word's share of text, and for each token that of the longer words that it begins."""
    shares: Counter[str] = Counter()
    leading: Counter[int] = Counter()
    languages = ["en", *other_languages(vocabulary)]
    for done, language in enumerate(languages):
        progress("Telling words from fragments", done / len(languages))
        shares.update(words := common_words(language, _OTHER if done else _ENGLISH))
        for spellings in (list(words), [word.capitalize() for word in words]):
            for share, pieces in zip(words.values(), vocabulary.pieces(spellings), strict=True):
                if len(pieces) > 1:
                    leading[pieces[0]] += share  # type: ignore[assignment]
    return shares, leading
