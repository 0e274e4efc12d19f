"""Files that come together, compressed files, and the limits."""

import gzip
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from support.files import assert_same, npy, parquet, read, upload, zipped

import ensy_core as ensy
from ensy_core.files import parts
from ensy_core.files.limits import OWN_FILES, VISITORS

TEXT, TSV, LABELS = "a 1 0\nb 0 1\n", "1\t0\n0\t1\n", "a\nb\n"
BYTES = np.eye(2, dtype="<f4").tobytes()
CONFIG = json.dumps(
    {"embeddings": [{"tensorShape": [2, 2], "tensorPath": "data/t.bytes", "metadataPath": "data/m.tsv"}]}
)
PBTXT = 'embeddings {\n  metadata_path: "00000/default/metadata.tsv"\n'
PBTXT += '  tensor_path: "00000/default/tensors.tsv"\n}\n'


@pytest.mark.parametrize(
    "files",
    [
        {"in/v.txt": TEXT, "__MACOSX/in/._v.txt": b"\0\5", "README.txt": "1 2 3\n4 5 6\n", "in/": ""},
        {"v.txt.gz": gzip.compress(TEXT.encode())},
        {"vecs.tsv": TSV, "meta.tsv": LABELS},
        {"names.txt": LABELS, "matrix.npy": npy(np.eye(2))},
        {"config.json": CONFIG, "t.bytes": BYTES, "m.tsv": LABELS},
        {
            "projector_config.pbtxt": PBTXT,
            "00000/default/tensors.tsv": TSV,
            "00000/default/metadata.tsv": LABELS,
        },
    ],
    ids=range(6),
)
def test_files_that_belong_together(files):
    assert_same(read(zipped(files), "all.zip"), read(TEXT))
    if "in/" not in files:
        assert_same(ensy.read_vectors([upload(*file) for file in files.items()]), read(TEXT))


def test_a_config_and_its_tensor_find_each_other_on_disk(tmp_path):
    for name, content in {"config.json": CONFIG.encode(), "t.bytes": BYTES, "m.tsv": LABELS.encode()}.items():
        (tmp_path / name).write_bytes(content)
    for name in ("config.json", "t.bytes"):
        assert_same(ensy.read_vectors(tmp_path / name), read(TEXT))


def test_an_uploaded_config_reaches_no_file_on_the_server(tmp_path):
    (tmp_path / "t.bytes").write_bytes(BYTES)
    with pytest.raises(ensy.EnsyError, match="Give them with it"):
        read(CONFIG.replace("data", tmp_path.as_posix()), "config.json")


def test_a_tensor_must_have_its_configs_shape():
    with pytest.raises(ensy.EnsyError, match="together with its Projector config"):
        read(BYTES, "t.bytes")
    with pytest.raises(ensy.EnsyError, match="16 bytes, but it has 12"):
        read(zipped({"config.json": CONFIG, "t.bytes": BYTES[:12]}), "all.zip")


def test_one_of_several_tables_is_named(tmp_path):
    (archive := tmp_path / "glove.6B.zip").write_bytes(
        zipped({"2d.txt": TEXT, "3d.txt": "a 1 0 0\nb 0 1 0\n"})
    )
    with pytest.raises(ensy.EnsyError, match=r"several tables of vectors: “2d.txt”, “3d.txt”"):
        ensy.read_vectors(archive)
    assert_same(ensy.read_vectors(archive / "2d.txt"), read(TEXT))
    assert ensy.read_vectors(archive, member="3d.txt").vectors.shape == (2, 3)


def test_the_limits_hold_what_people_bring():
    OWN_FILES.check("glove.6B.300d.txt", size=1_040_000_000, rows=400_000, dimensions=300)
    VISITORS.check("glove.6B.100d.txt", size=350_000_000, rows=400_000, dimensions=100)
    with pytest.raises(ensy.EnsyError, match="ensy convert"):
        VISITORS.check("glove.6B.300d.txt", rows=400_000, dimensions=300)


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("v.txt", "900000000 300\na 1 0\n", "rows"),
        ("v.bin", b"2 99999\na \0\0\0\0", "dimensions"),
        ("v.txt", "a" + " 0.5" * 20_000, "dimensions"),
        ("v.npy", npy(np.ones((2, 2))).replace(b"(2, 2), }      ", b"(99999999, 2), }")[:128], "bytes"),
    ],
    ids=range(4),
)
def test_a_stated_size_past_the_limit_is_refused_before_reading(name, content, what):
    with pytest.raises(ensy.EnsyError, match=f"more than the limit of [0-9,]+ {what}"):
        read(content, name, progress=lambda *_: pytest.fail("began to read"))


def test_the_limit_counts_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(parts, "upload_limits", lambda: replace(VISITORS, size=100_000))
    large = TEXT.encode() * 20_000
    for name, content in {
        "v.gz": gzip.compress(large),
        "two-members.gz": gzip.compress(large) + gzip.compress(b"c 1 1\n"),  # states only the last one's size
        "v.zip": zipped({"v.txt": large}),
        "v.parquet": parquet(word=["x" * 1000] * 500, a=[1.0] * 500, b=[1.0] * 500),
    }.items():
        assert len(content) < 20_000
        with pytest.raises(ensy.EnsyError, match="100,000 bytes when unpacked"):
            read(content, name)


def test_a_small_server_bounds_what_an_upload_may_unpack_to(monkeypatch):
    packed = io.BytesIO()
    np.savez_compressed(packed, vectors=np.ones((50_000, 300), np.int8))
    monkeypatch.setenv("ENSY_MEMORY_GB", "2.7")
    with pytest.raises(ensy.EnsyError, match="limit of 13,500,000 numbers"):
        read(packed.getvalue(), "ones.npz")
