import hashlib
import json

import numpy as np
import pytest

import ensy_core as ensy
from ensy_core.spaces.lexicon import LEXICON_FILE

TAGGED = """
NN Dog, NNS dog, VB dog, NN cat, NN cat, NN bird, NN run, VB run, VB eat, VB eat, VBD sang,
NNP Sang, NNP Sang,
VBZ is, VBZ is, DT the, DT the, IN of, MD ca, MD ca, MD ca, NN fast, JJ fast, JJ fast, NN 3rd, NN 3rd, NN 3rd,
NN zyzzyvas, NN zyzzyvas, NN zyzzyvas
"""


@pytest.fixture
def treebank(tmp_path):
    leaves = " ".join(f"({pair.strip()})" for pair in TAGGED.split(","))
    (tmp_path / "wsj_0001.mrg").write_text(f"( (S {leaves}) )")
    return tmp_path


def test_each_rule_of_the_pipeline(treebank):
    # Out: run (a tie), fast (an adjective), ca (a clitic), 3rd, zyzzyvas (split), bird and of (balancing).
    assert ensy.build_lexicon(["bert"], treebank).words == {
        **dict.fromkeys(["cat", "dog"], "content_noun"),
        **dict.fromkeys(["eat", "sang"], "content_verb"),
        **dict.fromkeys(["is", "the"], "function_word"),
    }


def test_a_rebuild_overwrites_nothing_unasked(treebank, cli):
    shipped, out = LEXICON_FILE.read_bytes(), treebank / "dataset.json"
    out.write_text("mine")
    with pytest.raises(ensy.EnsyError, match="--force"):
        cli("dataset", "bert", "--treebank", treebank, "--out", out)
    assert out.read_text() == "mine"
    printed = cli("dataset", "bert", "--treebank", treebank, "--out", out, "--force")
    assert hashlib.sha256(out.read_bytes()).hexdigest() in printed
    assert len(json.loads(out.read_text())["words"]) == 6
    assert LEXICON_FILE.read_bytes() == shipped


def test_visitors_cannot_name_a_treebank_on_the_server(treebank, api):
    assert "only from Python" in api.post("/api/dataset", json={"treebank": str(treebank)}).json()["error"]


def test_typed_words_get_their_own_token_or_a_note():
    space = ensy.load_space("gpt2", words=[" king ", "king", "", "Paris", "zyzzyvas"])
    assert (space.labels, space.token_ids.tolist()) == (["king", "Paris", "≈zyzzyvas"], [5822, 6342, -1])
    assert "zyzzyvas" in space.notes[0]
    np.testing.assert_allclose(np.linalg.norm(space.vectors, axis=1), 1, atol=1e-6)


def test_a_comparison_uses_the_words_that_all_hold(hub, tiny_model, api):
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    shared = api.post("/api/shared_words", json={"models": ["bert", "lab/tiny", "lab/absent"]}).json()
    assert shared["models"] == ["bert", "lab/tiny"]
    assert list(shared["failures"]) == ["lab/absent"]
    assert "action" in shared["without"]
    reply = api.post(
        "/api/project", json={"model": "lab/tiny", "engine": "pca", "without": shared["without"]}
    )
    assert reply.json()["meta"]["total_tokens"] == shared["count"] == 438 - len(shared["without"])
