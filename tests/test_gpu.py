"""A CUDA GPU gives the CPU's answers. The other tests keep to the CPU."""

import numpy as np
import pytest
import torch
from support.tiny_models import QUIRKS, made, tokenizer_for

import ensy_core as ensy
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.vectors import unit_rows

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
PROMPT = " the market"


@pytest.fixture(autouse=True)
def _the_best_device(monkeypatch):
    monkeypatch.delenv("ENSY_DEVICE")


def exact(folder, rows):
    """Transformers' own next-token probabilities, in float32 on the CPU."""
    import transformers

    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    with torch.no_grad():
        return model(torch.tensor(np.array(rows)).long(), use_cache=False).logits.softmax(-1).numpy()


@pytest.mark.parametrize(("dtype", "error"), [("float32", 2e-3), (None, 0.25)])
@pytest.mark.parametrize("kind", QUIRKS)
def test_field_and_swarm(tiny_model, kind, dtype, error):
    model = ensy.load_model(folder := tiny_model(kind), dtype=dtype)
    assert (model.device, model.dtype) == ("cuda", dtype or "bfloat16")
    assert {weight.device.type for weight in model.network().module.parameters()} == {"cuda"}
    field = ensy.vector_field(model, PROMPT, grid=6)
    expected = exact(folder, [[*field.prompt_ids, id] for id in field.source_ids])[:, -1]
    ratios = field.probabilities / np.take_along_axis(expected, field.target_ids, 1)
    assert np.quantile(np.abs(np.log(ratios)), 0.9 if dtype is None else 1) < error
    assert any("bfloat16" in note for note in field.notes) == (dtype is None)

    swarm = ensy.swarm(model, PROMPT, 300, 4)
    whole = (swarm.tokens >= 0).all(axis=1)
    paths = swarm.tokens[whole]
    expected = exact(folder, [[*swarm.prompt_ids, *path[:-1]] for path in paths])[:, -4:]
    ratios = swarm.chances[whole] / np.take_along_axis(expected, paths[..., None], 2)[..., 0]
    assert np.quantile(np.abs(np.log(ratios)), 0.9 if dtype is None else 1) < error


def test_sphere_response_and_temperatures(tiny_model):
    options = {"prompt": PROMPT, "response": " the", "temperature": 0.7}
    gpu, cpu = (ensy.load_model(tiny_model("llama"), dtype="float32", device=on) for on in ("cuda", "cpu"))
    found, expected = (ensy.thought_sphere(model, **options).to_pandas() for model in (gpu, cpu))
    np.testing.assert_allclose(found["probability"], expected["probability"], rtol=1e-3)
    for temperature in (0, 1):
        found, expected = (ensy.swarm(model, PROMPT, 50, 3, temperature).tokens for model in (gpu, cpu))
        assert (found == expected).mean() > 0.95


def test_a_live_model_stays_where_it_is():
    model, tokenizer = made("qwen2"), tokenizer_for("qwen2")
    expected = ensy.vector_field(ensy.load_model(model, tokenizer), PROMPT, grid=5)
    found = ensy.vector_field(ensy.load_model(model.cuda(), tokenizer), PROMPT, grid=5)
    np.testing.assert_allclose(found.probabilities, expected.probabilities, rtol=2e-3)
    assert model.device.type == "cuda"
    assert len(ensy.project(model.get_input_embeddings().weight[:200], "pca").coords) == 200


def test_neighbours_and_ranks(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(30_000, 48)).astype(np.float32)

    def measure():
        scores = ensy.coranking(vectors, vectors[:, :3], [5, 20])
        return Cloud(unit_rows(vectors)).nearest(20).indices, scores.to_pandas().to_numpy(float)

    torch.cuda.reset_peak_memory_stats()
    neighbours, scores = measure()
    assert torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated() > vectors.nbytes
    monkeypatch.setenv("ENSY_DEVICE", "cpu")
    expected_neighbours, expected_scores = measure()
    assert (neighbours == expected_neighbours).mean() > 0.999  # rounding swaps a few near ties
    np.testing.assert_allclose(scores, expected_scores, atol=1e-4)


def test_samplers_the_search_and_surprisal(tiny_model):
    rules = {"top_k": 40, "top_p": 0.9, "repetition_penalty": 1.3}

    def measure(device):
        model = ensy.load_model(tiny_model("llama"), dtype="float32", device=device)
        return (
            ensy.next_tokens(model, PROMPT, **rules).sampling,
            ensy.vector_field(model, PROMPT, 4, **rules).sampling,
            ensy.swarm(model, PROMPT, 5, 2, **rules).sampling,
            ensy.likeliest(model, PROMPT, 2, 5).probabilities,
            *(read.bits for read in ensy.surprisal(model, [PROMPT, f"{PROMPT} is", " the old"])),
        )

    for found, expected in zip(measure("cuda"), measure("cpu"), strict=True):
        np.testing.assert_allclose(found, expected, rtol=2e-3)
