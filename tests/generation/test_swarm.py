import json
import shutil
from collections import Counter

import numpy as np
import pytest
import torch
from scipy.stats import chisquare

import ensy_core as ensy
from ensy_core.base.progress import silent
from ensy_core.generation import particles
from ensy_core.generation.bands import ENDED, OTHER
from ensy_core.generation.contrast import swarm_contrast
from ensy_core.generation.swarm import swarm_stages


def distributions(plain, model, swarm, temperature=1.0):
    """[particles, steps, V], by plain passes over each particle's own text."""
    rows = [[*swarm.prompt_ids, *np.maximum(path[:-1], 0)] for path in swarm.tokens]
    return (
        (plain(model, rows).logits[:, len(swarm.prompt_ids) - 1 :].double() / temperature).softmax(2).numpy()
    )


def fit(drawn, expected):
    """Pearson's test, with the tokens that are expected fewer than 10 times pooled."""
    counts, expected = np.bincount(drawn, minlength=len(expected)), expected / expected.sum() * len(drawn)
    common = expected >= 10
    return chisquare(*(np.append(part[common], part[~common].sum()) for part in (counts, expected))).pvalue


@pytest.mark.parametrize("temperature", [0.7, 1.5])
def test_first_tokens_follow_the_whole_softmax(plain, temperature):
    swarm = ensy.swarm("distilgpt2", "I opened the door and saw", 20_000, 1, temperature)
    logits = plain("distilgpt2", [swarm.prompt_ids]).logits[0, -1].double()
    assert fit(swarm.tokens[:, 0], (logits / temperature).softmax(0).numpy()) > 0.01
    assert fit(swarm.tokens[:, 0], (logits / (1.05 * temperature)).softmax(0).numpy()) < 1e-4


def test_later_tokens_follow_each_particles_own_past(model_named, plain):
    model = model_named("qwen2")
    swarm = ensy.swarm(model, "the market", 4000, 2, 0.3)
    commonest = np.flatnonzero(swarm.tokens[:, 0] == np.bincount(swarm.tokens[:, 0]).argmax())
    logits = plain(model, [[*swarm.prompt_ids, swarm.tokens[commonest[0], 0]]]).logits[0, -1, :-24].double()
    assert fit(swarm.tokens[commonest, 1], (logits / 0.3).softmax(0).numpy()) > 0.01


@pytest.mark.parametrize("name", ["smollm2", "qwen2", "gemma", "gemma2", "bloom"])
def test_columns_are_means_of_whole_distributions(model_named, plain, name):
    model = model_named(name)
    swarm = ensy.swarm(model, "the the the", 12, 7, 0.8, response=" said")
    full = distributions(plain, model, swarm, 0.8)
    for step, column in enumerate(swarm.columns):
        living = swarm.tokens[:, step] != ENDED
        mean = full[living, step].mean(axis=0)
        named = {band.token: band.probability for band in column.bands if band.token >= 0}
        assert list(named.values()) == pytest.approx(mean[list(named)], rel=2e-3)
        assert sum(band.probability for band in column.bands) == pytest.approx(1)
        drawn = full[living, step, swarm.tokens[living, step]]
        np.testing.assert_allclose(swarm.chances[living, step], drawn, rtol=2e-3)
    assert swarm.response_ids[0] in [band.token for band in swarm.columns[0].bands]
    assert swarm.response_probabilities[0] == pytest.approx(full[0, 0, swarm.response_ids[0]], rel=2e-3)


def test_ended_particles_stop_and_flow_is_conserved():
    swarm = ensy.swarm("smollm2", "Say only: yes", 30, 6, 0.7, chat=True, rows=2)
    end = 2  # <|im_end|>
    after_end = np.cumsum(swarm.tokens == end, axis=1) - (swarm.tokens == end) > 0
    assert after_end.any()
    assert ((swarm.tokens == ENDED) == after_end).all()
    for step, column in enumerate(swarm.columns):
        counts = {band.token: band.count for band in column.bands}
        assert np.bincount(column.rows, minlength=len(counts)).tolist() == list(counts.values())
        assert counts.get(ENDED, 0) == after_end[:, step].sum() == 30 - column.living
        assert counts[OTHER] == np.isin(swarm.tokens[:, step], list(counts), invert=True).sum()
    assert swarm.continuations[-1][0].count == Counter(swarm.texts).most_common(1)[0][1]


