"""What a column's name and cells say about its job."""

import re

TEXT_NAMES = ("text", "sentence", "document", "content", "body", "passage", "message", "review", "comment")
LABEL_NAMES = ("word", "token", "term", "name", "title", *TEXT_NAMES, "label", "key")  # the best first
CLASS_NAMES = ("category", "class", "group", "cluster", "label", "target", "pos", "type", "tag", "topic")
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None")
_NUMBER = re.compile(r"[-+−]?(?:(?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:e[-+]?\d++)?|nan|inf|infinity)", re.I)


def plain_name(name: str) -> str:
    """A column's name in lower case and the singular."""
    name = name.strip().casefold()
    singular = {"categories": "category", "classes": "class"}.get(name, name.removesuffix("s"))
    return singular if singular in LABEL_NAMES + CLASS_NAMES else name


def names_labels(name: str) -> bool:
    return plain_name(name) in LABEL_NAMES


def names_classes(name: str) -> bool:
    return plain_name(name) in CLASS_NAMES


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def as_number(cell: str, decimal: str) -> float:
    """NaN for a missing one."""
    return float("nan" if cell in MISSING else cell.replace("−", "-").replace(decimal, "."))
