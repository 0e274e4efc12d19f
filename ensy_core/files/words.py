"""Word lists, pasted or saved, with their categories."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat, takewhile, zip_longest
from typing import Annotated

from pydantic import Field

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.segmenter import COMMAS, split_list
from ensy_core.files.cells import as_text, filled, sniff, tidy
from ensy_core.files.columns import MOST_COLUMNS, is_known, named, one_spelling
from ensy_core.files.parts import Part, Source, only_part, text_of
from ensy_core.spaces.columns import is_number, names_classes, names_labels
from ensy_core.spaces.space import Space

MOST_WORDS = 100_000
_LONGEST_WORD = 200
MOST_BYTES = 10_000_000

_GROUPED = ["word", "category"]
_DASH = re.compile(r" +[-–—=] +")
_HEADING = re.compile(r"([^\W\d][^:：,;\t]{0,60}?) *(?::(?: +|$)|：)(.*)")

Table = list[list[str]]
Texts = Annotated[list[str], Field(fail_fast=True)]  # in a request, one fault is enough to name


@dataclass(frozen=True)
class WordList:
    """Iterates over its words, so it goes wherever a list of words does."""

    words: Texts
    columns: dict[str, Texts] = field(default_factory=dict)  # such as "category"; one value a word
    notes: Texts = field(default_factory=list)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __post_init__(self) -> None:
        _check_size(len(self.words), len(self.columns))
        if long := next((word for word in self.words if len(word) > _LONGEST_WORD), None):
            raise EnsyError(f"“{long[:30]}…” is a passage, not a word. Put one word on each line.")
        if odd := [name for name, values in self.columns.items() if len(values) != len(self.words)]:
            raise EnsyError(
                f"The columns {listed(odd)} must have one value for each of the {len(self):,} words."
            )

    def annotate(self, space: Space, words: Sequence[str] = ()) -> Space:
        """Give a space the list's columns and notes. Its rows stand for `words`, or else for its labels."""
        place = {word.strip(): row for row, word in enumerate(self.words)}
        rows = [place[label.strip()] for label in words or space.labels]
        columns = {name: [values[row] for row in rows] for name, values in self.columns.items()}
        return replace(space.with_columns(columns), notes=self.notes + space.notes)


def read_words(source: Source) -> WordList:
    """Words from text, CSV or xlsx: one a line with an optional category, or separated by commas."""
    part, notes = as_text(only_part(source))
    names, table = _header(_table(part), notes)
    if names and not any(map(is_known, filter(None, names))) and _are_categories(names, table):
        notes[-1] = f"Read each of the columns {listed(names)} as a category."
        pairs = (zip(cells, repeat(name)) for name, *cells in zip_longest(names, *table, fillvalue=""))
        names, table = _GROUPED, [list(pair) for column in pairs for pair in column if pair[0]]
    if not names:
        names, table = _unheaded(table, notes)
    key = min(
        range(len(names)), key=lambda i: (names_classes(names[i]), not names_labels(names[i]), not names[i])
    )
    return _collect(part.name, names, [row + [""] * (key + 1 - len(row)) for row in table], key, notes)


