"""The Python API as a notebook uses it."""

import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import ensy_core as ensy
from ensy_core import tasks
from ensy_core.base.result import Result
from ensy_core.notebook import progress_bar

ROOT = Path(__file__).parents[1]
VECTORS = np.random.default_rng(0).integers(-8, 9, (40, 6)).astype(np.float32)  # exact in bfloat16
WORDS = [f"w{row}" for row in range(40)]
HOLDERS = {
    "array": VECTORS,
    "lists": VECTORS.tolist(),
    "tensor in a graph": torch.tensor(VECTORS, requires_grad=True),
    "bfloat16": torch.tensor(VECTORS).bfloat16(),
    "indexed frame": pd.DataFrame(VECTORS, index=WORDS),
    "wide frame": pd.DataFrame(VECTORS).add_prefix("d").assign(word=WORDS, id=range(40)),
    "frame of arrays": pd.DataFrame({"text": WORDS, "embedding": list(VECTORS), "score": 0.5}),
}


@pytest.mark.parametrize("name", HOLDERS)
def test_whatever_holds_vectors_is_read_projected_scored_and_drawn(name):
    data, space, before = HOLDERS[name], ensy.make_space(WORDS, VECTORS), VECTORS.copy()
    read = ensy.read_vectors(data)
    np.testing.assert_allclose(read.vectors, space.vectors, atol=1e-6)
    assert read.labels == (WORDS if "frame" in name else [*map(str, range(40))])
    layout, expected = ensy.project(data, "pca"), ensy.project(space, "pca")
    np.testing.assert_allclose(layout.coords, expected.coords, atol=1e-4)
    for coords in (layout, layout.to_pandas(), torch.from_numpy(layout.coords)):
        assert ensy.coranking(data, coords).q_nx == ensy.coranking(space.vectors, expected.coords).q_nx
    assert "40 points, from 6 dimensions to 2" in ensy.figure(data, layout.coords[:, :2]).sentence
    assert (before == VECTORS).all()


def test_a_row_without_a_direction_never_shifts_the_others():
    with pytest.raises(ensy.EnsyError, match=r"“3”.* Drop those rows"):
        ensy.project(np.insert(VECTORS, 3, 0, axis=0), "pca")
    for odd, cause in [(VECTORS[0], "one row a point"), (pd.DataFrame({"word": WORDS}), "no vectors")]:
        with pytest.raises(ensy.EnsyError, match=cause):
            ensy.project(odd, "pca")


def results(model):
    space, words = ensy.load_space(model, 30), ensy.word_space(model)
    a, b, c, d, e, f = words.labels[:6]
    yield space, 30
    yield (layout := ensy.project(space, "pca")), 30
    yield ensy.coranking(space, layout), 4
    yield ensy.anisotropy(space), 1
    yield ensy.agreement([space, space], 5), 30
    yield ensy.context_spaces(model, ["the market sold a new bank"]), 4 * 6
    yield (field := ensy.vector_field(model, "the", 4, 0.73, from_layer=1)), field.target_ids.size
    yield ensy.swarm(model, "the market", 50, 3, 0.73), 50
    yield ensy.thought_sphere(model, "the", 0.73, response=" market"), 48
    yield ensy.neighbors(words, a), 10
    yield ensy.analogy(words, a, b, c, 3), 3
    yield ensy.weat(words, [a, b], [c, d], [e], [f]), 4
    yield (features := ensy.word_features(model, a)), len(features)
    yield ensy.train_word2vec([words.labels[start : start + 9] for start in range(90)] * 9, epochs=2), 3
    yield ensy.run(ensy.request("project", model=model, engine="pca", words=30)), 4
    yield ensy.run(ensy.request("wander")), 10


def test_every_result_has_a_frame_a_short_repr_and_a_figure(tiny_model):
    for result, rows in results(ensy.load_model(tiny_model("llama"))):
        kind = type(result).__name__
        assert (len(result.to_pandas()), len(repr(result)) < 240, kind in repr(result)) == (rows, True, True)
        assert "<iframe" in ensy.figure(result)._repr_html_()
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert all(issubclass(tasks.load(name).result, Result) for name in tasks.names())


def test_a_spaces_frame_is_read_back_as_the_space():
    space = ensy.load_space("bert")
    again = ensy.read_vectors(space.to_pandas())
    assert (again.labels, again.columns["category"]) == (space.labels, space.columns["category"])
    assert (again.vectors == space.vectors).all()


