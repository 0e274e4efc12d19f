import numpy as np
import pytest
import torch
from support.hooks import blocks_of, on, on_output, recorded, run
from support.tiny_models import QUIRKS, held_words, made, tokenizer_for

import ensy_core as ensy
from ensy_core.base.packing import digest
from ensy_core.generation.steering import at_random, steered
from ensy_core.ui.generation.views import SphereView

W = held_words()
TEXT = " " + " ".join(W[:4])
VECTOR = np.random.default_rng(7).normal(size=32).astype(np.float32)
# Each function that runs a prompt, and some of its numbers.
FUNCTIONS = {
    "next_tokens": lambda m, **s: ensy.next_tokens(m, TEXT, **s).probabilities,
    "vector_field": lambda m, **s: ensy.vector_field(m, TEXT, 4, **s).probabilities,
    "swarm": lambda m, **s: ensy.swarm(m, TEXT, 5, 3, **s).chances,
    "thought_sphere": lambda m, **s: ensy.thought_sphere(m, TEXT, **s).probabilities,
    "likeliest": lambda m, **s: ensy.likeliest(m, TEXT, 2, 3, budget=5, **s).probabilities,
    "surprisal": lambda m, **s: ensy.surprisal(m, TEXT, **s).bits,
    "logit_lens": lambda m, **s: ensy.logit_lens(m, TEXT, 9, **s).target_probabilities,
    "attention": lambda m, **s: ensy.attention(m, TEXT, **s).weights,
    "trace": lambda m, **s: ensy.trace(m, TEXT, f" {W[9]}{TEXT}", **s).logit_differences,
    "leave_out": lambda m, **s: ensy.leave_out(m, TEXT, **s).probabilities,
}


@pytest.mark.parametrize("name", QUIRKS)
def test_a_vector_is_added_as_a_hook_would(pair, name):
    handle, model = pair(name)
    for layer in (0, 2, 3):
        found = ensy.next_tokens(handle, TEXT, steer=[ensy.Steering(layer=layer, vector=VECTOR)])
        where = ("after", layer - 1) if layer else ("states", 0)
        logits = run(
            model, found.prompt_ids, on(model, *where, lambda state: state + torch.tensor(VECTOR))
        ).logits
        np.testing.assert_allclose(found.probabilities[:800], logits[0, -1].softmax(0)[:800], rtol=2e-3)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_function_steers_and_at_strength_zero_is_plain_bit_for_bit(tiny_model, function, forget):
    call, plain, hooked = FUNCTIONS[function], tiny_model("llama"), made("llama").bfloat16().float()
    hooked.model.rotary_emb = made("llama").model.rotary_emb
    on_output(blocks_of(hooked)[0], lambda state: state + torch.tensor(VECTOR))
    before = call(plain)
    found = call(plain, steer=[ensy.Steering(layer=1, vector=VECTOR)])
    np.testing.assert_allclose(
        found, call(ensy.load_model(hooked, tokenizer_for("llama"))), rtol=2e-3, atol=1e-4
    )
    assert not np.allclose(found, before, rtol=0.02)
    forget()
    assert digest(call(plain, steer=[ensy.Steering(toward=W[:2], strength=0)])) == digest(before)


def push(model, *directions):
    return steered(model, directions).pushes.vectors


def test_a_direction_is_a_difference_of_means_and_its_strength_a_share_of_the_norm(pair):
    _, model = pair("gpt2")
    words = {"happy": 3772, "glad": 9675, "sad": 6507}
    happy, glad, sad = (recorded(model, [50256, id], "states", 6)[1].numpy() for id in words.values())
    direction = ensy.Steering(toward=["happy", "glad"], away=["sad"], strength=0.5)
    found, expected = push("gpt2", direction)[6], (happy + glad) / 2 - sad
    np.testing.assert_allclose(found / np.linalg.norm(found), expected / np.linalg.norm(expected), atol=1e-4)
    states = recorded(
        model,
        ensy.next_tokens("gpt2", "Our boat was slow, so we came home after dark.").prompt_ids,
        "states",
        6,
    )
    assert np.linalg.norm(found) == pytest.approx(0.5 * states[1:].norm(dim=1).median().item(), rel=0.1)
    control = push("gpt2", *at_random([direction]))[6]
    assert np.linalg.norm(control) == pytest.approx(np.linalg.norm(found), rel=1e-4)
    assert abs(control @ found) < 0.15 * found @ found
    both = push(
        "gpt2", direction, ensy.Steering(layer=6, vector=control), ensy.Steering(layer=2, axis="size")
    )
    assert sorted(both) == [2, 6]
    np.testing.assert_allclose(both[6], found + control, atol=1e-4)


