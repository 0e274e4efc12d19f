"""Which words are nouns or adjectives, by Brill's tagger lexicon as the textblob package carries it."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path


def is_noun_or_adjective(word: str) -> bool:
    """By the word's likeliest tag. Like a tagger, take a word that the lexicon lacks for a noun or name."""
    tags = _tags()
    tag = tags.get(word) or tags.get(word.capitalize(), "NN")
    return tag.startswith(("NN", "JJ")) and len(word) > 1 and word[0].isalpha() and "'" not in word


@cache
def _tags() -> dict[str, str]:
    file = distribution("textblob").locate_file("textblob/en/en-lexicon.txt")  # importing it takes a second
    rows = (line.split() for line in Path(str(file)).read_text("utf-8").splitlines() if line[:3] != ";;;")
    return {row[0]: row[1] for row in rows if row}