def _table(part: Part) -> Table:
    if part.size > MOST_BYTES or len(text := text_of(part)) > MOST_BYTES:
        raise EnsyError(f"{part.name} is over {MOST_BYTES // 10**6} MB, too large for a word list.")
    if "\0" in text:
        raise EnsyError(f"{part.name} is not a text file. Save the words as text, CSV or .xlsx.")
    _check_size(text.count("\n") // 3, 0)
    if grouped := _grouped([line for line in tidy(text.splitlines()) if line.strip(", ")]):
        return [_GROUPED, *grouped]
    with part.reading():
        table = [tidy(row) for row in sniff(part, share=0).rows(io.StringIO(text)) if filled(row)]
    if broken := next((cell for row in table for cell in row if cell.count("\n") > 1), None):
        raise EnsyError(
            f"A quotation mark in {part.name} is left open, before “{broken[:20]}”. Close or remove it."
        )
    return [row for row in table if not row[0].startswith("```")]  # the fence of a list copied from a chat


def _grouped(lines: list[str]) -> Table:
    """Words with categories, as people type them: under "Animals:", after it, or as "cat - animal"."""
    dashed = [_DASH.split(line) for line in lines]
    if len(lines) > 1 and all(len(pair) == 2 and not set(pair[0]) & set(",;\t") for pair in dashed):
        return dashed
    headings = [_HEADING.fullmatch(line.strip('",')) for line in lines]
    first = next((place for place, heading in enumerate(headings[:2]) if heading), None)
    if first is None or sum(map(bool, headings)) < 2:
        return []
    if all(heading and heading[2] and len(split_list(heading[2])) == 1 for heading in headings):
        pairs = [[heading[1], heading[2]] for heading in filter(None, headings)]
        if len({word for word, _ in pairs}) > len({kind for _, kind in pairs}):  # "cat: animal"
            return pairs
    table, category = [], ""
    for line, heading in zip(lines[first:], headings[first:], strict=True):
        category, words = heading.groups() if heading else (category, line.strip('"'))
        cells = re.split(f"[,;\t{COMMAS}]", words.removeprefix("- "))
        table += [[word, category] for word in tidy(cells) if word]
    return table


def _are_categories(names: list[str], table: Table) -> bool:
    """Whether each column lists words under its own heading. A column of classes would repeat itself."""
    cells = [cell for row in table for cell in row if cell]
    return len(names) > 1 and len(set(cells)) > 0.9 * len(cells) and not any(map(is_number, cells))


def _check_size(words: int, columns: int) -> None:
    if words > MOST_WORDS or columns > MOST_COLUMNS:
        raise EnsyError(f"A word list may have {MOST_WORDS:,} words and {MOST_COLUMNS} columns. Shorten it.")


def _header(table: Table, notes: list[str]) -> tuple[list[str], Table]:
    """The columns' names, if there are any, and the rows below them. A title is a lone phrase."""
    cells = [[cell for cell in row if cell] for row in table[:9]]
    wide = any(len(row) > 1 for row in cells)
    titles = len(list(takewhile(lambda row: len(row) == 1 and (" " in row[0] or "sep=" in row[0]), cells)))
    for place, row in enumerate(cells):
        known = sum(map(is_known, row))
        plain = len(row) > 1 and known > 1 and any(map(names_labels, row)) and wide
        if plain or (
            place == titles and len(table) > place + 1 and _looks_like_names(row, table[place + 1 :])
        ):
            if place:
                notes.append(
                    f"Left out, as above the header: {listed([above[0] for above in cells[:place]])}."
                )
            notes.append(f"Read {listed(row)} as the header.")
            return table[place], table[place + 1 :]
    if wide and titles:
        notes.append(f"Left out, as a title: {listed([row[0] for row in cells[:titles]])}.")
    return [], table[titles * wide :]


def _looks_like_names(row: list[str], below: Table) -> bool:
    """Few lists open with the word "word"; "name" and "text" are likelier to be meant."""
    if row[0].casefold() in ("word", "words", "token", "tokens"):
        return len(row) == 1 or not any(row[1] in other[1:2] for other in below)
    if len(row) == 1 or any(row[1] in other[1:2] for other in below):
        return False
    sizes = Counter(other[1] for other in below if len(other) > 1).values()
    stands_out = all(other[0].islower() for other in below[:50] if other[0]) or min(sizes, default=0) > 1
    return (stands_out and all(map(str.istitle, row))) or any(map(names_classes, row[1:]))


def _unheaded(table: Table, notes: list[str]) -> tuple[list[str], Table]:
    margin = min((row.index(next(filter(None, row))) for row in table), default=0)  # a sheet may start at B
    table = [row[margin:] for row in table]
    width = max((i + 1 for row in table for i, cell in enumerate(row) if cell), default=1)
    seconds = [row[1] for row in table if len(row) > 1 and row[1]]
    if len(table) > 1 and (width == 2 or len(set(seconds)) < len(seconds)):
        notes.append("There is no header, so the second column was read as each word's category.")
        return ["word", "category"] + [""] * (width - 2), table
    words = [cell for row in table for cell in row if cell]
    return ["word"], [[word] for word in (split_list(words[0]) if len(words) == 1 else words)]


def _collect(file: str, names: list[str], table: Table, key: int, notes: list[str]) -> WordList:
    _check_size(0, len(names) - 1)
    first: dict[str, list[str]] = {}
    repeats = [row[key] for row in table if row[key] and first.setdefault(row[key], row) is not row]
    if not first:
        raise EnsyError(f"{file} holds no words. Put one on each line.")
    if overfull := [row[key] for row in table if filled(row[len(names) :])]:
        raise EnsyError(
            f"In {file}, the rows of {listed(overfull)} have more cells than the header. "
            "Check their separators."
        )
    if repeats:
        notes.append(
            "Listed more than once, and taken where they first stand: "
            f"{listed(list(dict.fromkeys(repeats)))}."
        )
    if blanks := sum(not row[key] for row in table):
        notes.append(f"Left out, as having no word: {blanks:,} of the rows.")
    others = sorted((i for i in range(len(names)) if i != key), key=lambda i: not names_classes(names[i]))
    titles = [names[i].casefold() if names_classes(names[i]) else names[i] for i in others]
    values = [one_spelling([row[i] if i < len(row) else "" for row in first.values()], notes) for i in others]
    return WordList(list(first), named(titles, values), notes)
