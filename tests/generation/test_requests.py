import csv
import json

import numpy as np
import pytest
from transformers import AutoTokenizer

import ensy_core as ensy
from ensy_core import tasks
from ensy_core.base.progress import silent
from ensy_core.generation.examples import EXAMPLES
from ensy_core.generation.passage import read_passage
from ensy_core.models.loading import handle_of
from ensy_core.tasks import results

VIEWS = (ensy.vector_field, ensy.swarm, ensy.thought_sphere)


def passage(model, prompt, response="", chat=False):
    return read_passage(handle_of(model), prompt, response, chat=chat, ahead=1)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    ("model", "prompt", "options", "cause"),
    [
        ("bert", "Hello", {}, "encoder-only"),
        ("distilgpt2", "word " * 1100, {}, "too long .* 1,024 tokens"),
        ("distilgpt2", "x" * 100_001, {}, "100,000 characters"),
        ("distilgpt2", "Hello", {"response": " a" * 129}, "at most 128"),
        ("distilgpt2", "Hello", {"chat": True}, "no chat template"),
        ("distilgpt2", "Hello", {"temperature": -1}, "temperature must be"),
        ("distilgpt2", "Hello", {"temperature": float("nan")}, "temperature must be"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_refusals_name_the_cause_and_run_nothing(passes, view, model, prompt, options, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        view(model, prompt, **options)
    assert passes == []


def test_a_prompt_may_fill_the_context(model_named):
    assert len(ensy.swarm(model_named("qwen2"), " the" * 126, 2, 3).prompt_ids) == 126
    with pytest.raises(ensy.EnsyError, match="Shorten it by 1"):
        ensy.swarm(model_named("qwen2"), " the" * 127, 2, 3)


def test_prompts_are_tokenised_as_transformers_does(model_named):
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    for example in EXAMPLES.values():
        read = passage("smollm2", **vars(example))
        turn = [{"role": "user", "content": example.prompt}]
        encoded = (
            tokenizer.apply_chat_template(turn, add_generation_prompt=True)
            if example.chat
            else tokenizer(example.prompt)
        )
        assert read.prompt_ids.tolist() == (encoded["input_ids"] or [tokenizer.bos_token_id])
        assert tokenizer.decode(read.context()) == read.text + example.response
        assert read.notes == []
    starts = [
        passage(model_named("gemma"), text).prompt_ids.tolist().count(0) for text in ("", "the", "<bos>the")
    ]
    assert starts == [1, 1, 1]


def test_tokens_can_be_told_apart_and_spaces_are_noted():
    read = passage("distilgpt2", "a\n 🎉 ")
    assert [read.labels[id] for id in read.prompt_ids] == ["a", "↵", "␣\\xf0\\x9f", "\\x8e", "\\x89", "␣"]
    assert "ends in a space" in read.notes[0]
    assert "does not begin with a space" in passage("distilgpt2", "It is", "Paris").notes[0]
    assert passage("distilgpt2", "cut \ud83c").text == "cut ?"


def test_http_answers_as_python_does(api):
    words = {"model": "distilgpt2", "prompt": "Hello 🌍"}
    field = api.post("/api/field", json=words | {"grid": 5, "temperature": 0.5}).json()
    np.testing.assert_allclose(
        field["probabilities"], ensy.vector_field(**words, grid=5, temperature=0.5).probabilities
    )
    swarm = api.post("/api/swarm", json=words | {"particles": 6, "steps": 3, "seed": 4}).json()
    assert swarm["tokens"] == ensy.swarm(**words, particles=6, steps=3, seed=4).tokens.tolist()
    sphere = api.post("/api/sphere", json=words).json()
    assert (sphere["prompt_ids"], sum(sphere["probabilities"])) == (
        field["prompt_ids"],
        pytest.approx(1, abs=1e-4),
    )
    for route, fault in [("field", {"to_layer": 7}), ("swarm", {"steps": 0}), ("sphere", {"step": 1})]:
        reply = api.post(f"/api/{route}", json=words | fault)
        assert (reply.status_code, next(iter(fault)) in reply.json()["error"]) == (422, True)


def test_the_commands(cli, tmp_path):
    assert "␣Paris" in cli("sphere", "smollm2", "The capital of France is")
    swarm = json.loads(cli("swarm", "distilgpt2", "Hello", "--particles", 4, "--steps", 2, "--json"))
    assert np.shape(swarm["tokens"]) == (4, 2)
    cli("field", "distilgpt2", "1 + 1", "--grid", 5, "--out", tmp_path / "field.csv")
    rows = list(csv.DictReader((tmp_path / "field.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == ensy.vector_field("distilgpt2", "1 + 1", 5).target_ids.size
    assert not any(row["target"].startswith(("=", "+", "-")) for row in rows)


def test_shipped_results_are_what_the_model_gives_now():
    def shipped(name, number=0):
        request = tasks.load(name).shipped()[number]
        assert results.disk.shipped_file(request.key()).is_file()
        return request, results.run(request)

    request, frames = shipped("field_frames")
    for frame in (frames.frames[20], frames.frames[-1]):
        fresh = ensy.vector_field(
            request.model, request.prompt, response=request.response, step=frame.step, to_layer=frame.layer
        )
        assert (fresh.target_ids == frame.forecast.ids).mean() > 0.99  # near ties may fall the other way
    request, sphere = shipped("sphere_frames")
    np.testing.assert_allclose(next(request.steps(silent)).along.gaps, sphere.along.gaps, atol=1e-3)
    request, swarm = shipped("swarm")
    assert (next(request.steps(silent)).tokens[:, 0] == swarm.tokens[:, 0]).mean() > 0.95
    request, pca = shipped("token_map")
    np.testing.assert_allclose(next(request.steps(silent)).coords, pca.coords, atol=1e-3)
    assert shipped("token_map", 1)[1].coords.shape == pca.coords.shape
