import numpy as np
import pytest
import torch
import transformers

import ensy_core as ensy
from ensy_core.geometry.silhouette import cosine_silhouette
from ensy_core.models.hub import locate
from ensy_core.models.in_context import word_states
from ensy_core.models.loading import handle_of
from ensy_core.tasks.projections.context import EXAMPLE


@pytest.mark.parametrize("model", ["bert", "distilgpt2"])
def test_states_equal_a_plain_pass_with_pieces_pooled(model):
    repo = locate(model)
    found = word_states(
        handle_of(model), ["A much longer sentence pads the short one out.", "Zyzzyvas sleep"]
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(repo.fetch("config.json").parent)
    text = "Zyzzyvas sleep" if model == "bert" else "<|endoftext|> Zyzzyvas sleep"
    ids = tokenizer(text, return_tensors="pt").input_ids
    with torch.no_grad():
        network = transformers.AutoModel.from_pretrained(repo.fetch("config.json").parent)
        hidden = torch.cat(network(ids, output_hidden_states=True).hidden_states).numpy()
    sleep = ids[0].tolist().index(tokenizer(" sleep", add_special_tokens=False).input_ids[0])
    assert (found.words[-2:], found.sentences[-2:], sleep > 2) == (["Zyzzyvas", "sleep"], [1, 1], True)
    np.testing.assert_allclose(found.states[1:, -1], hidden[1:, sleep], rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(found.states[1:, -2], hidden[1:, 1:sleep].mean(axis=1), rtol=1e-3, atol=1e-3)
    lengths = np.linalg.norm(found.states[3], axis=1)
    assert lengths.max() < 3 * np.median(lengths)  # no first-position giant


@pytest.mark.parametrize("model", ["bert", "distilgpt2"])
def test_the_two_banks_start_as_one_point_and_part(model):
    spaces = ensy.context_spaces(model, EXAMPLE, " Bank ")
    rows = [row for row, label in enumerate(spaces[0].labels) if label.startswith("bank ")]
    groups = [spaces[0].columns["group"][row] for row in rows]
    assert groups == ["river"] * 8 + ["money"] * 8
    assert len(np.unique(ensy.project(spaces[0], "faithful").coords[rows], axis=0)) == 1
    assert cosine_silhouette(spaces[-2].vectors[rows], groups) > 0.15


def test_every_layer_is_scored_over_http(api, hub, tiny_model):
    hub.repos["lab/tiny"] = tiny_model("gemma2")
    body = {"model": "lab/tiny", "sentences": "the ad is in the bank\n\nwe sold the bank", "engine": "pca"}
    layers = api.post("/api/context", json=body).json()["layers"]
    assert [len(layer["nodes"]) for layer in layers] == [10] * 4
    assert {node["category"] for node in layers[0]["nodes"]} == {"group 1", "group 2"}
    assert layers[0]["metrics"] != layers[3]["metrics"]


@pytest.mark.parametrize(
    ("sentences", "word", "cause"),
    [("too few", "", "from 5"), (EXAMPLE, "shore", "shore"), ("a " * 600, "", "Split")],
)
def test_refusals(sentences, word, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.context_spaces("bert", sentences, word)
