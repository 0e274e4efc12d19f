import numpy as np
import pytest
import torch
import transformers
from scipy.stats import entropy

import ensy_core as ensy
from ensy_core.generation import scoring
from ensy_core.models.menu import MENU
from ensy_core.models.states import frame

LONG = "the old market is a new market " * 8
TEXTS = [
    "the old market",
    "the old market is new",
    "a",
    "the new",
    "the old market",
    LONG + "is",
    LONG + "a b",
]
TEXTS[:0] = ["a new market " * 5 + end for end in ("is old", "a b")]  # with "a", a deep and narrow tree


@pytest.mark.parametrize("kind", ["llama", "gpt2", "mamba"])
@pytest.mark.parametrize("nodes", [400, 4])
def test_each_text_scores_as_in_a_plain_pass_of_its_own(model_named, plain, monkeypatch, kind, nodes):
    monkeypatch.setattr(scoring, "_NODES", nodes)
    found = ensy.surprisal(model := model_named(kind), TEXTS)
    assert [read.text for read in found] == TEXTS
    for read in found:
        logits = plain(model, [[*frame(ensy.load_model(model))[0], *read.token_ids]]).logits[0, :-1]
        chances = logits.double().softmax(1).numpy()
        own = chances[np.arange(len(chances)), read.token_ids]
        np.testing.assert_allclose(read.bits, -np.log2(own), atol=1e-3)
        np.testing.assert_allclose(read.entropy, entropy(chances, base=2, axis=1), atol=1e-3)
        np.testing.assert_allclose(read.ranks, 1 + (chances > own[:, None]).sum(axis=1), atol=1)
        np.testing.assert_allclose(read.alternatives, -np.sort(-chances)[:, :5], 2e-3)
        assert read.perplexity == pytest.approx(np.exp(-np.log(own).mean()), 1e-3)


def test_a_shared_prefix_is_run_once(model_named, passes):
    model = model_named("llama")
    ensy.surprisal(model, "a")
    passes.clear()
    longest = max(len(read.bits) for read in ensy.surprisal(model, TEXTS[-2:]))
    assert longest <= sum(passes) <= longest + 2


def test_words_files_and_refusals(tmp_path, cli):
    read = ensy.surprisal("distilgpt2", "A kangaroo hops.")
    word = read.words[1]
    assert (word.word, word.places) == ("kangaroo", [1, 2, 3])
    assert word.bits == pytest.approx(read.bits[1:4].sum())
    (file := tmp_path / "pairs.csv").write_text("id;sentence\n1;A kangaroo hops.\n2;A kangaroo hop, too.\n")
    assert ensy.surprisal("distilgpt2", file)[0].total_bits == pytest.approx(read.total_bits, 1e-4)
    request = ensy.request("surprisal", model="distilgpt2", file=str(file), by="word")
    assert request.table(ensy.run(request))[-1].items() >= {"text": 1, "word": "too"}.items()
    for texts, cause in (
        (["a", ""], "Text 2 has 0 tokens"),
        (["a " * 1100], "reads from 1 to 1,024"),
        ([], "got 0"),
    ):
        with pytest.raises(ensy.EnsyError, match=cause):
            ensy.surprisal("distilgpt2", texts)


def test_an_encoder_gives_a_pseudo_log_likelihood_and_fills_blanks():
    read = ensy.surprisal("bert", "The capital of Peru is ___.")
    module = transformers.AutoModelForMaskedLM.from_pretrained(
        MENU["bert"].hub_id, revision=MENU["bert"].revision
    )
    rows = torch.tensor([[101, *read.token_ids, 102]] * len(read.bits))
    places = np.arange(len(read.bits))
    rows[places, places + 1] = 103
    with torch.no_grad():
        bits = -module(rows).logits[places, places + 1].log_softmax(1)[places, read.token_ids] / np.log(2)
    blank = read.ranks == 0
    np.testing.assert_allclose(read.bits[~blank], bits[~blank], atol=2e-3)
    assert [read.labels[id] for id in read.alternative_ids[blank, 0]] == ["lima"]
    assert read.perplexity == pytest.approx(2 ** float(bits[~blank].mean()), 1e-3)
