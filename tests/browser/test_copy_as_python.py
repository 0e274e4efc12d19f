"""Each view's script prints its numbers and draws the very picture that the page shows."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browser import settle

from ensy_core.ui.standalone.figure import Figure

PAIR = "compare=true&prompt=The+sea+is&prompt2=The+sky+is&temperature=0.5&temperature2=1.5"
VIEWS = {
    "/?model=GPT-2&engine=PCA&word=money&k=5": "GPT-2, PCA, N = 438",
    "/metrics_grid?k=20": "SmolLM2, Isomap",
    "/metrics_grid?show=Agreement": "GPT-2 and BERT share",
    "/vector_field?temperature=0.5&to=20": "Attractors",
    f"/sankey?{PAIR}&particles=20&steps=3&order=id": "continuation",
    f"/thought_sphere?{PAIR}": "All other tokens",
    "/sankey?show=tree&depth=2&count=3&grown=t&top_k=5": "Proved",
    f"/vector_field?{PAIR}&reading=true&model2=distilgpt2": "perplexity",
    "/layers?colour=rank&layer=9": "The target is",
    "/layers?show=attention&head=9.6&off=9.6": "previous",
    "/layers?show=trace&patch=heads": "The logit of",
    "/semantic_axes?word=violin": "Nearest",
    "/features": "feature",
    "/word2vec?epoch=3": "Trustworthiness",
}


def copied(page):
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_test_id("stCode")).to_contain_text("ensy.figure(")
    return page.get_by_test_id("stCode").locator("code").text_content()


def saved(page, button):
    with page.expect_download() as event:
        page.get_by_role("button", name=button).first.click()
    return event.value


def drawn(page):
    """What a standalone page shows, as text and as pixels."""
    page.wait_for_selector(".root > *, .main-svg")
    page.wait_for_function("document.fonts.status === 'loaded'")
    for stage in page.locator(".stage").all():
        page.wait_for_function(
            "({stage}) => stage.stats.frames && !stage.request", arg=stage.element_handle()
        )
    return page.locator("body > header").inner_text(), np.asarray(Image.open(io.BytesIO(page.screenshot())))


@pytest.mark.parametrize(("path", "printed"), VIEWS.items())
def test_a_views_script_draws_what_the_page_exports(visit, capsys, tmp_path, monkeypatch, path, printed):
    page = visit(path)
    page.wait_for_selector(".root > *, .stPlotlyChart")
    settle(page)
    script = copied(page)
    saved(page, "interactive offline").save_as(tmp_path / "page.html")
    monkeypatch.chdir(tmp_path)
    exec(script, {})
    assert printed in capsys.readouterr().out
    (heading, pixels), (expected_heading, expected) = (
        drawn(visit("", url=(tmp_path / name).as_uri(), offline=True))
        for name in ("figure.html", "page.html")
    )
    assert heading == expected_heading
    assert len(np.unique(pixels[..., 0])) > 100
    assert (pixels != expected).any(axis=2).mean() < 0.001  # two processes may round a last digit apart


def test_vectors_from_two_files_come_with_one_that_the_script_reads(visit, tmp_path, monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(20, 5))
    files = {
        "vectors.tsv": "\n".join("\t".join(map(str, row)) for row in vectors),
        "metadata.tsv": "word\tkind\n" + "\n".join(f"w{n}\t{'ab'[n % 2]}" for n in range(20)),
    }
    page = visit("/?engine=PCA")
    page.get_by_role("button", name="Bring your own").click()
    page.get_by_role("tabpanel").locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": text.encode()} for name, text in files.items()]
    )
    page.get_by_role("button", name="Show these vectors").click()
    expect(page.locator(".ensy-heading")).to_contain_text("20 points")
    settle(page)
    script, names = copied(page), {}
    (file := saved(page, "which the script reads")).save_as(tmp_path / file.suggested_filename)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Figure, "save", lambda figure, path: names.update(figure=figure))
    exec(script, names)
    assert names["result"].columns["kind"][:2] == ["a", "b"]
    assert names["figure"].sentence == page.locator(".ensy-heading p").inner_text()
