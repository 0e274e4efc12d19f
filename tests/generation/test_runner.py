import weakref

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import ensy_core as ensy
from ensy_core.base import memory
from ensy_core.generation import tree as trees
from ensy_core.generation.forecast import NORM_UNIT, TEMPERATURES, softmax, spectrum_of
from ensy_core.generation.runner import Runner, runner_for
from ensy_core.models import network
from ensy_core.models.anatomy import Anatomy
from ensy_core.models.hub import locate

NO_SPARE = torch.zeros(0, dtype=torch.long)


def runner_of(model):
    return runner_for(network.load_network(locate(model)), locate(model))


def grow_at_random(runner, rng, length, depth):
    """A tree with branches from anywhere on its trunk: its last level's paths, and their logits."""
    trunk = rng.integers(2, 300, length)
    tree = runner.tree(trunk, 5 * depth, depth)
    paths = {node: list(trunk[: node + 1]) for node in range(length)}
    for _ in range(depth):
        parents, tokens = rng.choice(list(paths)[-8:], 5), rng.integers(2, 300, 5)
        nodes, states = tree.grow(parents, tokens)
        paths |= {
            node: [*paths[parent], token] for node, parent, token in zip(nodes, parents, tokens, strict=True)
        }
    return (
        tree,
        [paths[node] for node in nodes],
        torch.cat(list(runner.logits(states[runner.anatomy.layers]))),
    )


@pytest.mark.parametrize(
    ("name", "length", "packed"),
    [
        ("distilgpt2", 9, True),
        ("smollm2", 9, True),
        ("qwen2", 20, True),
        ("gemma", 20, True),
        ("gemma2", 4, True),
        ("gemma2", 20, False),  # past its sliding window of 8
        ("bloom", 9, False),
        ("mamba", 9, False),
    ],
)
def test_a_tree_matches_plain_passes(model_named, plain, name, length, packed):
    model = model_named(name)
    runner = runner_of(model)
    tree, paths, logits = grow_at_random(runner, np.random.default_rng(1), length, 4)
    assert isinstance(tree, trees.PackedTree) == packed
    expected = torch.stack([plain(model, [path]).logits[0, -1] for path in paths])
    assert (logits - expected).abs().max() < 5e-4  # float32 rounding, on logits of up to 100
    assert (logits - expected.roll(1, 0)).abs().max() > 0.1
    whole = plain(model, [paths[0][:1]]).logits[0]
    assert torch.allclose(runner.anatomy.logits(tree.trunk()[:1]), whole, atol=5e-4)


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 6), st.integers(1, 12))
def test_any_tree_in_passes_of_any_size(model_named, plain, seed, length, depth, most):
    model = model_named("qwen2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trees, "_TOKENS", most)
        _, paths, logits = grow_at_random(runner_of(model), np.random.default_rng(seed), length, depth)
    for path, row in zip(paths, logits, strict=True):
        assert torch.allclose(row, plain(model, [path]).logits[0, -1], atol=1e-4)


def test_a_model_whose_head_is_not_understood_is_refused(model_named, monkeypatch):
    model = network.load_network(locate(model_named("gemma2")))
    monkeypatch.setattr(Anatomy, "logits", lambda self, states: self.unembedding(states))  # no soft cap
    with pytest.raises(ensy.EnsyError, match="cannot reproduce"):
        Runner(model, np.arange(300), "It")


def test_an_evicted_model_is_freed(model_named, monkeypatch):
    repo = locate(model_named("gemma"))
    ensy.swarm(repo.name, "the", 3, 2)
    weights = weakref.ref(network.load_network(repo).get_input_embeddings().weight)
    monkeypatch.setenv("ENSY_MEMORY_GB", "0.1")
    memory.fits()
    assert weights() is None


def test_a_large_tree_asks_for_its_memory_first(tiny_model, monkeypatch):
    runner = runner_of(tiny_model("qwen2"))
    monkeypatch.setenv("ENSY_MEMORY_GB", "1.5")
    with pytest.raises(ensy.EnsyError, match=r"needs 0\.3 GB"):
        runner.tree(np.arange(2, 9), int(0.3e9 / runner.node_bytes), 1)


@given(st.integers(0, 2**32), st.sampled_from([0.01, 0.3, 3.0, 30.0]), st.floats(0.01, 2))
def test_a_spectrum_gives_the_full_softmax_at_any_temperature(seed, spread, temperature):
    logits = torch.from_numpy(np.random.default_rng(seed).normal(-80, spread, (3, 4000))).float()
    spectrum = spectrum_of([logits.clone()], 5, NO_SPARE)

    def exact(at):
        return np.take_along_axis((logits.double() / at).softmax(1).numpy(), spectrum.ids.astype(int), 1)

    np.testing.assert_allclose(spectrum.probabilities(temperature), exact(temperature), 2e-3, 1e-30)
    forecast = spectrum.forecast()
    for stop, at in enumerate(TEMPERATURES):
        shown = np.exp(-forecast.gaps / at - forecast.log_norms[:, [stop]] / NORM_UNIT)
        np.testing.assert_allclose(shown, exact(at), 2e-3, 1e-30)


@pytest.mark.parametrize("temperature", [0, 1e-300, 1e-6])
def test_the_coldest_temperatures_are_greedy(temperature):
    logits = torch.tensor([[1.0, 90.0, -3.0]])
    assert softmax(logits, temperature, NO_SPARE).tolist() == [[0, 1, 0]]
    assert spectrum_of([logits], 2, NO_SPARE).probabilities(temperature).tolist() == [[1, 0]]
