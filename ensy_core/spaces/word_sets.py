"""Lists that a class can start from. They are model-labelled."""

import json
from functools import cache

from ensy_core.base.settings import DATA

NOTE = "These words and their classes are model-labelled."


@cache
def word_sets() -> dict[str, dict[str, str]]:
    """By name, each word with its class."""
    sets = json.loads((DATA / "word_sets.json").read_bytes())["sets"]
    return {
        name: {word: kind for kind, words in kinds.items() for word in words.split(", ")}
        for name, kinds in sets.items()
    }
