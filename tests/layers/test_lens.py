import numpy as np
import pytest
import torch
from support.hooks import on, recorded, run
from support.tiny_models import QUIRKS, held_words

import ensy_core as ensy

EIFFEL = "The Eiffel Tower is in the city of"
TEXT = " " + " ".join(held_words()[:5])


@pytest.mark.parametrize("name", [*QUIRKS, "gpt2", "bert"])
def test_each_layer_is_read_as_if_it_were_the_last(pair, name):
    handle, model = pair(name)
    lens = ensy.logit_lens(handle, TEXT, 300, follow=[301], position=2)
    ids, top, layer = lens.prompt_ids, lens.layers - 1, 1

    def read(state):
        return run(model, ids, on(model, "after", top, lambda _: state)).logits[0].softmax(dim=1)

    inner, own = read(recorded(model, ids, "states", layer)), run(model, ids).logits[0].softmax(dim=1)
    for row, expected in ((layer, inner), (-1, own)):
        np.testing.assert_allclose(lens.target_probabilities[row], expected[:, 300], rtol=2e-3)
        np.testing.assert_allclose(
            lens.entropy[row], torch.special.entr(expected).sum(1) / np.log(2), atol=2e-3
        )
        assert np.abs(lens.target_ranks[row] - 1 - (expected > expected[:, [300]]).sum(1).numpy()).max() <= 2
        for found, tokens in (
            (lens.curves[row], lens.curve_ids),
            (lens.top_probabilities[row], lens.top_ids[row]),
        ):
            np.testing.assert_allclose(
                found, expected.gather(1, torch.tensor(tokens).long()), rtol=2e-3, atol=1e-12
            )
    halfway = read(recorded(model, ids, "after", layer, on(model, "mlps", layer, torch.zeros_like)))
    assert lens.attention_bits[layer] == pytest.approx((halfway / inner)[2, 300].log2().item(), abs=2e-3)
    steps = np.diff(np.log2(lens.target_probabilities[layer:, 2]))
    np.testing.assert_allclose((lens.attention_bits + lens.mlp_bits)[layer:], steps, atol=2e-3)


def test_gpt2_goes_by_rome_and_london_to_paris():
    lens = ensy.logit_lens("gpt2", EIFFEL)
    assert [lens.labels[id] for id in lens.top_ids[9:12, -1, 0]] == ["␣Rome", "␣London", "␣Paris"]
    assert lens.labels[lens.target_id] == "␣Paris"
    assert {"␣Rome", "␣London"} < {lens.labels[id] for id in lens.curve_ids[-1]}
    end = ensy.logit_lens("gpt2", EIFFEL, " Paris", last=3)
    np.testing.assert_allclose(
        end.target_probabilities, lens.target_probabilities[:, -3:], rtol=1e-3, atol=1e-12
    )
    assert end.to_pandas().iloc[0][["token", "layer", "target_rank"]].tolist() == ["␣of", 12, 1]


def test_an_encoder_answers_at_its_blank():
    lens = ensy.logit_lens("bert", "The capital of France is ___.")
    assert (lens.labels[lens.target_id], lens.labels[lens.prompt_ids[lens.position]]) == ("paris", "[MASK]")


def test_a_target_that_splits_is_named():
    assert "its first is followed: “␣k”" in ensy.logit_lens("gpt2", "A", " kangaroo").notes[-1]


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("gpt2", {"position": 9}, "position must be"),
        ("gpt2", {"target": ""}, "no token"),
        ("gpt2", {"target": 10**6}, "id must be"),
        ("gpt2", {"last": 0}, "last must be"),
        ("minilm", {}, "no head"),
    ],
)
def test_refusals(model, options, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.logit_lens(model, "Hello there", **options)


def test_the_sphere_at_each_layer_is_the_lens():
    lens = ensy.logit_lens("gpt2", EIFFEL)
    stops = ensy.run(ensy.request("sphere_stops", model="gpt2", prompt=EIFFEL)).stops
    assert [stop.sphere.along.ids[0, 0] for stop in stops] == lens.top_ids[:, -1, 0].tolist()
    for layer in (0, 9):
        sphere = ensy.thought_sphere("gpt2", EIFFEL, layer=layer)
        assert sphere.probabilities.max() == pytest.approx(lens.top_probabilities[layer, -1, 0], rel=1e-3)
        frames = ensy.run(ensy.request("sphere_frames", model="gpt2", prompt=EIFFEL, layer=layer))
        np.testing.assert_allclose(frames.along.gaps, stops[layer].sphere.along.gaps, atol=2e-3)
