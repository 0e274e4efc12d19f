"""Which words are nouns or adjectives, by Brill's tagger lexicon."""

from functools import cache

from ensy_core.base.settings import BORROWED


def is_noun_or_adjective(word: str) -> bool:
    """By the word's likeliest tag. Like a tagger, take a word that the lexicon lacks for a noun or name."""
    tags = _tags()
    tag = tags.get(word) or tags.get(word.capitalize(), "NN")
    return tag.startswith(("NN", "JJ")) and len(word) > 1 and word[0].isalpha() and "'" not in word


@cache
def _tags() -> dict[str, str]:
    rows = (
        line.split()
        for line in (BORROWED / "en-lexicon.txt").read_text("utf-8").splitlines()
        if line[:3] != ";;;"
    )
    return {row[0]: row[1] for row in rows if row}
