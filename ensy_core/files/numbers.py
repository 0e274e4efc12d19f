"""Delimited text to numbers and back, a block of lines at a time.

Arrow parses clean blocks on several cores. A block that it rejects is read again in Python, which mends
what can be mended and names the rest.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import IO

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.files.cells import filled
from ensy_core.files.limits import LONGEST_LINE
from ensy_core.files.parts import Part
from ensy_core.spaces.columns import as_number, is_number

BLOCK = 1_000_000  # characters: a block and its numbers then stay in the processor's cache
_SLIM = 32  # columns
_WORKERS = min(os.cpu_count() or 1, 4)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")

Parsed = tuple[list[list[str]], Floats]  # the text columns, and the numbers [rows, d]


class BadLine(Exception):
    """Raised with the line's place in its block, counted from 1, and what is wrong with it."""


def has_fraction(cell: str) -> bool:
    return ("." in cell or "," in cell) and is_number(cell)


def mostly_fractions(cells: Sequence[str]) -> bool:
    """Whether these are measurements, even if a few cells are spoilt."""
    return any(map(has_fraction, cells)) and 2 * sum(map(is_number, cells)) > len(cells)


def decimal_mark(part: Part, cells: Iterable[str]) -> str:
    fractions = [cell for cell in cells if has_fraction(cell)]
    if not fractions or any("." in cell for cell in fractions):
        return "."
    if all(_THOUSANDS.fullmatch(cell) for cell in fractions):
        raise EnsyError(
            f"In {part.name}, the comma of “{fractions[0]}” may mark decimals or thousands. "
            "Save the numbers with decimal points and no thousands separator."
        )
    return ","


def to_numbers(cells: list[str], decimal: str, line: int) -> Floats:
    """A missing number becomes NaN, so that its row is later left out by name."""
    try:
        return np.array(cells if decimal == "." else [cell.replace(",", ".") for cell in cells], np.float64)
    except ValueError:
        return np.array([_number(cell.strip(), decimal, line) for cell in cells])


def _number(cell: str, decimal: str, line: int) -> float:
    try:
        return as_number(cell, decimal)
    except ValueError:
        raise BadLine(line, f"has “{cell[:40]}” where a number should be") from None


def narrow(matrix: np.ndarray) -> Floats:
    """As float32. A row beyond its range is first scaled by a power of two, which keeps its direction."""
    if matrix.dtype.kind == "f" and matrix.dtype.itemsize > 4 and matrix.size:
        powers = np.frexp(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)))[1]
        if (extreme := np.abs(powers) > 100).any():
            matrix = np.ldexp(matrix, -(powers * extreme)[:, None])
    with np.errstate(over="ignore", invalid="ignore"):  # only in rows that hold NaN or infinity already
        return np.require(matrix, np.float32, ["C", "W"])


def compact(matrix: np.ndarray) -> Floats:
    """Vectors as float32. A table so slim that it may be a layout, where sizes matter, stays exact."""
    return matrix.astype(np.float64, order="C") if matrix.shape[1] <= _SLIM else narrow(matrix)


def uneven(part: Part, lengths: list[int]) -> EnsyError:
    return EnsyError(
        f"The vectors in {part.name} have lengths {sorted(lengths)[:5]}. They must all have one length."
    )


class Stack:
    """Blocks of rows in one buffer that grows in place, where joining arrays would need twice the room."""

    def __init__(self) -> None:
        self._data, self._type = bytearray(), ""
        self.rows = self.width = 0

    def add(self, part: Part, block: Floats) -> None:
        if not len(block):
            return
        if self.rows and block.shape[1] != self.width:
            raise uneven(part, [self.width, block.shape[1]])
        self._data += block.reshape(-1).data
        self._type, self.rows, self.width = block.dtype.str, self.rows + len(block), block.shape[1]

    def matrix(self, part: Part) -> Floats:
        if not self.rows:
            raise EnsyError(f"{part.name} holds no rows of numbers.")
        return np.frombuffer(self._data, self._type).reshape(self.rows, self.width)


