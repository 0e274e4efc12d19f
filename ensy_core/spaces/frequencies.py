"""How common each word is, by wordfreq's lists, in the languages that a tokenizer knows."""

import threading
from itertools import islice, zip_longest

import regex

from ensy_core.base import disk, memo
from ensy_core.base.progress import Progress
from ensy_core.models.handle import Model
from ensy_core.models.vocabulary import Vocabulary
from ensy_core.spaces.judgements import RATINGS, rated_pairs

LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# Those with the most speakers, of the languages that wordfreq has.
_LANGUAGES = "zh hi es ar fr bn pt ru ur id de ja vi tr ko fa it pl uk ta nl he el sv"
_ENCODED = 51_000  # English words; the other languages share half as many again
_PROBE, _KNOWN = 400, 0.4  # a tokenizer knows a language if it holds this share of so many common words
_reading = threading.Lock()


def common_words(language: str, count: int) -> dict[str, float]:
    """Its commonest words of letters alone, in lower case, each with its share of all text."""
    from wordfreq import available_languages, read_cBpack  # its other calls keep whole lists in memory

    bands = read_cBpack(available_languages("large" if language == "en" else "small")[language])
    ranked = ((word, 10 ** (-centibels / 100)) for centibels, band in enumerate(bands) for word in band)
    return dict(islice((pair for pair in ranked if LETTERS.fullmatch(pair[0])), count))


def common_english() -> frozenset[str]:
    with _reading:  # else a class that asks at once reads thirty whole lists
        return memo.get(("common English",), lambda: frozenset(common_words("en", 20_000)))


def encoder_words(model: Model, progress: Progress) -> list[str]:
    """The rows of a sentence encoder's word space: common words of the languages that it knows, by rank."""

    def choose() -> list[str]:
        others = other_languages(vocabulary := model.vocabulary(progress))
        each = _ENCODED // 2 // max(1, len(others))
        lists = [common_words("en", _ENCODED), *(common_words(language, each) for language in others)]
        ranked = (word for same_rank in zip_longest(*lists) for word in same_rank if word)
        rated = (word.lower() for name in RATINGS for pair in rated_pairs(name) for word in pair[:2])
        words, spellings = list(dict.fromkeys([*ranked, *rated])), dict[tuple[int, ...], str]()
        for word, ids in zip(words, vocabulary.pieces(words), strict=True):
            if not vocabulary.special & {*ids}:
                spellings.setdefault(tuple(ids), word)  # to an uncased tokenizer "café" is "cafe"
        return list(spellings.values())

    return disk.remember(disk.key("encoder words", 1, model.id, model.revision), list[str], choose)


def other_languages(vocabulary: Vocabulary) -> list[str]:
    """Besides English. Most tokenizers hold single characters of any script, so those do not count."""
    english = common_english()

    def known(language: str) -> bool:
        own = (word for word in common_words(language, 1500) if word not in english)
        ids = vocabulary.word_ids([word for word in own if len(word) > (3 if word.isascii() else 1)][:_PROBE])
        return sum(id is not None for id in ids) >= _KNOWN * len(ids)

    return list(filter(known, _LANGUAGES.split()))
