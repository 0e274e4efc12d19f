"""Rows of a model's input embedding table, read from its safetensors file and nothing else of it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ensy_core.base import disk, memory
from ensy_core.base.arrays import FLOATS, Floats, Ints, widened
from ensy_core.base.errors import EnsyError
from ensy_core.base.job import shared
from ensy_core.base.progress import Progress, silent
from ensy_core.models.hub import Repo
from ensy_core.models.weights import INDEX, read_header, reader, weight_files

# In order of preference. T5 calls its table `shared`; a tied model may keep only its `lm_head` copy.
_NAMES = (
    *("word_embeddings", "wte", "shared", "embed_tokens", "embed_in"),
    *("tok_embeddings", "word_embedding", "embeddings"),
)
_GAP = 64_000  # bytes: rows closer than this come in one request, which is cheaper than another round trip
_PIECE = 8_000_000  # bytes in one request at most


@dataclass(frozen=True)
class Table:
    """Where the table lies."""

    file: str
    start: int
    rows: int  # may exceed the tokenizer's size: some models pad their table
    dimensions: int
    dtype: str

    @property
    def row_bytes(self) -> int:
        return self.dimensions * np.dtype(FLOATS[self.dtype]).itemsize


def find_table(repo: Repo) -> Table:
    return disk.remember(disk.key("table", 1, repo.id, repo.revision), Table, lambda: _find(repo))


def read_rows(repo: Repo, ids: Ints, progress: Progress = silent) -> Floats:
    """[len(ids), d] float32, as stored: before any scaling that the model applies to its inputs."""
    table = find_table(repo)
    wanted, place = np.unique(ids, return_inverse=True)
    in_order, local = np.array_equal(wanted, ids), repo.on_disk(table.file)
    copied = table.dtype != "F32" or not in_order or not local
    size = len(wanted) * table.row_bytes + copied * 4 * len(ids) * table.dimensions
    what = f"Reading {len(ids):,} tokens of {repo.title}"
    memory.need(size, what, "Choose fewer words or a smaller model")
    if local:
        stored = _gather(repo, table, wanted, progress)
    else:
        key = disk.key("rows", 1, repo.id, repo.revision, wanted)

        def download(report: Progress) -> np.ndarray:
            return disk.remember(key, np.ndarray, lambda: _gather(repo, table, wanted, report))

        stored = shared(key, download, progress, "download")
    if not in_order:
        stored = stored[place]
    if table.dtype == "BF16":
        return widened(stored)
    return stored.astype(np.float32, copy=in_order and not local)  # all who waited share one download


def _find(repo: Repo) -> Table:
    if len(files := weight_files(repo)) == 1:
        file = files[0]
    else:
        shards = repo.json(INDEX)["weight_map"]
        file = shards[_table_name(repo, list(shards))]
    start, header = read_header(repo, file)
    entry = header[_table_name(repo, list(header))]
    if entry["dtype"] not in FLOATS:
        raise EnsyError(
            f"{repo.title}'s embeddings are quantised ({entry['dtype']}). Use the original model."
        )
    rows, dimensions = entry["shape"]
    return Table(file, start + entry["data_offsets"][0], rows, dimensions, entry["dtype"])


def _table_name(repo: Repo, tensors: list[str]) -> str:
    tied = ("lm_head",) if repo.json("config.json").get("tie_word_embeddings", True) else ()
    for name in _NAMES + tied:
        if found := [tensor for tensor in tensors if tensor.split(".")[-2:] == [name, "weight"]]:
            return min(found, key=len)
    raise EnsyError(f"{repo.title} has no table of token embeddings that ENSy knows. Choose a text model.")


def _gather(repo: Repo, table: Table, wanted: Ints, progress: Progress) -> np.ndarray:
    read, size = reader(repo, table.file), table.row_bytes
    out = np.empty((len(wanted), table.dimensions), FLOATS[table.dtype])
    offsets = wanted.astype(np.int64) * size
    breaks = np.flatnonzero((np.diff(offsets) > _GAP) | (np.diff(offsets // _PIECE) > 0)) + 1

    def fill(slots: Ints) -> None:
        rows = wanted[slots] - wanted[slots[0]]
        data = read(table.start + int(offsets[slots[0]]), (int(rows[-1]) + 1) * size)
        out[slots] = np.frombuffer(data, out.dtype).reshape(-1, table.dimensions)[rows]

    runs = np.split(np.arange(len(wanted)), breaks)
    with ThreadPoolExecutor(8) as workers:
        for done, _ in enumerate(workers.map(fill, runs)):
            progress(f"Reading {repo.title}'s embeddings", done / len(runs))
    return out
