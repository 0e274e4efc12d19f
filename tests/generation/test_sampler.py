"""One sampler, held against Transformers' logits processors, in every function that takes it."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, entropy

import ensy_core as ensy
from ensy_core.generation.sampler import Sampler

RULES = {"temperature": 0.8, "top_k": 40, "top_p": 0.9, "min_p": 0.05, "repetition_penalty": 1.6}
PROMPT = "the old market, the old"


def processed(logits, seen, temperature=1.0, top_k=0, top_p=1.0, min_p=0.0, repetition_penalty=1.0):
    steps = [
        transformers.RepetitionPenaltyLogitsProcessor(repetition_penalty),
        transformers.TemperatureLogitsWarper(temperature),
        transformers.TopKLogitsWarper(top_k or logits.shape[1]),
        transformers.TopPLogitsWarper(top_p),
        transformers.MinPLogitsWarper(min_p),
    ]
    scores = transformers.LogitsProcessorList(steps)(torch.tensor(np.array(seen)).long(), logits.double())
    return scores.softmax(1).numpy()


def after(plain, model, rows, **rules):
    logits = plain(model, rows).logits[:, -1]
    logits[:, ensy.load_model(model).decoder().padding_ids] = -torch.inf
    return processed(logits, rows, **rules)


@given(
    st.integers(0, 2**32),
    st.fixed_dictionaries(
        {},
        optional={
            "temperature": st.floats(0.1, 2),
            "top_k": st.integers(0, 600),
            "top_p": st.floats(0, 0.99),
            "min_p": st.floats(0, 1),
            "repetition_penalty": st.floats(0.5, 3),
        },
    ),
)
def test_the_rules_are_those_of_transformers(seed, rules):
    random = np.random.default_rng(seed)
    logits, seen = torch.from_numpy(random.normal(0, 3, (3, 500))).float(), random.integers(500, size=(3, 60))
    model, sampling = Sampler(**rules).both(logits, torch.zeros(0).long(), seen)
    np.testing.assert_allclose(sampling, processed(logits, seen, **rules), 1e-3, 1e-12)
    np.testing.assert_allclose(model, processed(logits, seen, rules.get("temperature", 1.0)), 1e-3, 1e-12)


def test_next_tokens_takes_one_pass_and_says_what_each_rule_did(model_named, plain, passes, forget):
    model = model_named("llama")
    ensy.next_tokens(model, "a")
    passes.clear()
    step, free = ensy.next_tokens(model, PROMPT, **RULES), ensy.next_tokens(model, PROMPT, 0.8)
    assert passes == [len(step.prompt_ids)]
    expected = after(plain, model, [step.prompt_ids], **RULES)[0]
    np.testing.assert_allclose(step.sampling, expected, 1e-3)
    assert (step.probabilities == free.sampling).all()
    assert [cut.rule for cut in step.cuts] == ["top_k", "top_p", "min_p"]
    assert (step.cuts[0].survivors, step.cuts[-1].survivors) == (40, np.count_nonzero(expected))
    assert step.sampling_entropy == pytest.approx(entropy(expected, base=2), 1e-3)
    cut = ensy.next_tokens(model, PROMPT, top_k=3)
    assert cut.cuts[0].removed == pytest.approx(cut.probabilities[cut.sampling == 0].sum(), 1e-4)


def test_the_field_and_the_sphere_keep_both_chances(model_named, plain):
    model = model_named("llama")
    field, free = (ensy.vector_field(model, PROMPT, 5, **rules) for rules in (RULES, {"temperature": 0.8}))
    expected = after(plain, model, [[*field.prompt_ids, id] for id in field.source_ids], **RULES)
    np.testing.assert_allclose(field.sampling, np.take_along_axis(expected, field.target_ids, 1), 2e-3)
    np.testing.assert_allclose(field.probabilities, free.probabilities, 1e-4)
    assert ("sampling" in field.to_pandas(), "sampling" in free.to_pandas()) == (True, False)

    sphere = ensy.thought_sphere(model, PROMPT, top_k=1)
    assert np.linalg.norm(sphere.vertices, axis=1).max() == pytest.approx(2, 1e-3)
    assert sphere.probabilities.max() < sphere.sampling.max() == 1


def test_a_swarm_draws_from_the_cut_distribution_and_penalises_its_own_past(model_named, plain):
    model = model_named("llama")
    swarm = ensy.swarm(model, PROMPT, 4000, 3, **RULES)
    first = after(plain, model, [swarm.prompt_ids], **RULES)[0]
    counts = np.bincount(swarm.tokens[:, 0], minlength=len(first))
    assert not counts[first == 0].any()
    assert chisquare(counts[first > 0], 4000 * first[first > 0]).pvalue > 0.01
    whole = np.flatnonzero(swarm.tokens[:, 2] >= 0)[:300]
    third = after(plain, model, [[*swarm.prompt_ids, *path[:2]] for path in swarm.tokens[whole]], **RULES)
    np.testing.assert_allclose(swarm.sampling[whole, 2], third[np.arange(300), swarm.tokens[whole, 2]], 2e-3)
    assert (swarm.chances[whole] != swarm.sampling[whole]).all()


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"do_sample": True, "temperature": 0.7, "top_p": 0.8}, Sampler(0.7, 50, 0.8)),
        ({"repetition_penalty": 1.1}, Sampler(0, repetition_penalty=1.1)),
    ],
)
def test_the_models_own_sampler(tiny_model, tmp_path, config, expected):
    folder = shutil.copytree(tiny_model("llama"), tmp_path / "model")
    (folder / "generation_config.json").write_text(json.dumps(config))
    assert ensy.next_tokens(folder, "a", generation_config=True).sampler == expected
    with pytest.raises(ensy.EnsyError, match=r"top_k.* no effect"):
        ensy.swarm(folder, "a", top_k=3, generation_config=True)


def test_a_sweep_gives_one_row_a_cell(model_named, plain):
    model = model_named("llama")
    plan = {
        "task": "odds",
        "model": model,
        "prompts": ["the old", "a new"],
        "responses": [" market is", " a"],
    }
    row = (table := ensy.sweep(plan)).iloc[0]
    read = ensy.next_tokens(model, "the old", response=" market is")
    ids, start = read.context(), len(read.prompt_ids) - 1
    chances = plain(model, [ids]).logits[0, start:-1].softmax(1)
    assert (len(table), row["tokens"]) == (4, len(read.response_ids))
    assert row["probability"] == pytest.approx(
        chances[range(len(chances)), read.response_ids].prod().item(), 1e-3
    )


def test_two_models_are_compared_by_token_or_by_word(model_named, tiny_model, tmp_path):
    first = model_named("llama")
    tuned = shutil.copytree(tiny_model("llama"), tmp_path / "tuned")
    module = transformers.AutoModelForCausalLM.from_pretrained(tuned)
    module.model.norm.weight.data *= 1.5
    module.save_pretrained(tuned)
    asked = {"model": first, "prompt": PROMPT, "response": " market is"}
    found = ensy.run(ensy.request("contrast", **asked, model2=tuned))
    for divergence, step in ((found.divergence, None), (found.along[1].divergence, 1)):
        one, other = (
            ensy.next_tokens(m, PROMPT, response=" market is", step=step).sampling for m in (first, tuned)
        )
        assert divergence == pytest.approx(entropy(one, other, base=2), rel=0.05)
    assert ensy.run(ensy.request("contrast", **asked, top_k2=2)).divergence is None

    prompt = "The capital of France is"
    found = ensy.run(ensy.request("contrast", model="distilgpt2", model2="smollm2", prompt=prompt))
    top, step = found.changes[0], ensy.next_tokens("smollm2", prompt)
    assert (top.token, top.second) == ("␣Paris", pytest.approx(step.probabilities.max(), 1e-3))
    assert "different tokenizers" in found.notes[0]
