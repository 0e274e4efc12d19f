"""Reading and writing 100,000 x 300 vectors, beside gensim and pandas."""

import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed
from ensy_core.files.numbers import number_lines

ROWS, DIMENSIONS = 100_000, 300


def run() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    vectors = rng.normal(0, 0.4, (ROWS, DIMENSIONS)).round(5).astype(np.float32)  # as GloVe prints them
    labels = [f"word{row}" if row % 100 else f"wörd{row}" for row in range(ROWS)]
    space = ensy.make_space(labels, vectors)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, count, mark in (("v.txt", ROWS, " "), ("small.txt", 2000, " "), ("v.csv", ROWS, ",")):
            with (folder / file).open("w", encoding="utf-8") as out:
                out.write(f"{count} {DIMENSIONS}\n" * (mark == " "))
                lines = zip(labels, number_lines(vectors[:count], mark), strict=False)
                out.writelines(f"{label}{mark}{numbers}\n" for label, numbers in lines)
        ensy.write_vectors(space, folder / "v.bin")

        yield from _reading("100,000 x 300 text", folder / "v.txt", "gensim", vectors.nbytes / 1e6)
        yield from _reading("2,000 x 300 text", folder / "small.txt", "gensim")
        yield from _reading("100,000 x 300 binary", folder / "v.bin", "gensim")
        yield from _reading("100,000 x 300 CSV", folder / "v.csv", "pandas")
        yield _glove_sized(folder)
        yield _writing(space.first(20_000), folder / "out.txt")


def _reading(what: str, path: Path, peer: str, array_mb: float = 0) -> Iterator[Row]:
    (ours, our_peak), (theirs, their_peak) = (_in_fresh_process(reader, path) for reader in ("ensy", peer))
    yield Row(f"Read {what}", ours, "s", theirs, peer, "3 x gensim" if array_mb else "")
    if array_mb:
        note = f"{our_peak / array_mb:.2f} x the array"
        yield Row(f"Memory added by {what}", our_peak, "MB", their_peak, peer, "under 3 x the array", note)


def _in_fresh_process(reader: str, path: Path) -> tuple[float, float]:
    """So that memory freed by an earlier run cannot hide a peak."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, reader, path).result()


def _measure(reader: str, path: Path) -> tuple[float, float]:
    read: Callable[[Path], Any] = ensy.read_vectors
    if reader == "gensim":
        from support.gensim_reference import KeyedVectors

        read = lambda path: KeyedVectors.load_word2vec_format(path, binary=path.suffix == ".bin")  # noqa: E731
    elif reader == "pandas":
        import pandas as pd

        read = lambda path: pd.read_csv(path, header=None, index_col=0).to_numpy(np.float32)  # noqa: E731
    with PeakMemory() as peak:
        seconds, _ = timed(lambda: read(path))
    return seconds, peak.added


def _glove_sized(folder: Path) -> Row:
    """As many rows, dimensions and bytes as GloVe 6B 300d, through the command line."""
    with (folder / "glove.txt").open("wb") as out:
        for copy in b"abcd":
            with (folder / "v.txt").open("rb") as lines:
                out.writelines(b"%c%s" % (copy, line) for line in islice(lines, 1, None))
    command = [sys.executable, "-m", "ensy_core", "convert", str(folder / "glove.txt")]
    seconds, done = timed(lambda: subprocess.run(command, capture_output=True, check=True, text=True))
    return Row("`ensy convert` on 400,000 x 300 text", seconds, note=done.stdout.strip())


def _writing(space: Any, path: Path) -> Row:
    from support.gensim_reference import KeyedVectors

    theirs = KeyedVectors(DIMENSIONS)
    theirs.add_vectors(space.labels, space.vectors)
    ours, peer = (
        timed(lambda: ensy.write_vectors(space, path)),
        timed(lambda: theirs.save_word2vec_format(str(path))),
    )
    return Row("Write 20,000 x 300 text", ours[0], "s", peer[0], "gensim")
