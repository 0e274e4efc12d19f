"""Texts to be embedded: a table's column, lines, a folder of files, a list, or the built-in example."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import words_in
from ensy_core.base.settings import BORROWED
from ensy_core.base.trust import own_path
from ensy_core.files.bundle import has_vectors, split_member
from ensy_core.files.columns import as_metadata, repeats, sample_of
from ensy_core.files.formats import parquet, records, table
from ensy_core.files.in_memory import frame_sheet, is_frame
from ensy_core.files.parts import Part, Upload, on_disk, text_of, unpack
from ensy_core.files.roles import Chosen, candidates, plain_columns
from ensy_core.files.sheet import Sheet
from ensy_core.spaces.columns import TEXT_NAMES, plain_name
from ensy_core.spaces.embedding import Texts
from ensy_core.spaces.row_table import Cells, as_strings, as_text, printable, row_table

EXAMPLE = "wikipedia"
_PROSE = (".txt", ".text", ".md", ".rst", "")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".arrow", ".feather", ".jsonl", ".json")
_SENTENCE = re.compile(r"(?<=[a-z]{3}\. )[A-Z][\w ,'-]{70,190}[a-z]{3}\.(?= [A-Z]|\n)")
_EACH_ARTICLE = 24  # sentences


def read_texts(
    source: Any, text: str | None = None, classes: str | None = None, progress: Progress = silent
) -> Texts:
    """`text` and `classes` name a table's columns. A list holds the texts themselves, or uploaded files."""
    if is_frame(source):
        return _from_table(frame_sheet(source), text, classes, progress)
    parts = _parts(source)
    if parts and len(parts) == 1 and (sheet := _sheet_of(parts[0])):
        return _from_table(sheet, text, classes, progress)
    if text is not None:
        raise EnsyError(f"“{text}” names a column, and these texts are in no table. Leave it out.")
    if parts is None:
        cells = [None if cell != cell else cell for cell in source]  # pandas marks a missing text with NaN
        if odd := [cell for cell in cells if not isinstance(cell, str | None)]:
            raise EnsyError(f"Each text must be a string; got {odd[0]!r:.40}.")
        return _collected("Texts", list(map(as_text, cells)), {}, classes, [])
    if len(parts) == 1 and not (isinstance(source, str | Path) and own_path(source).is_dir()):
        lines = [line.strip() for line in _text(parts[0]).split("\n")]
        parts[0].check(rows=len(lines) // 2)
        return _collected(parts[0].name, list(filter(None, lines)), {}, classes, ["Each line is one text."])
    return _from_files(Path(source).name if isinstance(source, str | Path) else "Files", parts, classes)


def _sheet_of(part: Part) -> Sheet | None:
    """The table that it is, if it is one."""
    for format in (parquet, records):
        if format.FORMAT.recognises(part) and part.suffix not in _PROSE[:-1]:
            return format.open_table(part)
    if part.suffix in _PROSE:
        return None
    if part.suffix in (".csv", ".tsv"):
        _text(part)
    elif part.suffix not in (".xlsx", ".xls", ".ods", ".numbers"):
        raise EnsyError(
            f"ENSy reads no texts from {part.suffix} files. Save {part.name} as CSV or plain text."
        )
    return table.open_table(part)


def text_column(columns: dict[str, Cells]) -> str | None:
    """The one with the most words, where a name such as "text" counts for much."""

    def likelihood(name: str) -> float:
        cells = sample_of(columns[name])[:200]
        words = [sum(any(map(str.isalpha, word)) for word in words_in(cell[:300])) for cell in cells]
        return float(np.mean(words)) * (4 if plain_name(name) in TEXT_NAMES else 1) / (1 + repeats(cells))

    scores = {name: likelihood(name) for name in columns}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else None


def holds_texts(path: Path) -> bool:
    """Whether a file is texts to embed, and not vectors."""
    if path.is_dir():
        return True
    parts = unpack(split_member(path)[0])
    if not any(map(has_vectors, parts)):
        return True
    if len(parts) > 1 or parts[0].suffix not in _TABLES or (sheet := _sheet_of(parts[0])) is None:
        return False
    found = candidates(sheet, Chosen())
    prose = any(
        row_table(list(map(as_text, cells))).holds_prose
        for cells in sheet.sample
        if isinstance(cells[0], str)
    )
    return prose and set(found) <= {"numbers"}


@cache
def example() -> Texts:
    """Some plain sentences from each article of the Wikipedia sample."""
    whole = (BORROWED / "wikipedia.txt").read_bytes().decode()
    lengths = json.loads((BORROWED / "wikipedia.json").read_bytes())
    texts, titles = [], []
    for title, (start, end) in zip(lengths, pairwise(accumulate(lengths.values(), initial=0)), strict=True):
        found = _SENTENCE.findall(whole[start:end].replace("''", ""))
        plain = [sentence for sentence in found if not re.search("  | ,|''", sentence)]
        if len(plain) >= _EACH_ARTICLE // 2:
            texts += (chosen := plain[:: max(1, len(plain) // _EACH_ARTICLE)][:_EACH_ARTICLE])
            titles += [title] * len(chosen)
    return Texts(row_table(texts, {"article": titles}), "Wikipedia", ["Sentences from Wikipedia, CC BY-SA."])


def _parts(source: Any) -> list[Part] | None:
    """None if it is no file."""
    if isinstance(source, str | Path) and (path := own_path(source)).is_dir():
        inside = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
        shown = [file for file in inside if not any(step.startswith(".") for step in file.parts)]
        return [replace(on_disk(path / file), path=file.as_posix()) for file in shown]
    if isinstance(source, str | Path | Upload):
        return unpack(source)
    if not isinstance(source, Iterable):
        raise EnsyError(f"Texts are a list, a DataFrame, a file or a folder; got {type(source).__name__}.")
    if isinstance(source, Sequence) and source and isinstance(source[0], Upload):
        return [part for upload in source for part in unpack(upload)]
    return None


def _text(part: Part) -> str:
    if "\0" in (text := text_of(part)):
        raise EnsyError(f"{part.name} is not a text file.")
    return text


def _from_table(sheet: Sheet, text: str | None, classes: str | None, progress: Progress) -> Texts:
    left_out: list[str] = []
    columns = plain_columns(sheet, sheet.read([], progress)[0], left_out)
    if (chosen := text or text_column(columns)) not in columns:
        fault = f"has no column “{text}”" if text else "has no column of text"
        raise EnsyError(f"{sheet.part.name} {fault}. Its columns are: {listed(list(columns)) or 'none'}.")
    cells = columns.pop(chosen)
    notes = [*sheet.notes, *left_out, f"The texts are from the column “{chosen}”."]
    return _collected(
        sheet.part.name, cells, as_metadata(columns, notes, handmade=sheet.handmade), classes, notes, chosen
    )


def _from_files(name: str, parts: list[Part], classes: str | None) -> Texts:
    plain, notes = [part for part in parts if part.suffix in _PROSE], ["Each file is one text."]
    if others := [part.path for part in parts if part.suffix not in _PROSE]:
        notes.append(f"Not read, as not plain text: {listed(others)}.")
    for part in plain[:1]:
        part.limits.check(name, size=sum(part.size for part in plain))
    folders = [PurePosixPath(part.path).parent.name for part in plain]
    columns: dict[str, Cells] = {"folder": folders} if len(set(folders)) > 1 else {}
    return _collected(
        name, list(map(_text, plain)), columns | {"file": [part.path for part in plain]}, classes, notes
    )


def _collected(
    name: str,
    texts: Cells,
    columns: dict[str, Cells],
    classes: str | None,
    notes: list[str],
    heading: str = "text",
) -> Texts:
    found = row_table(trimmed := pc.utf8_trim_whitespace(as_strings(texts)), columns, heading)
    if classes is not None:
        found = found.with_first(classes)
    if not (filled := np.asarray(pc.not_equal(trimmed, ""))).any():
        raise EnsyError(f"{name} holds no texts.")
    if blanks := np.flatnonzero(~filled).tolist():
        rows = listed([str(row) for row in blanks]).replace("“", "").replace("”", "")
        found = found.take(np.flatnonzero(filled))
        notes = [*notes, f"Left out, as having no text: the rows {rows}."]
    return Texts(found, printable(name), list(map(printable, notes)))
