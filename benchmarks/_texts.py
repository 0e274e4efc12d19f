"""Sentences to embed."""

import re

from ensy_core.training.texts import open_text


def sentences(count: int) -> list[str]:
    """Distinct ones from the Wikipedia sample, of every length."""
    parts = re.split(r"(?<=[.!?])\s+|\n+", open_text("wikipedia"))
    found = [*dict.fromkeys(part.strip() for part in parts if len(part.split()) > 3)]
    assert len(found) >= count
    return found[:count]
