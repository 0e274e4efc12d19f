import numpy as np
import pytest
import torch
import transformers
from support.hooks import on, run
from support.tiny_models import QUIRKS, held_words, tokenizer_for

import ensy_core as ensy
from ensy_core.layers.attention import SKETCH, UNIT

WORDS = held_words()[:6]
TEXT = " " + " ".join(WORDS * 2)  # longer than the tiny models' window


def silence(values, head, heads):
    values.view(len(values), heads, -1)[:, head] = 0
    return values


@pytest.mark.parametrize("name", [*sorted(set(QUIRKS) - {"mamba"}), "gpt2", "smollm2", "bert"])
def test_weights_and_a_head_switched_off_equal_transformers(pair, name):
    handle, model = pair(name)
    plain = ensy.attention(handle, TEXT)
    block, heads, before = plain.blocks[0], plain.first.shape[1], model.config._attn_implementation
    off = ensy.attention(handle, TEXT, off=[(block, 1)])
    model.set_attn_implementation("eager")
    for found, hooks in ((plain, []), (off, [(block, lambda values: silence(values, 1, heads))])):
        own = run(
            model, found.prompt_ids, *(on(model, "heads", *hook) for hook in hooks), output_attentions=True
        )
        expected = torch.cat([weights for weights in own.attentions if weights is not None])
        np.testing.assert_allclose(found.weights, expected, atol=1e-4)
        np.testing.assert_allclose(found.next_off, own.logits[0, -1].softmax(0)[found.next_ids], rtol=2e-3)
    model.set_attn_implementation(before)
    assert off.next_plain[0] == pytest.approx(plain.next_off[0], rel=1e-3)
    assert not np.array_equal(off.next_plain, off.next_off)


@pytest.mark.parametrize("kind", ["albert", "mpnet"])
def test_an_encoder_that_shares_its_block_or_must_be_asked_for_weights(kind):
    shape = {"hidden_size": 32, "num_attention_heads": 4, "num_hidden_layers": 3, "initializer_range": 0.3}
    config = transformers.AutoConfig.for_model(
        kind, **shape, intermediate_size=16, attn_implementation="eager"
    )
    model = transformers.AutoModel.from_config(config).eval()
    found = ensy.attention(ensy.load_model(model, tokenizer_for("llama")), TEXT)
    expected = torch.cat(run(model, found.prompt_ids, output_attentions=True).attentions)
    np.testing.assert_allclose(found.weights, expected, atol=1e-5)


def test_the_scores_find_gpt2s_known_heads():
    """Elhage et al. 2021 and Wang et al. 2022 name these."""
    text = " ".join(np.random.default_rng(0).choice(ensy.load_space("gpt2").labels, 20).tolist() * 2)
    found = ensy.attention("gpt2", f"So {text}")
    assert np.unravel_index(found.previous.argmax(), (12, 12)) == (4, 11)
    best = {divmod(at, 12) for at in np.argsort(-found.induction, None)[:5].tolist()}
    assert {(5, 5), (6, 9)} < best
    assert found.first[7, 2] == pytest.approx(found.weights[7, 2, 1:, 0].mean(), abs=1e-5)
    assert ensy.attention("gpt2", "No word comes twice").induction is None


def test_a_long_texts_heads_are_sketched_and_fetched_one_by_one(pair):
    handle, _ = pair("llama")
    fields = {"model": handle, "prompt": TEXT * 6, "off": [(0, 2)]}
    whole, sketched = ensy.attention(**fields).weights, ensy.run(ensy.request("heads", **fields)).sketches
    assert sketched.shape == (3, 4, SKETCH, SKETCH)
    np.testing.assert_allclose(
        sketched[..., 1:, 1:].max((2, 3)) / UNIT, whole[..., 1:, 1:].max((2, 3)), atol=1e-4
    )
    one = ensy.run(ensy.request("head", **fields, block=1, head=3))
    np.testing.assert_allclose(one.weights / UNIT, whole[1, 3], atol=1e-4)


def test_refusals(pair):
    with pytest.raises(ensy.EnsyError, match="has no attention"):
        ensy.attention(pair("mamba")[0], TEXT)
    with pytest.raises(ensy.EnsyError, match=r"no head 1\.4. Its blocks are 0 to 2, and their heads 0 to 3"):
        ensy.attention(pair("llama")[0], TEXT, off=[(1, 4)])
