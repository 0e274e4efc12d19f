"""Against the words and scores that the ENSy thesis published."""

import csv
import hashlib
import json

import pytest

import ensy_core as ensy
from ensy_core.geometry.silhouette import cosine_silhouette
from ensy_core.spaces import treebank
from ensy_core.spaces.lexicon import LEXICON_FILE, frozen_lexicon

COLUMNS = {"trustworthiness": "M_T", "continuity": "M_C", "q_nx": "Q_NX", "b_nx": "B_NX"}


def read(file):
    return list(csv.DictReader(file.read_text().splitlines()))


@pytest.fixture(scope="module")
def words(shared_data):
    return {row["word"]: row["category"] for row in read(shared_data / "published/words.csv")}


def test_the_pipeline_gives_the_published_words(shared_data, words):
    lexicon = ensy.build_lexicon(["bert", "gpt2"], shared_data / "treebank/treebank.zip")
    assert list(lexicon.words.items()) == list(words.items())


def test_a_rebuild_over_http_equals_the_shipped_lexicon(shared_data, api, monkeypatch, tmp_path):
    (tmp_path / "corpora").mkdir()
    (tmp_path / "corpora/treebank.zip").write_bytes((shared_data / "treebank/treebank.zip").read_bytes())
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    reply = api.post("/api/dataset").json()
    assert reply["dataset"] == json.loads(LEXICON_FILE.read_bytes())
    assert reply["sha256"] == hashlib.sha256(LEXICON_FILE.read_bytes()).hexdigest() == frozen_lexicon().sha256


def test_the_treebank_is_downloaded_once_or_its_absence_is_a_sentence(
    shared_data, hub, monkeypatch, tmp_path
):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setattr(treebank, "_ADDRESS", f"{hub.url}/nltk/data/resolve/main/treebank.zip")
    with pytest.raises(ensy.EnsyError, match="could not be downloaded"):
        ensy.build_lexicon([])
    hub.repos["nltk/data"] = shared_data / "treebank"
    expected = ensy.build_lexicon([], shared_data / "treebank/treebank.zip")
    assert ensy.build_lexicon([]) == ensy.build_lexicon([]) == expected
    assert hub.sent["treebank.zip"] == (shared_data / "treebank/treebank.zip").stat().st_size


# PCA and Isomap are deterministic. The others vary with the library by about 0.03, and t-SNE's continuity
# by more, as it depends on the initial layout.
@pytest.mark.parametrize(
    ("engine", "tolerance"), [("pca", 1e-4), ("isomap", 1e-4), ("umap", 0.03), ("tsne", 0.03)]
)
def test_bert_scores_as_published(shared_data, words, engine, tolerance):
    space = ensy.load_space("bert", words=list(words))
    coords = ensy.project(space, engine).coords
    curves = ensy.coranking(space.vectors, coords).curves()
    rows = [row for row in read(shared_data / "published/bert.csv") if row["algorithm"] == engine]
    assert len(rows) == 4
    for row in rows:
        for name, column in COLUMNS.items():
            allowed = 0.05 if (engine, name) == ("tsne", "continuity") else tolerance
            assert curves[name][int(row["K"])] == pytest.approx(float(row[column]), abs=allowed)
    classes = list(words.values())
    assert ensy.silhouette(coords, classes) == pytest.approx(float(rows[0]["silhouette_3d"]), abs=tolerance)
    expected = float(rows[0]["silhouette_high_dim_cosine"])
    assert cosine_silhouette(space.vectors, classes) == pytest.approx(expected, abs=1e-5)
