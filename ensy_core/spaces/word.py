"""A word that somebody typed, with the vector that stands for it and how it came by that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import ESTIMATED, RESPELT

ESTIMATE = "≈"  # begins the label of a word whose vector is estimated, and so marks it wherever it shows


@dataclass(frozen=True, eq=False)
class Word:
    label: str
    vector: Floats
    row: int | None = None  # in the space, if it has one there
    token_id: int = -1  # if it is one token
    pieces: tuple[str, ...] = ()  # the tokens that it was estimated from
    trust: str = ""  # in such estimates


def tidy(typed: str) -> str:
    """A label that is pasted back stands for its word."""
    return " ".join(typed.split()).removeprefix(ESTIMATE) or typed.strip()


def notes_on(words: Mapping[str, Word]) -> list[str]:
    """What was not taken just as it was typed."""
    estimated = [word for word in words.values() if word.pieces]
    respelt = [
        f"“{tidy(t)}” as “{w.label}”" for t, w in words.items() if not w.pieces and _differs(t, w.label)
    ]
    pieces = dict.fromkeys(f"{word.label} ({' '.join(word.pieces)})" for word in estimated)
    return [
        *([f"{RESPELT}: {', '.join(respelt)}."] if respelt else []),
        *([f"{ESTIMATED} from pieces: {', '.join(pieces)}. {estimated[0].trust}"] if estimated else []),
    ]


def distinct(words: Iterable[Word]) -> list[Word]:
    """Spellings that led to one word count once."""
    return list({word.label if word.row is None else word.row: word for word in words}.values())


def _differs(typed: str, label: str) -> bool:
    """Vector files join phrases by "_", and tokens show spaces as "␣"."""
    return tidy(typed.replace("_", " ").replace("␣", " ")) != tidy(label.replace("_", " ").replace("␣", " "))
