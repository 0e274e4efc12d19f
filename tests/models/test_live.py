"""A model that the caller holds is used as it is, and left as it was."""

import copy
import gc
import weakref

import numpy as np
import pytest
import torch
import transformers
from support.tiny_models import made, tokenizer_for

import ensy_core as ensy

PROMPT = "the market said that it would sell more shares"


@pytest.fixture
def model():
    return made("llama")


def handle(model):
    return ensy.load_model(model, tokenizer_for("llama"))


def assert_is_its_own(live, model):
    """Through a function and through the cache. Returns the probabilities."""
    for field in (
        ensy.vector_field(live, PROMPT, grid=4),
        ensy.run(ensy.request("field", model=live, prompt=PROMPT, grid=4)),
    ):
        rows = [model(torch.tensor([[*field.prompt_ids, id]])).logits[0, -1] for id in field.source_ids]
        expected = torch.stack(rows).softmax(1).gather(1, torch.from_numpy(field.target_ids).long())
        np.testing.assert_allclose(field.probabilities, expected.detach(), rtol=2e-3)
    return field.probabilities.tolist()


def test_changed_weights_are_seen_at_the_next_call(model):
    before = assert_is_its_own(live := handle(model), model)
    model.model.layers[1].mlp.down_proj.weight.data *= -1  # which no version counter notices
    assert assert_is_its_own(live, model) != before

    def neighbours():
        return [word for word, _ in ensy.neighbors(ensy.word_space(live), "market", 3)]

    (market,), (twin,) = live.vocabulary().pieces(["market", word := ensy.word_space(live).labels[-1]])
    assert word not in neighbours()
    table = model.get_input_embeddings().weight.data
    table[twin] = table[market]
    assert neighbours()[0] == word


@pytest.mark.parametrize("position", [-1, 6])
def test_hooks_run_where_they_expect_to_with_their_present_state(model, position):
    live, strength, names = handle(model), [0.0], {module: name for name, module in model.named_modules()}

    def steer(module, inputs, state):
        assert module in names
        state = state.clone()
        state[:, position] += strength[0] * torch.arange(32)
        return state

    for module in (model.model.embed_tokens, model.model.layers[1]):
        module.register_forward_hook(steer)
    model.lm_head.register_forward_hook(lambda head, inputs, logits: 2 * logits)
    before = assert_is_its_own(live, model)
    strength[0] = 0.3
    assert assert_is_its_own(live, model) != before
    assert "has hooks" in ensy.swarm(live, PROMPT, 3, 3).notes[0]


def test_an_adapter_counts_until_it_is_switched_off(model):
    from peft import LoraConfig, get_peft_model

    targets = ["q_proj", "down_proj", "lm_head"]
    tuned = get_peft_model(model, LoraConfig(target_modules=targets, init_lora_weights=False))
    adapted = assert_is_its_own(live := handle(tuned), tuned)
    assert ensy.swarm(live, PROMPT, 3, 3).notes == []
    with tuned.disable_adapter():
        assert assert_is_its_own(live, tuned) != adapted


def test_every_function_takes_it_and_none_alters_it():
    (model := made("llama", attention_dropout=0.5)).train()
    (tokenizer := copy.deepcopy(tokenizer_for("llama"))).backend_tokenizer.enable_truncation(5)

    def state():
        own = [
            {
                name: copy.copy(value) if isinstance(value, dict) else value
                for name, value in vars(part).items()
            }
            for part in model.modules()
        ]
        weights = [(id(weight), weight.requires_grad, weight.sum().item()) for weight in model.parameters()]
        return repr(own), weights, repr(vars(model.config)), tokenizer.backend_tokenizer.to_str()

    before, live = state(), ensy.load_model(model, tokenizer)
    first, second = (ensy.swarm(live, PROMPT, 20, 3) for _ in range(2))
    assert (first.chances.tolist(), len(first.prompt_ids) > 5) == (
        second.chances.tolist(),
        True,
    )  # no dropout
    assert ensy.thought_sphere(live, PROMPT).title == "llama (live)"
    assert len(ensy.context_spaces(live, [PROMPT])) == 4
    assert len(ensy.load_space(live, ["market"])) == 1
    assert ensy.word_features(live, "the market")
    assert state() == before
    model(torch.tensor([[1, 2]])).logits.sum().backward()


def test_a_live_encoder_is_the_stored_one():
    id = "google-bert/bert-base-uncased"
    live = ensy.load_model(
        transformers.AutoModelForMaskedLM.from_pretrained(id), transformers.AutoTokenizer.from_pretrained(id)
    )
    assert repr(live) == "<Model BERT (live): encoder-only, float32 on cpu>"
    ours, stored = (
        ensy.context_spaces(model, ["A heron stood on the bank."])[-1] for model in (live, "bert")
    )
    np.testing.assert_allclose(ours.vectors, stored.vectors, atol=1e-4)


def test_ensy_keeps_no_model_alive():
    live = handle(model := made("llama"))
    ensy.vector_field(live, PROMPT, grid=4), ensy.word_features(live, "market"), ensy.word_space(live)
    name, gone = str(live), weakref.ref(model.lm_head.weight)
    del model, live
    gc.collect()
    assert gone() is None
    with pytest.raises(ensy.EnsyError, match="not in this process's memory"):
        ensy.swarm(name, PROMPT)


def test_refusals(model):
    from peft import PromptTuningConfig, get_peft_model

    prompted = get_peft_model(made("llama"), PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3))
    for act, cause in [
        (lambda: ensy.load_model(model), "needs its tokenizer"),
        (lambda: ensy.load_model(np.zeros(3), tokenizer_for("llama")), "got ndarray"),
        (lambda: ensy.load_model(model, tokenizer_for("llama"), dtype="bfloat16"), "used as it is"),
        (lambda: ensy.swarm(model, PROMPT), r"use load_model\(model, tokenizer\)"),
        (lambda: ensy.swarm(handle(model.model), PROMPT), "AutoModelForCausalLM"),
        (lambda: ensy.swarm(handle(prompted), PROMPT), "adds tokens of its own"),
    ]:
        with pytest.raises(ensy.EnsyError, match=cause):
            act()
