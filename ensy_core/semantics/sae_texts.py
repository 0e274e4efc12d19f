"""What the built-in autoencoder reads besides single words: words that split, and sentences."""

import re
from itertools import islice

import numpy as np

from ensy_core.models.vocabulary import Vocabulary
from ensy_core.spaces.frequencies import common_words
from ensy_core.training.texts import open_text

_SENTENCE = re.compile(r"(?<=\. )[A-Z][a-z]* [\w ,;'()-]{30,170}\.(?= )")
_LONGEST = 48  # tokens
_HELD_OUT = 10  # the last of this many parts of the text, which is other articles


def split_words(vocabulary: Vocabulary, count: int) -> list[list[int]]:
    """Common English words of two or more tokens, every other one as a name would be spelt."""
    words = [word.capitalize() if at % 2 else word for at, word in enumerate(common_words("en", 40_000))]
    split = (ids for ids in vocabulary.pieces(words) if 1 < len(ids) <= _LONGEST)
    return list(islice((ids for ids in split if not vocabulary.special & {*ids}), count))


def sentences(vocabulary: Vocabulary, tokens: int) -> tuple[list[list[int]], list[list[int]]]:
    """About this many tokens of Wikipedia to train on, and a tenth as many to hold out."""
    found, random = _SENTENCE.findall(open_text("wikipedia")), np.random.default_rng(0)
    cut = len(found) - len(found) // _HELD_OUT

    def some(texts: list[str], wanted: int) -> list[list[int]]:
        rows = [ids[:_LONGEST] for ids in vocabulary.pieces(random.permutation(texts).tolist())]
        return rows[: 1 + np.searchsorted(np.cumsum([*map(len, rows)]), wanted)]

    return some(found[:cut], tokens), some(found[cut:], tokens // _HELD_OUT)
