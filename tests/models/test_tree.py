import weakref

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tiny_models import QUIRKS, made, tokenizer_for

import ensy_core as ensy
from ensy_core.base import memory
from ensy_core.models import tree as trees
from ensy_core.models.decoder import Decoder
from ensy_core.models.loading import handle_of

UNPACKED = {"qwen3_5_text", "lfm2", "falcon_h1", "mamba", "bloom"}


def grow_at_random(decoder, rng, length, depth):
    """A tree with branches from anywhere on its trunk: its last level's paths, and their logits."""
    trunk = rng.integers(2, 300, length)
    tree = decoder.tree(trunk, 5 * depth, depth)
    paths = {node: list(trunk[: node + 1]) for node in range(length)}
    for _ in range(depth):
        parents, tokens = rng.choice(list(paths)[-8:], 5), rng.integers(2, 300, 5)
        nodes, states = tree.grow(parents, tokens)
        paths |= {
            node: [*paths[parent], token] for node, parent, token in zip(nodes, parents, tokens, strict=True)
        }
    return tree, [paths[node] for node in nodes], decoder.unembed(states[decoder.layers])


@pytest.mark.parametrize(
    ("name", "length", "packed"),
    [
        *((name, 4, name not in UNPACKED) for name in QUIRKS),
        *((name, 9, True) for name in ("distilgpt2", "smollm2", "llama")),
        *((name, 20, False) for name in ("gemma2", "gpt_oss")),  # past their sliding window of 8
    ],
)
def test_a_tree_matches_plain_passes(model_named, plain, name, length, packed):
    model = model_named(name)
    decoder = handle_of(model).decoder()
    tree, paths, logits = grow_at_random(decoder, np.random.default_rng(1), length, 4)
    assert isinstance(tree, trees.PackedTree) == packed
    expected = torch.stack([plain(model, [path]).logits[0, -1] for path in paths])
    assert (logits - expected).abs().max() < 5e-4  # float32 rounding, on logits of up to 100
    assert (logits - expected.roll(1, 0)).abs().max() > 0.1
    whole = plain(model, [paths[0][:1]]).logits[0]
    assert torch.allclose(decoder.unembed(tree.trunk()[:1]), whole, atol=5e-4)


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 6), st.integers(1, 12))
def test_any_tree_in_passes_of_any_size(model_named, plain, seed, length, depth, most):
    model = model_named("qwen2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trees, "_TOKENS", most)
        _, paths, logits = grow_at_random(
            handle_of(model).decoder(), np.random.default_rng(seed), length, depth
        )
    for path, row in zip(paths, logits, strict=True):
        assert torch.allclose(row, plain(model, [path]).logits[0, -1], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "dtype"), [("smollm2", "bfloat16"), ("llama", "float16"), ("gpt2", "bfloat16")]
)
def test_half_precision_packs_and_gives_float32_logits_near_the_full_ones(model_named, plain, name, dtype):
    decoder = ensy.load_model(model_named(name), dtype=dtype).decoder()
    tree, paths, logits = grow_at_random(decoder, np.random.default_rng(1), 9, 4)
    full = torch.stack([plain(model_named(name), [path]).logits[0, -1] for path in paths])
    assert (type(tree), logits.dtype, str(decoder.module.dtype)) == (
        trees.PackedTree,
        torch.float32,
        f"torch.{dtype}",
    )
    assert (logits != logits.to(decoder.module.dtype)).float().mean() > 0.9  # they were never rounded
    assert 0 < (logits.softmax(1) - full.softmax(1)).abs().sum(1).max() / 2 < 0.08


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_check_catches_a_tree_that_sees_a_wrong_ancestor(monkeypatch, dtype):
    sight = trees.PackedTree._sight

    def leaky(tree, nodes):
        seen = sight(tree, nodes)
        seen.mask[-1] = 0
        return seen

    monkeypatch.setattr(trees.PackedTree, "_sight", leaky)
    swarm = ensy.swarm(ensy.load_model(model := made("llama").to(dtype), tokenizer_for("llama")), "the", 2, 2)
    assert (swarm.dtype, "gave other probabilities" in swarm.notes[-1]) == (str(model.dtype)[6:], True)


@pytest.mark.parametrize("view", [ensy.vector_field, ensy.swarm, ensy.thought_sphere])
def test_plain_batches_are_noted(tiny_model, view):
    assert view(tiny_model("qwen2"), "the").notes == []
    assert "plain batches" in view(tiny_model("mamba"), "the").notes[0]
    assert "window is 8 tokens" in view(tiny_model("gemma2"), " the" * 9).notes[0]


def test_a_model_whose_head_reads_more_than_a_tokens_state_is_refused():
    class Smearing(torch.nn.Module):
        def forward(self, states):
            return states.cumsum(dim=1)

    (model := made("llama")).model.norm = Smearing()
    with pytest.raises(ensy.EnsyError, match="cannot reproduce"):
        Decoder(model, "It", range(300))


def test_an_evicted_model_is_freed(model_named, monkeypatch):
    handle = handle_of(model_named("gemma"))
    ensy.swarm(handle, "the", 3, 2)
    weights = weakref.ref(handle.network().module.get_input_embeddings().weight)
    monkeypatch.setenv("ENSY_MEMORY_GB", "0.1")
    memory.fits()
    assert weights() is None


def test_a_large_tree_asks_for_its_memory_first(tiny_model, monkeypatch):
    decoder = handle_of(tiny_model("qwen2")).decoder()
    monkeypatch.setenv("ENSY_MEMORY_GB", "1.5")
    with pytest.raises(ensy.EnsyError, match=r"needs 0\.3 GB"):
        decoder.tree(np.arange(2, 9), int(0.3e9 / decoder.node_bytes), 1)