def test_a_swarm_in_which_all_have_ended(model_named, tmp_path):
    greedy = ensy.swarm(model_named("qwen2"), "the", 1, 1, 0).tokens[0, 0]
    folder = shutil.copytree(model_named("qwen2"), tmp_path / "model")
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": [1, int(greedy)]}))
    swarm = ensy.swarm(folder, "the", 5, 3, 0, response=" said that")
    assert swarm.tokens.tolist() == [[greedy, ENDED, ENDED]] * 5
    assert [(band.token, band.count, band.probability) for band in swarm.columns[2].bands] == [
        (OTHER, 0, 0),
        (ENDED, 5, 0),
    ]


def test_temperature_zero_is_greedy_and_computes_each_prefix_once(plain, passes):
    ensy.swarm("distilgpt2", "", 1, 1)
    passes.clear()
    swarm = ensy.swarm("distilgpt2", "Greedy from here", 500, 5, 0)
    assert passes == [len(swarm.prompt_ids), 1, 1, 1, 1]
    logits = plain("distilgpt2", [[*swarm.prompt_ids, *swarm.tokens[0]]]).logits[0, -6:-1]
    assert (swarm.tokens == torch.argmax(logits, 1).numpy()).all()


def test_waves_bound_the_memory_and_change_no_particle(model_named, monkeypatch, passes):
    model = model_named("gemma")
    together = ensy.swarm(model, "the market", 300, 6, seed=5)
    monkeypatch.setattr(particles, "_STORE_BYTES", 1)
    passes.clear()
    in_waves = ensy.swarm(model, "the market", 300, 6, seed=5)
    assert max(passes) <= 32
    # Rounding differs with the size of a pass, and can tip a draw that falls on a boundary.
    assert (together.tokens == in_waves.tokens).all(axis=1).mean() > 0.98
    assert (together.tokens != ensy.swarm(model, "the market", 300, 6, seed=6).tokens).mean() > 0.5


@pytest.mark.parametrize("before", [ensy.swarm, ensy.thought_sphere, ensy.vector_field])
def test_a_seed_gives_the_same_bits_whatever_was_asked_before(
    model_named, monkeypatch, passes, before, forget
):
    model, runs = model_named("gemma"), []
    for earlier in ([], [before]):
        forget()
        ensy.swarm(model, "a", 1, 1)  # the model's self-check makes passes too
        for ask in earlier:
            ask(model, "the old market")
        passes.clear()
        runs.append((ensy.swarm(model, "the old market", 50, 4, seed=5).chances.tobytes(), passes[:]))
    assert runs[0] == runs[1]


def test_columns_come_one_by_one_and_can_be_cancelled(model_named, passes):
    arguments = (model_named("qwen2"), "a new market", 40, 4, 1.0, 0, 9, False, "")
    stages = [stage() for stage in swarm_stages(*arguments, silent)]
    assert [len(stage.columns) for stage in stages] == [1, 2, 3, 4]
    assert all((stage.tokens == stages[-1].tokens[:, : len(stage.columns)]).all() for stage in stages)

    def stop(stage, fraction):
        if stage == "Sampling" and len(passes) > 0:
            raise KeyboardInterrupt

    passes.clear()
    with pytest.raises(KeyboardInterrupt):
        list(swarm_stages(*arguments, stop))
    assert len(passes) == 1


def test_a_contrast_counts_particles(model_named):
    cold, hot = (ensy.swarm(model_named("qwen2"), "the", 50, 2, temperature) for temperature in (0, 2))
    top = swarm_contrast(cold, hot).changes[0]
    step = int(top.where) - 1
    assert (top.first, top.second) == (1, (hot.tokens[:, step] == cold.tokens[0, step]).mean())
    assert swarm_contrast(hot, hot).changes == []


def test_the_way_through_a_byte_token_is_whole_characters():
    swarm = ensy.swarm("distilgpt2", "🎉🎂🎉🎂🎉🎂", 60, 3)
    paths = [
        (band.path, swarm.text_through(step, band.token))
        for step, column in enumerate(swarm.columns)
        for band in column.bands
        if band.path_count
    ]
    assert any(path == "\ufffd" and len(whole) == 1 for path, whole in paths)
    for path, whole in paths:
        assert "\ufffd" not in whole
        assert whole == path or "\ufffd" in path
        assert any(text.startswith(whole) for text in swarm.texts)
