import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hooks import on, recorded, run
from support.tiny_models import QUIRKS, held_words

import ensy_core as ensy
from ensy_core.layers.trace import aligned

W = held_words()
FIRST, SECOND = (" " + " ".join(words) for words in (W[:5], [W[0], W[9], *W[2:5]]))


def by_hooks(model, found, layer, column, position=-1):
    donated = recorded(model, found.prompt_ids, found.patch, layer)
    if donated is None:
        return found.other_difference

    def carry(values):
        paired = found.sources >= 0
        if found.patch == "heads":
            size = values.shape[1] // found.logit_differences.shape[1]
            own = slice(column * size, (column + 1) * size)
            values[paired, own] = donated[found.sources[paired], own]
        elif paired[column]:
            values[column] = donated[found.sources[column]]
        return values

    logits = run(model, found.other_ids, on(model, found.patch, layer, carry)).logits[0, position]
    return float(logits[found.target_id] - logits[found.foil_id])


def check(model, found, cells=None, position=-1):
    cells = cells or [*np.ndindex(found.logit_differences.shape)]
    expected = [by_hooks(model, found, *cell, position) for cell in cells]
    np.testing.assert_allclose([found.logit_differences[cell] for cell in cells], expected, atol=1e-3)
    assert np.ptp(expected) > 0.005


@pytest.mark.parametrize("name", QUIRKS)
def test_every_patch_equals_plain_hooks(pair, name):
    handle, model = pair(name)
    for patch in ("states", "heads", "mlps")[: 1 if name == "mamba" else 3]:
        check(model, ensy.trace(handle, FIRST, SECOND, patch=patch))


@pytest.mark.parametrize("patch", ["states", "heads", "mlps"])
def test_unequal_prompts_long_enough_for_several_passes(pair, patch):
    handle, model = pair("llama")
    short, long = (" " + " ".join([W[0], *own, *W[10:45]]) for own in (W[1:2], W[2:5]))
    for prompts in ((short, long), (long, short)):
        found = ensy.trace(handle, *prompts, patch=patch)
        check(model, found, [(layer, column) for layer in range(3) for column in (0, 1, 3, -9 % 4, -1 % 4)])
        assert "aligned" in found.notes[-1]
    if patch != "heads":
        check(model, found, [(1, column) for column in range(4, len(found.other_ids), 4)])


@pytest.mark.parametrize("name", ["gpt2", "smollm2", "bert"])
def test_real_models(pair, name):
    handle, model = pair(name)
    prompts = (f"The capital of {land} is" + " ___." * (name == "bert") for land in ("France", "Italy"))
    found = ensy.trace(handle, *prompts, " Paris", " Rome")
    country, answer = (4, 6) if name == "bert" else (3, 4)
    check(model, found, [(0, 1), (0, country), (5, country), (9, answer)], answer)
    assert found.recovered[0, country] == pytest.approx(1, abs=1e-3)


def test_gpt2s_name_movers():
    """Wang et al. 2022: heads 9.9, 9.6 and 10.0 copy the name, and 10.7 works against it."""
    text = "When {} and {} went to the store, {} gave a drink to"
    names = [("Mary", "John", "Anna", "Paul", "Tom"), ("Tom", "James", "Kate", "Mark", "Sarah")]
    names += [("Alice", "Bob", "David", "Laura", "Peter")]
    effect = 0
    for first, second, *others in names:
        prompts = text.format(first, second, second), text.format(*others)
        found = ensy.trace("gpt2", *prompts, f" {first}", f" {second}", patch="heads")
        effect += found.logit_differences - found.other_difference
    order = [divmod(at, 12) for at in np.argsort(-effect, None).tolist()]
    assert (set(order[:3]), order[-1]) == ({(9, 9), (9, 6), (10, 0)}, (10, 7))


def test_nothing_before_a_patch_is_run_again(pair, monkeypatch):
    handle, _ = pair("llama")
    sizes = []
    layer = type(pair.alive.model.layers[0])
    forward = layer.forward
    monkeypatch.setattr(
        layer, "forward", lambda self, x, **more: sizes.append(x[..., 0].numel()) or forward(self, x, **more)
    )
    text = " " + " ".join(W[:30])
    ensy.trace(handle, f"{text} {W[40]} {W[0]}", f"{text} {W[41]} {W[0]}")
    assert sum(sizes) < 3 * (3 * 32 + 50)  # the two prompts and the trunk; plain patching runs 9,216


def test_layers_stream_in_from_the_top(pair, monkeypatch):
    monkeypatch.setattr("ensy_core.tasks.layers.trace.paced", lambda stages: (stage() for stage in stages))
    request = ensy.request("trace", model=pair("llama")[0], prompt=FIRST, other=SECOND)
    stages = [*request.steps(lambda *_: None)]
    assert [stage.pending for stage in stages] == [2, 1, 0]
    np.testing.assert_array_equal(stages[0].logit_differences[2], stages[2].logit_differences[2])


@given(*[st.lists(st.integers(0, 4), min_size=1, max_size=9)] * 2)
def test_an_alignment_keeps_the_order_and_pairs_the_ends(first, second):
    sources = aligned(np.array(first), np.array(second))
    assert (np.diff(sources[sources >= 0]) > 0).all()
    assert sources[-1] == len(first) - 1


def test_names_of_unequal_length_are_paired_by_their_ends():
    assert aligned(np.array([1, 7, 2, 3]), np.array([1, 8, 9, 2, 3])).tolist() == [0, -1, 1, 2, 3]


@pytest.mark.parametrize("name", ["llama", "mamba", "gpt2", "bert"])
def test_leaving_each_token_out(pair, name):
    handle, model = pair(name)
    found = ensy.leave_out(handle, "Rome is the ___ of Italy" if name == "bert" else FIRST)
    ids = found.prompt_ids
    assert len(found.positions) == len(ids) - (name == "bert")
    for gone, p, best in zip(found.positions, found.probabilities, found.likeliest_ids, strict=True):
        expected = (
            run(model, np.delete(ids, gone)).logits[0, 4 - (gone < 4) if name == "bert" else -1].softmax(0)
        )
        assert (p, expected[best].item()) == pytest.approx(
            (expected[found.target_id].item(), expected.max().item()), rel=2e-3
        )


@pytest.mark.parametrize(
    ("model", "arguments", "cause"),
    [
        ("gpt2", ("A cat", "A cat"), "the same"),
        ("gpt2", ("A cat", "A dog", " is", " is"), "same token"),
        ("gpt2", ("A" + " cat" * 300, "A dog"), "takes 256"),
        ("bert", ("A cat", "A dog"), "Write ___"),
    ],
)
def test_refusals(model, arguments, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.trace(model, *arguments)