def test_a_feature_steers_by_number_and_by_the_direction_in_its_link(tiny_model):
    model = tiny_model("llama")
    features = ensy.word_features(model, W[3])
    layer, feature = features.source.report.layer, features[0]
    link = SphereView({"steer": [f'{{"layer": {layer}, "vector": "{feature.direction}"}}']}).steering()
    by_number, by_link = push(model, ensy.Steering(feature=feature.index))[layer], push(model, *link)[layer]
    np.testing.assert_allclose(by_link, by_number, atol=0.01 * np.abs(by_number).max())


@pytest.mark.parametrize("model", ["gpt2", "smollm2"])
def test_the_defaults_move_the_next_word(model):
    def lead(strength):
        step = ensy.next_tokens(
            model, "The dog was very", steer=[ensy.Steering(axis="size", strength=strength)]
        )
        big, small = (ensy.load_model(model).vocabulary().word_ids([word])[0] for word in ("tall", "cute"))
        return step.probabilities[big] / step.probabilities[small]

    assert lead(None) > 2 * lead(0) > 4 * lead(-0.4)


def test_the_cost_is_the_divergence_and_the_perplexity_under_the_plain_model(pair):
    handle, model = pair("llama")
    fields = {"model": handle, "prompt": TEXT, "steer": [{"layer": 1, "vector": VECTOR}], "temperature": 0}
    cost = ensy.run(ensy.request("steering", **fields, steps=4))
    own, plain, random = cost.texts
    ids = [*cost.prompt_ids, *(path := ensy.swarm(**fields, particles=1, steps=4).tokens[0])]
    pushed = on(model, "after", 0, lambda state: state + torch.tensor(VECTOR))
    its, usual = (run(model, ids, hook).logits[0, -5:-1].log_softmax(1) for hook in (pushed, None))
    assert own.divergence == pytest.approx(
        (its.exp() * (its - usual)).sum(1).mean().item() / np.log(2), rel=1e-3
    )
    assert own.perplexity == pytest.approx(usual[range(4), path].mean().neg().exp().item(), rel=1e-3)
    assert (plain.divergence, plain.perplexity < own.perplexity, random.text != own.text) == (0, True, True)


def test_each_stop_of_the_slider_is_the_sphere_at_that_strength(tiny_model):
    fields = {"model": tiny_model("llama"), "prompt": TEXT}
    stops = ensy.run(
        ensy.request("sphere_stops", **fields, steer=[{"axis": "size"}], strengths=[-0.3, 0, 0.8])
    )
    for stop in stops.stops:
        steer = [{"axis": "size", "strength": stop.strength}]
        exact = ensy.run(ensy.request("sphere_frames", **fields, steer=steer))
        np.testing.assert_allclose(stop.sphere.along.gaps, exact.along.gaps, atol=1e-4)
    assert len({digest(stop.sphere.along.ids) for stop in stops.stops}) == 3


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "takes one of"),
        ({"axis": "size", "vector": [1]}, "takes one of"),
        ({"axis": "size", "sae": "a/b"}, "no effect"),
        ({"axis": "nope"}, "no axis"),
        ({"axis": "size", "layer": 4}, "from 0 to 3"),
        ({"vector": [1, 2]}, "has 2 numbers"),
        ({"vector": [np.nan] * 32}, "finite"),
        ({"toward": "cat", "away": "cat"}, "ends are the same"),
        ({"toward": ["cat " * 70]}, "1 to 64 tokens"),
        ({"feature": 10**6}, "has features 0 to"),
    ],
)
def test_refusals(tiny_model, fields, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.next_tokens(tiny_model("llama"), TEXT, steer=[ensy.Steering(**fields)])


def test_the_address_keeps_what_it_can_read_and_a_vector_stays_with_its_model():
    vector = '{"vector": [1, 2]}'
    view = SphereView({"steer": ["-size", '{"toward": ["a', "[1]", "null", vector], "toward": ["海，船"]})
    assert view.steer == ("-size", vector)
    plain, pushed = view.sides()
    assert (plain["steer"], [each.toward[:2] for each in pushed["steer"]]) == (
        (),
        [("small", "little"), (), ("海", "船")],
    )
    assert view.changed(model="gpt2").steer == ("-size",)
