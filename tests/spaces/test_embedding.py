"""Texts to vectors, beside sentence-transformers; and the table that holds them."""

import numpy as np
import pandas as pd
import pytest

import ensy_core as ensy
from ensy_core.base import store
from ensy_core.base.packing import pack, unpack
from ensy_core.files import kept, parts
from ensy_core.files.texts import example
from ensy_core.models.menu import MENU
from ensy_core.spaces import embedding
from ensy_core.spaces.space import Origin, Space

TEXTS = [
    "Where is my parcel?",
    "  Привет, мир ",
    "熊猫吃竹子",
    "very long " * 400,
    "a",
    "Where is my parcel?",
]


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The chunks that are run, of three texts each, from an empty cache."""
    chunks, encode = [], embedding.encode
    monkeypatch.setenv("ENSY_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(embedding, "CHUNK", 3)
    monkeypatch.setattr(
        embedding, "encode", lambda model, texts, progress: chunks.append(texts) or encode(model, texts)
    )
    return chunks


@pytest.mark.parametrize("model", ["minilm", "intfloat/e5-small-v2"])
def test_vectors_equal_sentence_transformers(model, encoded):
    from sentence_transformers import SentenceTransformer

    space = ensy.embed(TEXTS, model)
    expected = SentenceTransformer(MENU[model].hub_id if model in MENU else model, device="cpu")
    assert (space.vectors * expected.encode(TEXTS, normalize_embeddings=True)).sum(axis=1).min() > 0.9999
    assert space.notes[-1].startswith("1 of 6 texts are longer")
    assert sum(map(len, encoded)) == 5


def test_an_interrupted_run_resumes(encoded):
    def interrupt(stage, fraction):
        if len(encoded) == 2:
            raise KeyboardInterrupt

    texts = [f"Ticket {number % 10}" for number in range(14)]
    with pytest.raises(KeyboardInterrupt):
        ensy.embed(texts, progress=interrupt)
    space = ensy.embed(texts)
    assert [text for chunk in encoded for text in chunk] == texts[:10]
    np.testing.assert_allclose(space.vectors[12], ensy.embed(["Ticket 2"]).vectors[0], atol=1e-5)


def test_a_cluster_gives_the_same_vectors(encoded):
    from distributed import LocalCluster

    texts = [f"Parcel {number}" for number in range(8)]
    with LocalCluster(n_workers=1, threads_per_worker=2, dashboard_address=None, host="127.0.0.1") as cluster:
        spread = ensy.embed(texts, scheduler=cluster.scheduler_address)
    assert encoded == []
    np.testing.assert_allclose(spread.vectors, ensy.embed(texts[::-1]).vectors[::-1], atol=1e-5)


def test_the_map_grows_while_it_is_embedded(monkeypatch, encoded, tmp_path):
    from ensy_core.files import sources
    from ensy_core.tasks import results

    monkeypatch.setattr(sources, "_PAUSE", 0)
    monkeypatch.setattr(embedding, "CHUNK", 30)
    (tmp_path / "a.txt").write_text("\n".join(example().labels[:100]))
    request, shown = ensy.request("project", model="minilm", words={"texts": str(tmp_path / "a.txt")}), []
    whole = unpack(results.produce(request, request.key(), lambda *_: None, shown.append), request.result)
    assert [(each.size, each.provisional) for data in shown for each in [unpack(data, request.result)]] == [
        (30, True),
        (60, True),
        (90, True),
    ]
    assert (whole.size, whole.layout.engine, len(encoded)) == (100, "faithful", 4)


def test_the_example_needs_no_model_and_is_what_the_model_gives(monkeypatch):
    fresh = ensy.embed(example().labels[5:50]).vectors
    monkeypatch.setattr(embedding, "encode", None)
    assert (ensy.embed("wikipedia").vectors[5:50] * fresh).sum(axis=1).min() > 0.9999


def test_the_command_line_and_http(cli, api, tmp_path):
    pd.DataFrame({"stars": range(6), "note": TEXTS}).to_csv(file := tmp_path / "a.csv", index=False)
    cli("embed", file, "--out", out := tmp_path / "a.parquet")
    space = ensy.read_vectors(out)
    assert [row for row, _ in ensy.search(space, "a lost package", 2)] == [0, 5]
    assert "Where is my parcel?" in cli("select", out, "--like", "a lost package", "--k", 1)
    name = api.put("/api/texts", params={"name": "a.csv"}, content=file.read_bytes()).json()["name"]
    for texts in (name, TEXTS):
        np.testing.assert_allclose(
            api.post("/api/embed", json={"texts": texts}).json()["vectors"], space.vectors, atol=1e-6
        )
    for body in ({"texts": str(file)}, {"texts": TEXTS, "scheduler": "tcp://127.0.0.1:1"}):
        assert "only from Python" in api.post("/api/embed", json=body).json()["error"]
    assert (
        "no sentence encoder"
        in api.post("/api/embed", json={"texts": TEXTS, "model": "gpt2"}).json()["error"]
    )


def test_more_text_than_a_header_could_hold_is_kept_and_mapped():
    labels = [f"{row} " + "long " * 200 for row in range(110_000)]
    back = kept.open_kept(kept.keep(ensy.make_space(labels, np.ones((len(labels), 2)))))
    assert back.row_table.labels_at([109_999]) == labels[-1:]
    assert not back.vectors.flags.owndata


def test_a_space_that_an_earlier_release_stored_opens():
    vectors = np.float32([[1, 0], [0, 1]])
    old = {
        "labels": ["a", "b"],
        "vectors": vectors,
        "origin": {"name": "Mine", "epoch": 3},
        "token_ids": None,
    }
    old |= {"columns": {"kind": ["x", ""]}, "notes": ["n"], "layouts": {"xy": np.ones((2, 2))}}
    space = kept.open_kept(store.keep("space:", pack(old)))
    assert (type(space), space.labels, space.columns) == (Space, ["a", "b"], {"kind": ["x", ""]})
    assert (space.origin, space.notes, list(space.layouts)) == (Origin("Mine", epoch=3), ["n"], ["xy"])
    np.testing.assert_array_equal(space.vectors, vectors)


def test_a_file_is_hashed_again_only_when_it_changes(tmp_path, monkeypatch):
    (file := tmp_path / "a").write_text("one")
    now = parts.time.time()
    monkeypatch.setattr(parts.time, "time", lambda: now + 60)
    first, before = parts.file_digest(file), parts._remembered_digest.cache_info().hits
    assert (parts.file_digest(file), parts._remembered_digest.cache_info().hits) == (first, before + 1)
    file.write_text("three")
    assert parts.file_digest(file) != first