def test_a_sweep_is_a_frame_and_any_sweep_has_a_figure(tiny_model, tmp_path):
    model, prompts = ensy.load_model(tiny_model("llama")), ["the market", "=a year"]
    plan = {"model": model, "prompts": prompts, "temperatures": np.array([0, 1.5]), "steps": 2}
    frame = ensy.sweep(plan, tmp_path / "swarms.parquet")
    pd.testing.assert_frame_equal(frame, pd.read_parquet(tmp_path / "swarms.parquet"))
    ensy.sweep(plan, tmp_path / "saved.csv")
    likeliest = [
        max(row["probability"] for row in ensy.swarm(model, prompt, steps=2, temperature=heat).table())
        for prompt in prompts
        for heat in (0, 1.5)
    ]
    for table in (frame, tmp_path / "swarms.parquet", tmp_path / "saved.csv"):
        (chart,) = ensy.figure(table).charts
        assert chart.data[0].marker.color == pytest.approx(likeliest)
        assert (chart.layout.yaxis.ticktext, chart.layout.xaxis.ticktext) == ((*prompts,), ("0.0", "1.5"))

    counts = ensy.sweep({"model": model, "prompt": "the", "vary": {"particles": [3, 5]}, "temperature": 2})
    assert set(counts["particles"]) == {3, 5} != set(counts["particles (result)"])
    assert len(ensy.figure(counts).charts) == 1
    spheres = {
        "task": "sphere",
        "model": model,
        "prompts": prompts,
        "temperatures": [1],
        "vary": {"width": [6, 9]},
    }
    assert len(ensy.figure(ensy.sweep(spheres)).charts) == 2
    scores = ensy.sweep({"models": ["bert", "gpt2"], "engines": ["pca"], "seeds": [1]})
    assert [chart.data[1].name for chart in ensy.figure(scores).charts] == ["PCA", "PCA"]


def test_a_failed_cell_is_named_and_the_rest_are_kept():
    with pytest.warns(UserWarning, match="bert.*encoder-only"):
        frame = ensy.sweep({"models": ["bert", "distilgpt2"], "prompt": "Hi", "particles": 2, "steps": 1})
    assert (set(frame["model"]), len(frame.attrs["failures"])) == ({"distilgpt2"}, 1)
    with pytest.raises(ensy.EnsyError, match="got object"):
        ensy.sweep({"prompts": [object()]})


def test_out_writes_parquet(cli, tmp_path):
    cli("neighbors", "gpt2", "violin", "--out", tmp_path / "near.parquet")
    expected = ensy.neighbors(ensy.word_space("gpt2"), "violin").to_pandas()
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "near.parquet"), expected)


def test_a_long_call_shows_a_bar_in_a_notebook_and_none_in_a_log(monkeypatch, capsys):
    monkeypatch.setattr(progress_bar, "_DELAY", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    ensy.project(VECTORS, "pca")
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    ensy.project(VECTORS, "pca", progress=lambda stage, fraction: None)
    assert capsys.readouterr().err == ""
    ensy.project(VECTORS, "pca")
    assert "0%|" in capsys.readouterr().err


def test_editors_and_help_see_real_signatures():
    import jedi

    for name in ensy.__all__:
        script = jedi.Script(f"import ensy_core as ensy\nensy.{name}", project=jedi.Project(ROOT))
        assert [found.name for found in script.infer()] == [name]
    assert list(inspect.signature(ensy.swarm).parameters)[:2] == ["model", "prompt"]
    assert pickle.loads(pickle.dumps(ensy.swarm)) is ensy.swarm


UNTOUCHED = """
import logging, os, warnings
import numpy as np, plotly.io, sklearn, threadpoolctl, torch, torch._dynamo, transformers

def settings():
    return {
        "environment": dict(os.environ),
        "verbosity": transformers.logging.get_verbosity(),
        "bars": transformers.logging.is_progress_bar_enabled(),
        "logging": (logging.root.level, logging.root.handlers[:]),
        "random": (torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()),
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()),
        "plotly": plotly.io.templates.default,
        "filters": [each for each in warnings.filters if "worker" in str(each) or "knn" in str(each)],
    }

before = settings()
import ensy_core as ensy
ensy.figure(ensy.swarm("distilgpt2", "Once", 3, 2)).html()
ensy.figure(ensy.sweep({"models": ["bert"], "engine": "pca"})).html()
ensy.context_spaces("distilgpt2", ["A heron stood on the bank."])
print([name for name, value in settings().items() if value != before[name]])
"""


def test_calls_leave_the_process_as_it_was_and_print_nothing():
    done = subprocess.run([sys.executable, "-c", UNTOUCHED], capture_output=True, text=True, cwd=ROOT)
    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_the_shipped_notebook_runs_from_a_prompt_to_a_pdf(tmp_path):
    import nbclient
    import nbformat
    from pypdf import PdfReader

    notebook = nbformat.read(ROOT / "docs/live-model.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        out["data"].get("text/html", "")
        for cell in notebook.cells
        for out in cell.get("outputs", [])
        if "data" in out
    ]
    assert sum("<iframe" in html for html in shown) == 3
    (page,) = PdfReader(tmp_path / "swarm.pdf").pages
    assert ("lighthouse" in page.extract_text(), list(page.images)) == (True, [])
