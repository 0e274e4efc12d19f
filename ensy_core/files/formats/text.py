"""A label and its numbers on each line: GloVe, and under a line of counts word2vec and fastText."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.files.limits import LONGEST_LINE
from ensy_core.files.numbers import (
    BadLine,
    LineShapes,
    Parsed,
    decimal_mark,
    has_fraction,
    mostly_fractions,
    number_lines,
    read_blocks,
    to_numbers,
)
from ensy_core.files.parts import Part
from ensy_core.files.rows import Format, Rows, refuse_labels
from ensy_core.spaces.columns import is_number
from ensy_core.spaces.space import Space

COUNTS = re.compile(r"[ \t]*([0-9]{1,18}) +([0-9]{1,18})[ \t]*\r?\n")


def check_count(part: Part, stated: int, found: int) -> None:
    if found != stated:
        gap = abs(stated - found)
        amount = "1 row is" if gap == 1 else f"{gap:,} rows are"
        fault = "missing. The file may be cut short" if found < stated else "extra. Correct that line"
        raise EnsyError(
            f"The first line of {part.name} promises {stated:,} rows but it has {found:,}: {amount} {fault}."
        )


def _fields(line: str) -> list[str]:
    """Split at spaces and tabs only: other white space can be a token."""
    return list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))


def _last_numbers(fields: list[str]) -> int:
    return sum(1 for _ in takewhile(is_number, reversed(fields)))


def _recognises(part: Part) -> bool:
    if part.sample and COUNTS.fullmatch(part.sample[0]):
        return True
    lines = [line for line in part.sample[:9] if line.strip()]
    fitting = sum(
        line.count("\t") <= 1 and _last_numbers(_fields(line.rpartition("\t")[2])) > 1 for line in lines
    )
    return part.suffix != ".csv" and fitting > 0 and 2 * fitting >= len(lines)


def _read(part: Part, progress: Progress) -> Rows:
    counts = COUNTS.fullmatch(part.sample[0])
    sample = [fields for line in part.sample[bool(counts) :] if (fields := _fields(line))]
    labelled = bool(counts) or _has_labels(sample)
    if counts:
        part.check(rows=int(counts[1]), dimensions=(width := int(counts[2])))
    else:
        widths = Counter(_last_numbers(fields[labelled:]) for fields in sample)
        part.check(dimensions=(width := max(widths, key=lambda n: (n > 0, widths[n], -n))))
    if not width:
        raise EnsyError(f"The rows of {part.name} hold no numbers.")
    decimal = decimal_mark(part, (cell for fields in sample[:9] for cell in fields[-width:]))
    grid = LineShapes(" ", False, decimal, range(labelled), range(labelled, labelled + width))
    with part.text() as text:
        line = 0
        while counts and (line := line + 1) and text.readline(LONGEST_LINE) == "\n":
            pass
        texts, vectors = read_blocks(part, text, lambda block: _parse(block, grid), progress, line=line)
    if not counts:
        return Rows("GloVe text" if labelled else "text of numbers", vectors, texts[0] if labelled else None)
    check_count(part, int(counts[1]), len(vectors))
    return Rows("fastText or word2vec text" if part.suffix == ".vec" else "word2vec text", vectors, texts[0])


def _has_labels(sample: list[list[str]]) -> bool:
    """False for a bare matrix, as `numpy.savetxt` writes. Distinct whole numbers before fractions are ids."""
    firsts = [fields[0] for fields in sample]
    if mostly_fractions(firsts):
        return False
    if not all(map(is_number, firsts)):
        return True
    ids = all(first.isdigit() for first in firsts) and len(set(firsts)) == len(firsts)
    return ids and any(has_fraction(cell) for fields in sample for cell in fields)


def _parse(block: str, grid: LineShapes) -> Parsed:
    padded = block[-2:] == " \n"  # word2vec and fastText end each line with a space
    if "\t" not in block and (parsed := grid.parse(block.replace(" \n", "\n") if padded else block)):
        return parsed
    labels, rows = [], []
    for number, line in enumerate(block.split("\n"), 1):
        if line.strip(" \t"):
            label, cells = _split(line, len(grid.numbers), bool(grid.texts), number)
            labels.append(label)
            rows.append(to_numbers(cells, grid.decimal, number))
    return [labels] * len(grid.texts), np.array(rows).reshape(-1, len(grid.numbers))


def _split(line: str, width: int, labelled: bool, number: int) -> tuple[str, list[str]]:
    """The last `width` fields are the numbers, so that a label may hold spaces."""
    fields = _fields(line)
    words, cells = fields[:-width], fields[-width:]
    if len(fields) == width + labelled:
        return "".join(words), cells
    if labelled and len(fields) == width and line[0] in " \t" and is_number(fields[0]):
        return line[: line.index(fields[0]) - 1], cells  # the token is itself white space
    # In "apollo 11 0.2 0.5" the 11 is told from the vector by having no fraction.
    if (
        labelled
        and words
        and (not is_number(words[-1]) or (words[-1].isdigit() and any(map(has_fraction, cells))))
    ):
        end = 0
        for word in words:
            end = line.index(word, end) + len(word)
        return line[:end].lstrip(" \t"), cells
    found = _last_numbers(fields[labelled:])
    raise BadLine(number, f"(“{fields[0][:40]}”) has {found:,} numbers where {width:,} are expected")


def _write(space: Space) -> Iterator[bytes]:
    width = space.vectors.shape[1]
    yield f"{len(space)} {width}\n".encode()
    for label, numbers in zip(space.labels, number_lines(space.vectors, " "), strict=True):
        line = f"{label} {numbers}"
        if label.split() != [label] and not _reads_back(line, label, width):
            refuse_labels([label], "word2vec text")
        yield f"{line}\n".encode()


def _reads_back(line: str, label: str, width: int) -> bool:
    try:
        return "\n" not in label and "\r" not in label and _split(line, width, True, 0)[0] == label
    except BadLine:
        return False


FORMAT = Format((".txt", ".vec", ".emb"), _recognises, _read, {".txt": _write, ".vec": _write})