@dataclass(frozen=True)
class LineShapes:
    """The shape of each line."""

    delimiter: str
    quoted: bool
    decimal: str
    texts: Sequence[int]  # which fields are kept as text
    numbers: Sequence[int]

    def parse(self, block: str) -> Parsed | None:
        """None unless every line has just this shape."""
        import pyarrow as pa
        from pyarrow import csv

        types = {str(i): pa.string() for i in self.texts} | dict.fromkeys(
            map(str, self.numbers), pa.float64()
        )
        data = b"\n" + block.encode()  # Arrow would drop a byte-order mark that opens the first label
        try:
            table = csv.read_csv(
                pa.py_buffer(data),
                csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=sorted(types, key=int)
                ),
                csv.ParseOptions(
                    delimiter=self.delimiter, quote_char=self.quoted and '"', newlines_in_values=self.quoted
                ),
                csv.ConvertOptions(column_types=types, null_values=[], decimal_point=self.decimal),
            )
        except pa.ArrowInvalid:
            return None
        if not table.num_rows:
            return None
        texts = [table.column(i).to_pylist() for i in self.texts]
        if not self.numbers:  # Arrow takes a row of separators or spaces for a row
            return (texts, np.empty((len(table), 0))) if all(map(filled, zip(*texts, strict=True))) else None
        return texts, table.select(self.numbers).combine_chunks().to_batches()[0].to_tensor().to_numpy()


def read_blocks(
    part: Part,
    text: IO[str],
    parse: Callable[[str], Parsed],
    progress: Progress,
    *,
    quoted: bool = False,
    line: int = 0,
) -> Parsed:
    """Parse the rest of `text`, of which `line` lines have been read. Memory stays near the result's size."""

    def work(block: str) -> tuple[Parsed, int]:
        texts, numbers = parse(block)
        return (texts, compact(numbers)), block.count("\n") or block.count("\r")

    stack, columns = Stack(), list[list[str]]()
    try:
        for (texts, numbers), lines in _in_order(work, _blocks(part, text, quoted, progress)):
            stack.add(part, numbers)
            line += lines
            part.check(rows=max(stack.rows, line // 3), dimensions=stack.width)  # blank lines cost time too
            part.check(numbers=stack.rows * len(texts) * 8)  # a cell of text takes the room of eight or more
            columns = columns or [[] for _ in texts]
            for column, cells in zip(columns, texts, strict=True):
                column += cells
    except BadLine as fault:
        raise EnsyError(
            f"Line {line + fault.args[0]:,} of {part.name} {fault.args[1]}. Mend or remove it."
        ) from None
    return columns, stack.matrix(part)


def _blocks(part: Part, text: IO[str], quoted: bool, progress: Progress) -> Iterator[str]:
    done, size = 0, min(max(BLOCK, 300 * max(map(len, part.sample))), 12 * BLOCK)  # Arrow pays by the column
    while block := text.read(size):
        progress(f"Reading {part.name}", min(done / max(part.size, 1), 1))
        pieces = [block, text.readline(LONGEST_LINE)]
        if len(pieces[1]) == LONGEST_LINE:
            raise EnsyError(
                f"{part.name} has a line of over {LONGEST_LINE:,} characters. Put each vector on its own."
            )
        inside = quoted and sum(piece.count('"') for piece in pieces if '"' in piece) % 2
        while inside and pieces[-1] and len(pieces) < 2000:  # a quoted cell may run over many lines
            pieces.append(text.readline(LONGEST_LINE))
            inside ^= pieces[-1].count('"') % 2
        done += len(block)
        yield "".join(pieces)


def _in_order[T, R](work: Callable[[T], R], blocks: Iterator[T]) -> Iterator[R]:
    """Like `Executor.map`, which would read the whole file ahead."""
    waiting: deque[Future[R]] = deque()
    with ThreadPoolExecutor(_WORKERS) as pool:
        for block in blocks:
            waiting.append(pool.submit(work, block))
            if len(waiting) > _WORKERS:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def number_lines(vectors: Floats, delimiter: str) -> Iterator[str]:
    """Each row in the fewest digits that give back the same float32."""
    import pyarrow as pa
    import pyarrow.compute as pc

    width = vectors.shape[1]

    def spell(block: Floats) -> list[str]:
        flat = pa.Array.from_buffers(pa.float32(), block.size, [None, pa.py_buffer(block)])
        rows = pa.FixedSizeListArray.from_arrays(flat.cast(pa.string()), width).cast(pa.list_(pa.string()))
        return pc.binary_join(rows, delimiter).to_pylist()

    step = max(BLOCK // 10 // width, 1)
    blocks = (np.ascontiguousarray(vectors[start : start + step]) for start in range(0, len(vectors), step))
    for lines in _in_order(spell, blocks):
        yield from lines
