"""Which of the columns beside the vectors gives the labels, and which describe the rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from ensy_core.base.errors import EnsyError, listed
from ensy_core.files.cells import tidy
from ensy_core.files.rows import Rows
from ensy_core.spaces.columns import LABEL_NAMES, names_classes, names_labels, plain_name
from ensy_core.spaces.row_table import Cells, texts_of

_SAMPLE = 2000  # rows
MOST_COLUMNS = 200  # of metadata
_COUNTS = re.compile(
    r"|unnamed: \d+|__index_level_\d+__|(.*[ _])?(ids?|index)|count|freq|frequency|rank|row|year"
)


def is_known(name: str) -> bool:
    """Whether a column of this name describes its rows, so that its numbers are no dimension."""
    return names_labels(name) or names_classes(name) or _COUNTS.fullmatch(plain_name(name)) is not None


def named[C: Cells](names: Sequence[str], values: Sequence[C]) -> dict[str, C]:
    """The columns that are not empty, each under a name of its own."""
    columns, seen = {}, Counter[str]()
    for number, (name, cells) in enumerate(zip(names, values, strict=True), 1):
        if any(
            cell.strip(" ")
            for start in range(0, len(cells), 999)
            for cell in texts_of(cells[start : start + 999])
        ):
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


def describe(rows: Rows, columns: Mapping[str, Cells], *, handmade: bool) -> None:
    """Take the labels from the likeliest of `columns` and keep the rest. `handmade` ones are tidied."""
    if not columns:
        return
    samples = {name: sample_of(cells) for name, cells in columns.items()}

    def unlikeliness(name: str) -> tuple[bool, bool, int, int, float]:
        cells = samples[name]
        place = LABEL_NAMES.index(plain_name(name)) if names_labels(name) else len(LABEL_NAMES)
        numeric = all(cell.strip(" -").replace(".", "", 1).isdigit() for cell in cells[:50])
        vague = place >= LABEL_NAMES.index("label")  # "label" names a class as often as a row
        return numeric and vague, vague and repeats(cells), place, -len(set(cells)), -sum(map(len, cells))

    rows.label_column = chosen = min(columns, key=unlikeliness)
    rows.labels = tidied(texts_of(columns[chosen])) if handmade else columns[chosen]
    kept = {name: cells for name, cells in columns.items() if name != chosen or repeats(samples[name])}
    rows.columns |= as_metadata(kept, rows.notes, handmade=handmade)


def as_metadata(columns: Mapping[str, Cells], notes: list[str], *, handmade: bool) -> dict[str, Cells]:
    """With the likeliest classes first."""

    def unlikeliness(name: str) -> tuple[bool, ...]:
        cells = sample_of(columns[name])
        if names_classes(name):
            return False, not repeats(cells)
        return True, len(set(cells)) == 1, not repeats(cells), is_known(name)

    found = {}
    for name in sorted(columns, key=unlikeliness):
        found[name] = tidy(texts_of(columns[name])) if handmade else columns[name]
        if handmade and names_classes(name):
            found[name] = one_spelling(texts_of(found[name]), notes)
    return found


def choose(rows: Rows, label: str | None, classes: str | None) -> None:
    """The user's own choice among the columns."""
    every = ({} if rows.labels is None else {rows.label_column or "label": rows.labels}) | rows.columns
    if unknown := [name for name in (label, classes) if name is not None and name not in every]:
        raise EnsyError(
            f"There is no column {listed(unknown)}. The columns are: {listed(list(every)) or 'none'}."
        )
    if label is not None and label != (rows.label_column or "label"):
        rows.label_column, rows.labels = label, every[label]
        rows.columns = {name: cells for name, cells in (rows.columns | every).items() if name != label}
    if classes is not None:
        rows.columns = {classes: every[classes]} | rows.columns


def sample_of(cells: Cells) -> list[str]:
    return texts_of(cells[:: 1 + len(cells) // _SAMPLE])


def repeats(cells: list[str]) -> bool:
    return 2 * len(set(cells)) <= len(cells)
