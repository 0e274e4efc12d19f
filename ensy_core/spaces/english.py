"""English words' parts of speech and letter case, by Brill's tagger lexicon."""

from ensy_core.base import memo
from ensy_core.base.settings import BORROWED

_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))


def tags() -> dict[str, str]:
    """Each word's likeliest tag, under its own spelling."""

    def read() -> dict[str, str]:
        lines = (BORROWED / "en-lexicon.txt").read_text("utf-8").splitlines()
        return {row[0]: row[1] for row in (line.split() for line in lines if line[:3] != ";;;") if row}

    return memo.get(("tags",), read)


def tag_of(word: str) -> str:
    """Like a tagger, take a word that the lexicon lacks for a noun or name."""
    known = tags()
    return known.get(word) or known.get(word.capitalize(), "NN")


def is_noun_or_adjective(word: str) -> bool:
    return tag_of(word).startswith(("NN", "JJ")) and len(word) > 1 and word[0].isalpha() and "'" not in word


def plurals(word: str) -> list[str]:
    """What its plural may be."""
    return [word.removesuffix(instead) + ending for ending, instead in _PLURALS if word.endswith(instead)]


def singulars(word: str) -> list[str]:
    """What a lower-case word may be the plural of. "News" and "his" are no plurals."""
    if not word.endswith("s") or tags().get(word, "NNS") not in ("NNS", "NNPS", "VBZ"):
        return []
    stems = (word.removesuffix(ending) + instead for ending, instead in _PLURALS if word.endswith(ending))
    return [stem for stem in stems if len(stem) > 2]
