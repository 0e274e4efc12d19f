"""Any input gives a sound result or an EnsyError. ENSY_FUZZ sets the mutations tried on each file."""

import gzip
import json
import os
import random
from contextlib import suppress

import numpy as np
import pytest
from support.files import npy, npz, parquet, read, unzipped, upload, workbook, zipped

import ensy_core as ensy
from ensy_core.base.packing import pack
from ensy_core.files import vector_bytes
from ensy_core.files.formats import WRITERS
from ensy_core.files.layouts import placed

ROUNDS = int(os.environ.get("ENSY_FUZZ", 60))
ROWS = np.arange(12.0).reshape(4, 3) - 2.5
SPACE = ensy.make_space(list("abcd"), ROWS, columns={"kind": list("xxyy")}, layouts={"mine": ROWS})
TABLE = "Title\nword;kind;x;y;z\na;p;1,5;2;3\nb;q;4;5,5;6\nc;q;7;8;0,5\nd;p;1;0;0\n"
SEEDS = {f"own{suffix}": vector_bytes(SPACE, suffix) for suffix in WRITERS} | {
    "glove.txt": b"a 1 0.5 0\nnew york 0 1 2\nc 1 1 1\nd 2 1 1\n",
    "glove.gz": gzip.compress(b"a 1 0.5\nb 0 1\n", mtime=0),
    "table.csv": TABLE.encode(),
    "wide.tsv": TABLE.replace(";", "\t").encode("utf-16"),
    "lists.csv": b'text,e\na,"[1.5, 2]"\nb,"[0.5, 1]"\n',
    "plain.json": json.dumps(
        {"epoch": 1, "words": ["a"], "embeddings": {"a": [1, 2]}, "coords_2d": {"a": [0, 1]}}
    ).encode(),
    "marks.txt": unzipped(vector_bytes(SPACE, ".zip"))["bookmarks.txt"],
    "matrix.npy": npy(ROWS),
    "arrays.npz": npz(words=np.array(list("abcd")), vectors=ROWS, flat=ROWS[:, :2]),
    "wide.parquet": parquet(word=list("abcd"), x=ROWS[:, 0], y=[1, 2, 3, None]),
    "sheet.xlsx": workbook([["word", "x", "y"], ["a", 1, 2], ["b", 0.5, 1]]),
}
PIECES = [bytes([byte]) for byte in b'\n\r \t,;"0\0\xff[]{}']
PIECES += b'-1|1e999|nan|NA|99999999999999999999|null|[]|{}|""|\\ud800|\xc2\xb2|word'.split(b"|")


def mutated(data, rng):
    if data.startswith(b"PK") and rng.random() < 0.7:  # else the checksum stops nearly every change
        name = rng.choice(sorted(files := unzipped(data)))
        return zipped(files | {name: mutated(files[name], rng)})
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, kind = rng.randrange(len(data) + 1), rng.randrange(4)
        if kind == 0:
            data[at : at + 1] = rng.randbytes(1)
        elif kind == 1:
            del data[at : at + rng.choice([1, 3, 12, len(data)])]
        else:
            data[at : at + rng.randrange(4) * (kind - 2)] = rng.choice(PIECES)
    return bytes(data)


def try_everywhere(name, data):
    with suppress(ensy.EnsyError):
        space = read(data, name)
        np.testing.assert_allclose(
            np.linalg.norm(space.vectors, axis=1), np.ones(len(space.labels)), atol=1e-5
        )
        pack(space)
    with suppress(ensy.EnsyError):
        assert len(ensy.read_vectors(upload("v.npy", SEEDS["matrix.npy"]), upload(name, data))) == 4
    with suppress(ensy.EnsyError):
        assert all(ensy.read_words(upload(name, data)))
    with suppress(ensy.EnsyError):
        assert np.isfinite(placed(ensy.add_layout(SPACE, upload(name, data)))[1].coords).all()


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files(name):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        try_everywhere(name, mutated(SEEDS[name], rng))


@pytest.mark.parametrize("name", ["soup.txt", "soup.csv", "soup.json", "soup.bin"])
def test_arbitrary_text(name):
    rng = random.Random(name)
    for _ in range(3 * ROUNDS):
        try_everywhere(
            name, b"".join(rng.choices(PIECES + [b"1.5", b"2", b" ", b",", b"\n"] * 5, k=rng.randrange(30)))
        )
