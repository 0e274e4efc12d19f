"""`ensy.figure` for the views whose scripts no browser test runs, and what it refuses."""

import html
import re

import pytest

import ensy_core as ensy

ask = ensy.request
WEAT = {"x": ["pilot", "soldier"], "y": ["nurse", "dancer"], "a": ["he", "man"], "b": ["she", "woman"]}


@pytest.mark.parametrize(
    ("requests", "said", "charts"),
    [
        ([ask("anisotropy"), ask("anisotropy", layers=True)], "N = 438 words. Layers", 3),
        ([ask("stability", model=model) for model in ("bert", "gpt2")], "Q_NX of 8 other seeds", 2),
        ([ask("weat", **WEAT)], "not a fact about people", 2),
        ([ask("similarity")], "“king” and “queen” share", 0),
        ([ask("analogy")], "the nearest word is “king” itself", 0),
        ([ask("axes", words=["whale", "mouse"])], "Your 2 words", 0),
        ([ask("context", sentences="A dog sat on the bank.", engine="pca")], "6 words in their sentences", 0),
    ],
)
def test_a_figure_says_what_it_shows(requests, said, charts):
    figure = ensy.figure(*requests)
    assert (said in figure.sentence, len(figure.charts)) == (True, charts)
    assert html.escape(figure.sentence) in figure.html()


def test_a_charts_lines_are_the_results_numbers():
    request = ask("stability", model="gpt2", engine="tsne")
    scores = ensy.run(request).scores["continuity"]
    (chart,) = ensy.figure(request, view={"score": "continuity"}).charts
    assert [*chart.data[0].y] == [*scores.max(axis=0), *scores.min(axis=0)[::-1]]


def test_a_sweeps_table_and_a_command_make_figures(cli, tmp_path):
    (plan := tmp_path / "plan.toml").write_text('models = ["bert", "gpt2"]\nengine = "pca"')
    cli("sweep", plan)
    assert [chart.data[1].name for chart in ensy.figure(tmp_path / "plan.csv").charts] == ["PCA", "PCA"]
    cli("project", "gpt2", "isomap", "--out", tmp_path / "view.html")
    assert "GPT-2: 438 points" in (tmp_path / "view.html").read_text()


def test_a_notebook_gets_the_same_page_in_a_frame():
    figure = ensy.figure(ask("project"))
    inner = html.unescape(
        re.fullmatch('<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', figure._repr_html_())[1]
    )
    assert len(inner) == len(figure.html())


@pytest.mark.parametrize(
    ("requests", "cause"),
    [
        ([], "A figure takes one result"),
        ([ask("neighbors")], "one of these tasks"),
        ([ask("swarm"), ask("sphere")], "one of these tasks"),
        ([ask("swarm")] * 3, "at most 2"),
        ([ask("swarm"), ask("swarm", seed=1)], "only in model, prompt, sampler and steering"),
        ([ask("sphere", temperature=0.73)], "multiple of 0.05"),
        ([ask("project"), ask("project", model="gpt2", engine="pca")], "each pair"),
        ([ask("project", engine="pca"), ask("project", model="gpt2", engine="pca", words=30)], "same words"),
    ],
)
def test_what_no_page_could_show_is_refused(requests, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.figure(*requests)
