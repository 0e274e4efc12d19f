"""The one forward pass, beside Transformers' own on every architecture."""

import numpy as np
import pytest
import torch
import transformers
from support.tiny_models import QUIRKS, SHAPE, made, tokenizer_for

import ensy_core as ensy
from ensy_core.models.loading import handle_of
from ensy_core.models.network import Network

IDS = np.random.default_rng(0).integers(2, 300, (2, 12))


def own(model, **options):
    with torch.no_grad():
        return model(torch.from_numpy(IDS), use_cache=False, **options)


@pytest.mark.parametrize("kind", QUIRKS)
def test_states_lens_edits_and_a_late_start(tiny_model, kind):
    decoder = handle_of(tiny_model(kind)).decoder()
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_model(kind), dtype=torch.float32)
    blocks = next(part for part in model.modules() if isinstance(part, torch.nn.ModuleList))
    expected, found = own(model, output_hidden_states=True), decoder.run(IDS, range(3), logits=True)
    torch.testing.assert_close(found.logits, expected.logits, atol=1e-4, rtol=0)
    first = int(kind != "mamba")  # whose list lacks the embeddings
    torch.testing.assert_close(found.states[2], expected.hidden_states[first + 1], atol=1e-4, rtol=1e-4)

    def replacing(state):
        return lambda block, inputs, output: (state, *output[1:]) if isinstance(output, tuple) else state

    with blocks[2].register_forward_hook(replacing(found.states[1])):
        torch.testing.assert_close(
            decoder.unembed(found.states[1][0]), own(model).logits[0], atol=1e-4, rtol=0
        )
    other = found.states[2].flip(0)
    with blocks[1].register_forward_hook(replacing(other)):
        edited = own(model).logits
    assert (edited - expected.logits).abs().max() > 0.1
    for options in ({"edits": {2: lambda state: state.flip(0)}}, {"start": (2, other)}):
        torch.testing.assert_close(decoder.run(IDS, logits=True, **options).logits, edited, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", sorted(set(QUIRKS) - {"mamba"}))
def test_attention_weights(kind):
    network, found = Network(made(kind), kind), []
    attending = [block for block, parts in enumerate(network.parts()) if parts.weights]
    network.run(IDS, [3], parts={("weights", block): found.append for block in attending})
    (model := made(kind)).set_attn_implementation("eager")
    expected = [weights for weights in own(model, output_attentions=True).attentions if weights is not None]
    assert expected
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)


def test_a_pass_runs_only_the_blocks_that_it_needs():
    network, ran = Network(model := made("llama"), "It"), []
    for layer, block in enumerate(model.model.layers, 1):
        block.register_forward_hook(lambda *_, layer=layer: ran.append(layer))
    state = network.run(IDS, [1]).states[1]
    network.run(IDS, [0])
    network.run(IDS, [2], start=(1, state))
    assert ran == [1, 2]


def test_an_encoder_that_shares_its_one_block():
    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 32}
    model = transformers.AlbertModel(transformers.AlbertConfig(vocab_size=300, **shape)).eval()
    found = Network(model, "ALBERT").run(IDS, range(4)).states
    with torch.no_grad():
        expected = model(torch.from_numpy(IDS), output_hidden_states=True).hidden_states
    torch.testing.assert_close(tuple(found.values()), expected, atol=1e-5, rtol=0)


def test_of_blocks_with_several_streams_only_the_last_layer_is_read():
    shape = {"hidden_size_per_layer_input": 8, "laurel_rank": 4, "head_dim": 8, "num_kv_shared_layers": 0}
    shape |= {
        "vocab_size": 2000,
        "vocab_size_per_layer_input": 2000,
        "activation_sparsity_pattern": [0.0] * 3,
    }
    model = transformers.Gemma3nForCausalLM(transformers.Gemma3nTextConfig(**SHAPE | shape)).eval()
    live = ensy.load_model(model, tokenizer_for("gemma"))
    field = ensy.vector_field(live, "the market", grid=4)
    logits = model(torch.tensor([[*field.prompt_ids, id] for id in field.source_ids])).logits[:, -1]
    expected = logits.softmax(1).gather(1, torch.from_numpy(field.target_ids).long())
    np.testing.assert_allclose(field.probabilities, expected.detach(), rtol=2e-3)
    with pytest.raises(ensy.EnsyError, match="Use its last layer"):
        ensy.vector_field(live, "the market", grid=4, to_layer=1)
