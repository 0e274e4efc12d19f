"""Checkpoint JSON: `words`, their `embeddings` and `coords_2d` by word, and the `epoch`."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, listed
from ensy_core.files.numbers import compact, number_lines
from ensy_core.files.parts import Part
from ensy_core.files.rows import Rows, json_bytes, read_record, record_of, refuse_labels
from ensy_core.spaces.space import Origin, Space


def is_checkpoint(whole: Any) -> bool:
    """Or a plain mapping from words to vectors, as against a table's columns."""
    if not isinstance(whole, dict):
        return False
    first = next(iter(whole.values()), None)
    vectors = all(
        isinstance(row, list) and all(isinstance(x, int | float | None) for x in row[:1])
        for row in whole.values()
    )
    by_word = isinstance(whole.get("embeddings"), dict) and not all(map(str.isdigit, whole["embeddings"]))
    return ("words" in whole and "embeddings" in whole) or by_word or (vectors and bool(first))


def read(part: Part, whole: dict[str, Any]) -> Rows:
    by_word = whole.get("embeddings")
    if "words" not in whole and not isinstance(by_word, dict):
        by_word, whole = whole, {}  # a plain mapping from words to vectors
    words = whole.get("words", list(by_word) if isinstance(by_word, dict) else None)
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise EnsyError(f"“words” in {part.name} must be a list of strings.")
    if isinstance(by_word, dict):
        if odd := sorted(set(words) ^ set(by_word)):
            raise EnsyError(f"In {part.name}, {listed(odd)} must be in both “words” and “embeddings”.")
        by_word = [by_word[word] for word in words]
    rows = Rows("checkpoint JSON", compact(_matrix(part, words, by_word)), words)
    for key, found in zip(("vocab_size", "embed_dim"), rows.vectors.shape, strict=True):
        if str(whole.get(key, found)).strip() not in (f"{found}", f"{found}.0"):
            raise EnsyError(
                f"{part.name} gives “{key}” as {whole[key]!s:.20}, but it is {found:,}. Correct it."
            )
    if "ensy" in whole and (record := read_record(part, whole["ensy"])).labels == words:
        return record.restore(rows)
    if isinstance(coords := whole.get("coords_2d"), dict) and coords:
        rows.layouts["coords_2d"] = _matrix(part, words, [coords.get(word, [None, None]) for word in words])
    if isinstance(epoch := whole.get("epoch"), int):
        rows.origin = Origin("", epoch=epoch)
    return rows


def _matrix(part: Part, words: list[str], lists: Any) -> Floats:
    if not isinstance(lists, list) or not lists or len(lists) != len(words):
        count = len(lists) if isinstance(lists, list) else 0
        raise EnsyError(
            f"{part.name} has {len(words):,} words and {count:,} “embeddings”. Give one for each."
        )
    sizes = [len(row) if isinstance(row, list) else 0 for row in lists]
    usual = Counter(sizes).most_common(1)[0][0]
    part.check(rows=len(words), dimensions=usual)
    if odd := [word for word, size in zip(words, sizes, strict=True) if size != usual or not size]:
        raise EnsyError(f"In {part.name}, {listed(odd)} must each have a list of numbers, all of one length.")
    with part.reading(TypeError):
        return np.array(lists, np.float64).reshape(len(words), usual)


def write(space: Space) -> Iterator[bytes]:
    from ensy_core.geometry.engines.pca import principal_scores

    refuse_labels(
        [label for label, n in Counter(space.labels).items() if n > 1],
        "Checkpoint JSON, which has one row a word,",
    )
    coords = principal_scores(space.vectors, 2)
    total = float(space.vectors.var(axis=0, dtype=np.float64).sum())
    head = {
        "epoch": space.origin.epoch,
        "vocab_size": len(space),
        "embed_dim": space.vectors.shape[1],
        "pca_variance": coords.var(axis=0, dtype=np.float64) / (total or 1),
        "words": space.labels,
        "ensy": record_of(space),
    }
    yield json_bytes(head)[:-1]
    for key, matrix in (("embeddings", space.vectors), ("coords_2d", coords)):
        for row, (word, numbers) in enumerate(zip(space.labels, number_lines(matrix, ","), strict=True)):
            opening = "," if row else f',"{key}":{{'
            yield f"{opening}{json.dumps(word)}:[{numbers}]".encode()
        yield b"}"
    yield b"}"
