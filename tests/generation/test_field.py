import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ensy_core as ensy
from ensy_core.generation.atlas import TokenMap, token_map
from ensy_core.models.loading import handle_of
from ensy_core.tasks import results
from ensy_core.tasks.generation.contrast import ContrastRequest
from ensy_core.tasks.generation.field_frames import FieldFramesRequest


def sequences(field, step=None):
    return [[*field.context(step), source] for source in field.source_ids]


def picked(distributions, ids):
    return np.take_along_axis(distributions.numpy(), ids.astype(int), 1)


@pytest.mark.parametrize(
    ("name", "prompt", "temperature"),
    [
        ("smollm2", "the the the", 2.0),
        ("smollm2", "Best day 🎉", 0.33),
        ("distilgpt2", "", 1.0),
        ("qwen2", "the market", 0.7),
        ("gemma", "the market", 1.0),
        ("gemma2", "the market said that it would sell more of its new shares this year", 1.5),
        ("bloom", "the market", 1.0),
    ],
)
def test_probabilities_are_the_models(model_named, plain, name, prompt, temperature):
    model = model_named(name)
    field = ensy.vector_field(model, prompt, grid=6, temperature=temperature)
    full = (plain(model, sequences(field)).logits[:, -1].double() / temperature).softmax(1)
    np.testing.assert_allclose(field.probabilities, picked(full, field.target_ids), rtol=1e-3)
    np.testing.assert_allclose(field.probabilities.sum(1) + field.other, 1, atol=1e-5)
    tokens = len(handle_of(model).vocabulary().ids)
    assert max(field.target_ids.max(), field.source_ids.max()) < tokens  # never a row of padding
    np.testing.assert_allclose(field.probabilities, full[:, :tokens].topk(8).values, rtol=1e-3)


def test_another_temperature_runs_no_model(passes):
    warm = ensy.vector_field("distilgpt2", "A new prompt", grid=6)
    assert passes[-1] == len(warm.prompt_ids) + len(warm.source_ids)  # each token once, in one pass
    passes.clear()
    greedy = ensy.vector_field("distilgpt2", "A new prompt", grid=6, temperature=0)
    assert passes == []
    assert (greedy.probabilities == np.eye(8)[0]).all()
    assert (greedy.target_ids == warm.target_ids).all()


@pytest.mark.parametrize(("name", "norm"), [("distilgpt2", "ln_f"), ("gemma2", "norm")])
def test_the_logit_lens_norms_a_layers_own_state_once(model_named, plain, name, norm):
    model = model_named(name)
    field = ensy.vector_field(model, "the market", grid=5, from_layer=1, to_layer=2)
    states = plain(model, sequences(field), output_hidden_states=True).hidden_states
    network, tokens = handle_of(model).network().module, len(handle_of(model).vocabulary().ids)
    start, end = (network.lm_head(getattr(network.base_model, norm)(states[n][:, -1])) for n in (1, 2))
    end = 3 * torch.tanh(end / 3) if name == "gemma2" else end
    assert field.start_ids.tolist() == start[:, :tokens].argmax(1).tolist()
    np.testing.assert_allclose(field.probabilities, picked(end.softmax(1), field.target_ids), rtol=1e-3)
    ends = ensy.vector_field(model, "the market", grid=5, to_layer=field.layers)
    assert (ends.start_ids == ends.source_ids).all()
    assert (ends.target_ids == ensy.vector_field(model, "the market", grid=5).target_ids).all()


@given(st.integers(0, 2**32), st.integers(2, 12))
def test_each_vertex_has_its_nearest_token_or_none(seed, n):
    coords = np.random.default_rng(seed).beta(2, 5, (150, 2))
    vertices, ids = TokenMap("pca", coords).grid(n)
    lattice = np.array([(x, y) for y in range(n) for x in range(n)]) / (n - 1)
    distances = np.linalg.norm(lattice[:, None] - coords, axis=2)
    near = distances.min(axis=1) < 0.5 / (n - 1)
    np.testing.assert_allclose(vertices, lattice[near])
    assert ids.tolist() == distances.argmin(axis=1)[near].tolist()


def test_the_pca_map_is_scikit_learns(model_named):
    from sklearn.decomposition import PCA

    model = model_named("qwen2")
    expected = PCA(2).fit_transform(ensy.load_space(model, "all").vectors)
    coords = token_map(handle_of(model), "pca").coords
    assert [abs(np.corrcoef(coords[:, axis], expected[:, axis])[0, 1]) for axis in (0, 1)] == pytest.approx(
        [1, 1], abs=1e-4
    )


def test_frames_cover_the_response_and_the_layers(model_named, plain):
    model, words = model_named("qwen2"), {"prompt": "the market", "response": " said that", "grid": 5}
    whole = results.run(FieldFramesRequest(model=model, **words, to_layer=2, sweep=1))
    steps = range(len(whole.response_ids) + 1)
    assert {(f.step, f.layer) for f in whole.frames} == {(s, n) for s in steps for n in (2, 3)} | {(1, 1)}
    for frame in whole.frames:
        alone = ensy.vector_field(model, **words, step=frame.step, to_layer=frame.layer)
        assert (frame.forecast.ids == alone.target_ids).all()
    logits = plain(model, [whole.context()]).logits[0, len(whole.prompt_ids) - 1 : -1]
    gaps = logits.amax(1) - logits[range(len(logits)), whole.response_ids]
    np.testing.assert_allclose(whole.response_gaps, gaps, atol=1e-4)


def test_a_first_answer_is_one_pass_and_one_layer(passes):
    ensy.vector_field("distilgpt2", "", grid=2)
    passes.clear()
    first = results.run(FieldFramesRequest(model="distilgpt2", prompt="Only what is asked", grid=6))
    assert (len(passes), len(first.frames)) == (1, 1)


def test_a_contrast_finds_the_arrows_that_moved_most(model_named, plain):
    model, sides = model_named("gemma"), [("the market", 1.0), ("a new year", 0.5)]
    found = results.run(
        ContrastRequest(model=model, prompt="the market", prompt2="a new year", temperature2=0.5, grid=5)
    )
    fields = [ensy.vector_field(model, prompt, grid=5) for prompt, _ in sides]
    first, second = (
        (plain(model, sequences(field)).logits[:, -1] / at).softmax(1)[:, :-24]
        for field, (_, at) in zip(fields, sides, strict=True)
    )
    moved = (second - first).abs()
    assert found.distance == pytest.approx(moved.sum(1).mean().item() / 2, rel=1e-3)
    assert [abs(c.second - c.first) for c in found.changes] == pytest.approx(
        moved.amax(1).topk(12).values, abs=1e-4
    )
    assert found.changes[0].where == fields[0].labels[fields[0].source_ids[moved.amax(1).argmax()]]
