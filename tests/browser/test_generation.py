import csv
import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browser import PHONE, choose, on_stage, running_app, settle, wait_until

import ensy_core as ensy
from ensy_core.generation.examples import OPENING


def on_desk(page, script):
    """Evaluate `script` with `desk` and its first `picture` in scope."""
    return page.locator(".desk").evaluate(
        f"({{desk}}) => {{ const {{picture}} = desk.panes[0]; return {script} }}"
    )


def opened(visit, path, **options):
    page = visit(path, **options)
    page.wait_for_selector(".tokens .token")
    settle(page)
    return page


def slide(page, label, value):
    page.get_by_role("slider", name=label, exact=True).fill(str(value))


def drag(page, label, value):
    """Move a control without letting go of it, so that Python hears nothing."""
    move = "(input, value) => { input.value = value; input.dispatchEvent(new Event('input')) }"
    page.get_by_role("slider", name=label, exact=True).evaluate(move, value)


def point_at(page, place):
    box = page.locator(".stage").first.bounding_box()
    page.mouse.move(box["x"] + place[0], box["y"] + place[1])


def type_in(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Control+Enter")


def prompt_tokens(page):
    return page.locator(".tokens").first.locator("span.token")


def test_each_page_opens_without_a_model(visit):
    with running_app(ENSY_MEMORY_GB="0.1") as small:  # in which no model can load
        for path in ("/vector_field", "/sankey", "/thought_sphere"):
            page = opened(visit, path, url=small.url)
            page.get_by_role("button", name="girl").click()
            expect(page).to_have_url(re.compile("step=2"))
            settle(page)
            assert on_stage(page, "stage.labels.placed.length") > 4
            assert page.locator(".outdated, [data-testid=stAlert]").count() == 0
            assert page.get_by_test_id("stMain").evaluate(
                "main => main.scrollHeight <= main.clientHeight + 1"
            )
            page.goto("about:blank")


def test_the_field_is_live_and_exact(visit):
    page = opened(visit, "/vector_field")
    for temperature, step, layer in [(2, 0, 30), (0.15, 0, 17), (0.8, 3, 30)]:
        for label, value in {"Temperature": temperature, "To layer": layer, "Response": step}.items():
            drag(page, label, value)
        shown = on_desk(page, "picture.targets.map((list) => list.map(({p}) => p))")
        field = ensy.vector_field(
            "smollm2", **vars(OPENING), temperature=temperature, step=step, to_layer=layer
        )
        np.testing.assert_allclose(shown, field.probabilities, rtol=5e-3, atol=1e-30)
    point_at(page, on_desk(page, "picture.vertex(100)"))
    source, target = (
        field.labels[id].lstrip("␣") for id in (field.source_ids[100], field.target_ids[100, 0])
    )
    expect(page.locator(".tooltip h2")).to_have_text(f"After {source}")
    expect(page.locator(".tooltip .entry").first).to_contain_text(target)
    expect(page.locator(".tooltip .entry").last).to_contain_text("other")


def test_a_new_field_streams_its_layers_and_exports(visit):
    page = opened(visit, "/vector_field?model=DistilGPT-2&grid=8&prompt=<b>Hi</b>+")
    assert "".join(prompt_tokens(page).all_inner_texts()) == "<·b>·Hi</·b>␣"
    expect(page.get_by_role("note")).to_contain_text("ends in a space")
    assert on_desk(page, "desk.data.results[0].frames.length") == 1
    slide(page, "To layer", 3)
    wait_until(lambda: on_desk(page, "picture.look.to.layer") == 3)
    settle(page)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Arrows (CSV)").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    shown = on_desk(page, "picture.targets.flat().map(({p}) => p)")
    assert [float(row["probability"]) for row in rows] == pytest.approx(shown, rel=5e-3)


def test_the_sankey_follows_a_path_into_the_prompt_and_onto_other_pages(visit):
    page = opened(visit, "/sankey")
    x, y = on_desk(page, "picture.centre({step: 0, row: 0})")
    point_at(page, (x - 12, y))
    expect(page.locator(".tooltip")).to_contain_text(
        re.compile(r"… young .* of 200 particles are in this stream", re.S)
    )
    point_at(page, (x, y))
    page.mouse.down(), page.mouse.up()
    expect(page.locator(".readout h2")).to_have_text("After young at position 1")
    page.get_by_role("button", name="Append to the prompt").click()
    expect(prompt_tokens(page).last).to_have_text("young")
    expect(page).to_have_url(re.compile("prompt=Once.*young"))
    slide(page, "Temperature", 0)
    expect(page.locator(".readout .entry b")).to_have_text(["200"])
    settle(page)
    page.get_by_role("link", name="Thought Sphere").click()
    expect(page.locator(".readout h2")).to_have_text("The next token")
    expect(prompt_tokens(page).last).to_have_text("young")
    expect(page.locator(".readout .entry").first).to_contain_text("100%")
    expect(page).to_have_url(re.compile("prompt=Once.*young"))
    page.get_by_role("button", name="Generate a response").click()
    expect(page.locator("button.token")).to_have_count(12)


def test_the_sphere_on_screen_is_pythons(visit):
    page = opened(visit, "/thought_sphere?exaggeration=1")
    for temperature, step in [(0.3, 0), (1.2, 0), (1.7, 2)]:
        drag(page, "Temperature", temperature), drag(page, "Response", step)
        shown = np.reshape(on_desk(page, "[...picture.vertices.target]"), (-1, 3))[179:-179]
        sphere = ensy.thought_sphere("smollm2", **vars(OPENING), temperature=temperature, step=step)
        assert np.abs(shown - sphere.vertices).max() < 0.005  # the rare tokens' part is interpolated
        peaks = on_desk(page, "picture.peaks.map(({p}) => p)")
        np.testing.assert_allclose(peaks, sphere.probabilities[sphere.peak_ids], rtol=5e-3)
    expect(page.locator(".quality")).to_contain_text(f"{sphere.quality.q_nx:.2f}")


def test_two_prompts_side_by_side_and_a_refusal(visit):
    page = opened(visit, "/thought_sphere")
    choose(page, "Example", "A fact")
    expect(prompt_tokens(page).last).to_have_text("is")
    page.get_by_role("button", name="Compare, and more").click()
    page.get_by_text("Compare", exact=True).click()
    page.keyboard.press("Escape")
    type_in(page, "Prompt B", "The capital of Italy is")
    expect(page.locator(".stage")).to_have_count(2)
    expect(page.locator(".readout")).to_contain_text(re.compile("What changed most.*Rome"))
    with page.expect_download() as saved:
        page.get_by_role("button", name="PNG").first.click()
    assert Image.open(saved.value.path()).width == 4 * on_stage(
        page, "stage.width"
    )  # both, at twice the size
    again = opened(visit, f"/thought_sphere?{urlsplit(page.url).query}", viewport=PHONE)
    expect(again.locator(".readout")).to_contain_text("Rome")
    choose(page, "Model", "FacebookAI/roberta-base")
    expect(page.get_by_test_id("stAlert").first).to_contain_text("encoder-only")
