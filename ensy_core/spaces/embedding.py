"""Texts to vectors, a chunk at a time. Each chunk is cached, so that interrupted work resumes."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ensy_core.base import disk, memory
from ensy_core.base.cluster import dask_client, one_at_a_time
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import digest, pack, unpack
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import words_in
from ensy_core.base.stages import last
from ensy_core.models.encoder import Encoded, encode
from ensy_core.models.handle import AnyModel
from ensy_core.models.loading import handle_of
from ensy_core.models.stored import StoredModel
from ensy_core.spaces.frequencies import common_english
from ensy_core.spaces.row_table import Labelled, RowTable
from ensy_core.spaces.space import Origin, Space, make_space

USUAL_ENCODER = "minilm"
CHUNK = 1024  # distinct texts
_ENGLISH = 0.6  # of the words; other European languages have up to half in common with it
_IN_FLIGHT = 256  # chunks on a cluster


@dataclass(frozen=True, eq=False)
class Texts(Labelled):
    """A collection to be embedded. Its labels are the texts."""

    row_table: RowTable
    name: str
    notes: list[str]

    def __len__(self) -> int:
        return len(self.row_table)

    def usual_encoder(self) -> str:
        """The small one knows only English."""
        sample = self.row_table.labels_at(range(0, len(self), 1 + len(self) // 100))
        words = [word for text in sample for word in words_in(text[:300].lower()) if word.isalpha()]
        english = common_english()
        return (
            USUAL_ENCODER
            if sum(word in english for word in words) >= _ENGLISH * len(words)
            else "multilingual"
        )


def encoder_for(model: AnyModel) -> StoredModel:
    if not (isinstance(handle := handle_of(model), StoredModel) and handle.encodes_sentences):
        raise EnsyError(
            f"{handle.title} is no sentence encoder, so it cannot embed texts. Choose minilm, multilingual, "
            "or another that sentence-transformers loads."
        )
    return handle


def chunk_key(model: StoredModel, texts: list[str]) -> str:
    return f"embed-{digest((1, model.fingerprint, texts))}"


def embedding_stages(
    texts: Texts, model: AnyModel, progress: Progress, scheduler: str | None = None
) -> Iterator[tuple[int, Callable[[], Space]]]:
    """After each chunk: how many of the first rows are done, and what makes their space."""
    encoder, coded = encoder_for(model), pc.dictionary_encode(texts.row_table.arrow[0].chunk(0))
    numbers, distinct = coded.indices.to_numpy(), coded.dictionary  # numbered as they first come
    order, reached = np.argsort(numbers, kind="stable"), np.maximum.accumulate(numbers)
    starts = np.arange(0, len(distinct), CHUNK)
    chunks = (distinct[start : start + CHUNK].to_pylist() for start in starts)
    cut, stage, done = np.zeros(len(texts), bool), f"Embedding with {encoder.title}", 0

    def report(inner: str, fraction: float) -> None:
        ours = inner.startswith("Encoding")
        progress(
            stage if ours else inner, min(1, (done + fraction * CHUNK) / len(distinct)) if ours else fraction
        )

    def so_far(count: int) -> Space:
        table = texts.row_table if count == len(texts) else texts.row_table.take(range(count))
        notes = [*texts.notes, *encoder.notes]
        if long := int(cut[:count].sum()):
            notes.append(f"{long:,} of {count:,} texts are longer than {encoder.title} reads, and were cut.")
        origin = Origin(
            f"{texts.name} in {encoder.title}", encoder.id, encoder.revision, encoder=encoder.name
        )
        return make_space(
            table.arrow[0],
            vectors[:count],
            origin,
            columns=table.typed(),
            notes=notes,
            in_place=count == len(texts),
        )

    results = (
        _on_a_cluster(encoder, chunks, scheduler)
        if scheduler
        else (_encoded(encoder, chunk, report) for chunk in chunks)
    )
    for encoded, rows in zip(results, np.split(order, numbers[order].searchsorted(starts[1:])), strict=True):
        if not done:
            shape = len(texts), encoded.vectors.shape[1]
            memory.need(4 * shape[0] * shape[1], f"Embedding {len(texts):,} texts", "Use fewer")
            vectors = np.empty(shape, np.float32)
        vectors[rows], cut[rows] = encoded.vectors[numbers[rows] - done], encoded.cut[numbers[rows] - done]
        progress(stage, (done := done + len(encoded.vectors)) / len(distinct))
        yield (count := int(reached.searchsorted(done))), partial(so_far, count)


def embedded(texts: Texts, model: AnyModel | None, progress: Progress, scheduler: str | None = None) -> Space:
    _, whole = last(embedding_stages(texts, model or texts.usual_encoder(), progress, scheduler))
    return whole()


def _encoded(model: StoredModel, texts: list[str], progress: Progress) -> Encoded:
    return disk.remember(chunk_key(model, texts), Encoded, lambda: encode(model, texts, progress))


def _on_a_cluster(model: StoredModel, chunks: Iterator[list[str]], scheduler: str) -> Iterator[Encoded]:
    """In order. Dask gives a lost worker's chunks to the others."""
    with dask_client(scheduler) as client:

        def submit(texts: list[str]) -> Callable[[], Encoded]:
            if (known := disk.read(key := chunk_key(model, texts))) is not None:
                return partial(unpack, known, Encoded)
            return partial(collect, key, client.submit(_elsewhere, model.name, key, texts, pure=False))

        def collect(key: str, future: Any) -> Encoded:
            try:
                disk.write(key, data := future.result())
            except Exception as error:
                raise EnsyError(
                    f"The cluster failed ({error}). What it did is kept: run this again."
                ) from error
            return unpack(data, Encoded)

        waiting = deque(map(submit, islice(chunks, _IN_FLIGHT)))
        while waiting:
            yield waiting.popleft()()
            waiting += map(submit, islice(chunks, 1))


def _elsewhere(name: str, key: str, texts: list[str]) -> bytes:
    with one_at_a_time:
        if chunk_key(model := encoder_for(name), texts) != key:
            raise EnsyError("a worker has another version of the model, or runs it in another precision")
        return pack(encode(model, texts, silent))
