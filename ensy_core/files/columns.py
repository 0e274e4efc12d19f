"""Which of a table's columns hold the dimensions, which the labels, and which describe the rows."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from ensy_core.base.errors import listed
from ensy_core.files.cells import tidy
from ensy_core.files.rows import Rows
from ensy_core.spaces.columns import LABEL_NAMES, names_classes, names_labels, plain_name

MOST_COLUMNS = 200  # of metadata
_COUNTS = re.compile(
    r"|unnamed: \d+|__index_level_\d+__|(.*[ _])?(id|index)|count|freq|frequency|rank|row|year"
)
_NUMBERED = re.compile(r"(\D*|ensy\d+_)(\d{1,6})")


def is_known(name: str) -> bool:
    """Whether a column of this name describes its rows, so that its numbers are no dimension."""
    return names_labels(name) or names_classes(name) or _COUNTS.fullmatch(plain_name(name)) is not None


def dimensions_among(names: Sequence[str], numeric: Sequence[int]) -> list[int]:
    """A numbered series (d0, d1, ...) if most numeric columns are in it; else all with no other job."""
    free = [column for column in numeric if not is_known(names[column])]
    series = defaultdict(list)
    for column in free:
        if match := _NUMBERED.fullmatch(names[column]):
            series[match[1].casefold()].append((int(match[2]), column))
    longest = max(series.values(), key=len, default=[])
    return [column for _, column in sorted(longest)] if 2 * len(longest) > len(free) else free


def named(names: Sequence[str], values: Sequence[list[str]]) -> dict[str, list[str]]:
    """The columns that are not empty, each under a name of its own."""
    columns, seen = {}, Counter[str]()
    for number, (name, cells) in enumerate(zip(names, values, strict=True), 1):
        if any(cell.strip(" ") for cell in cells):
            name = name or f"column {number}"
            seen[name] += 1
            columns[name if seen[name] == 1 else f"{name} ({seen[name]})"] = cells
    return columns


def tidied(cells: list[str]) -> list[str]:
    """Labels without stray spaces, unless these tell two apart, as in a tokenizer's " king" and "king"."""
    clean = tidy(cells)
    return clean if len(set(clean)) == len(set(cells)) else cells


def one_spelling(cells: list[str], notes: list[str]) -> list[str]:
    """Typed "Animal", "animal" and "animal." are one class, spelled as most rows spell it. "A" is not "a"."""
    counts = Counter(cells)
    usual: dict[str, str] = {}
    merged = {}
    for cell in sorted(counts, key=lambda c: (-counts[c], len(c), not c.isascii(), not c.islower())):
        key = unicodedata.normalize("NFKC", cell).casefold().strip(". ")
        merged[cell] = usual.setdefault(key if len(key) > 1 else cell, cell)
    if others := [cell for cell in counts if merged[cell] != cell]:
        notes.append(f"Taken as other spellings of a class, such as “{merged[others[0]]}”: {listed(others)}.")
    return [merged[cell] for cell in cells]


def describe(rows: Rows, columns: dict[str, list[str]], *, typed: bool) -> None:
    """Take the labels from the likeliest of `columns` and keep the rest. `typed` ones are tidied."""
    if not columns:
        return

    def unlikeliness(name: str) -> tuple[bool, int, int]:
        cells = columns[name]
        place = LABEL_NAMES.index(plain_name(name)) if names_labels(name) else len(LABEL_NAMES)
        numeric = all(cell.strip(" -").replace(".", "", 1).isdigit() for cell in cells[:50])
        return numeric and place >= LABEL_NAMES.index("label"), place, -len(set(cells))

    chosen = min(columns, key=unlikeliness)
    rows.labels = tidied(columns[chosen]) if typed else columns[chosen]
    also_classes = 2 * len(set(rows.labels)) <= len(rows.labels)
    kept = [name for name in columns if name != chosen or also_classes]
    for name in sorted(kept, key=lambda name: not names_classes(name)):
        rows.columns[name] = tidy(columns[name]) if typed else columns[name]
        if typed and name != chosen and names_classes(name):
            rows.columns[name] = one_spelling(rows.columns[name], rows.notes)
    if others := [name for name in columns if name != chosen]:
        rows.notes.append(f"Labels are from the column “{chosen}”; kept as metadata: {listed(others)}.")
