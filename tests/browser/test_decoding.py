"""The sampler's sliders, the tree and the reading, against the numbers that Python gives."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import PHONE, choose, wait_until
from support.views import address, at_rest, exported_rows, slide

import ensy_core as ensy

PROMPT = "My aunt said that the"
AT = f"model=distilgpt2&prompt={PROMPT}"
SETTINGS = [(1, 5, 1, 0), (0.7, 0, 0.6, 0), (1.5, 0, 0.9, 0), (1.2, 150, 0.8, 0.02), (1.6, 0, 1, 0.1)]


def on_picture(page, script):
    return page.locator(".desk").evaluate(
        f"({{desk}}) => {{ const {{picture}} = desk.panes[0]; return {script} }}"
    )


@pytest.mark.parametrize("penalty", [1, 1.5])
def test_the_cuts_follow_the_hand_with_no_server(visit, penalty):
    pages = [
        at_rest(visit(f"/{name}{AT}&repetition_penalty={penalty}"))
        for name in ("thought_sphere?", "vector_field?grid=8&")
    ]
    for page in pages:
        page.get_by_text("Top-k, top-p, min-p").click()
        page.evaluate("() => { WebSocket.prototype.send = () => {} }")
    for values in SETTINGS:
        for page in pages:
            for label, value in zip(("Temperature", "Top-k", "Top-p", "Min-p"), values, strict=True):
                slide(page, label, value)
        rules = dict(
            zip(("temperature", "top_k", "top_p", "min_p"), values, strict=True), repetition_penalty=penalty
        )
        step, peaks = ensy.next_tokens("distilgpt2", PROMPT, **rules), on_picture(pages[0], "picture.peaks")
        for kind, exact in (("p", step.probabilities), ("q", step.sampling)):
            np.testing.assert_allclose(
                [peak[kind] for peak in peaks], exact[[peak["id"] for peak in peaks]], 0.01
            )
        expect(pages[0].locator(".readout")).to_contain_text(f"Entropy {step.entropy:.1f}"[:-1])
        shown = np.array(on_picture(pages[1], "picture.targets.map((list) => list.map(({q}) => q))"))
        exact = ensy.vector_field("distilgpt2", PROMPT, 8, **rules).sampling
        # Where a cut falls between two tokens within rounding, a row may hold one more or one fewer.
        assert np.isclose(shown, exact, 0.01, 1e-9).all(axis=1).mean() > 0.9


def test_a_branch_grows_by_a_tap_and_back_takes_it_off(visit):
    page = at_rest(visit(f"/sankey?{AT}&show=tree&depth=2&count=3", viewport=PHONE, has_touch=True))
    expect(page.locator(".readout")).to_contain_text("Proved")
    before = on_picture(page, "desk.data.results[0].branches.length")
    x, y = on_picture(page, "picture.centre(picture.limbs.find((limb) => limb.isRest && !limb.path.length))")
    page.locator(".stage").tap(position={"x": x, "y": y})
    wait_until(lambda: on_picture(page, "desk.data.results[0].branches.length") == before + 3)
    assert address(page)["grown"] == "t"
    page.go_back()
    wait_until(lambda: on_picture(page, "desk.data.results[0].branches.length") == before)


def test_the_strip_unfolds_and_an_encoder_fills_a_blank(visit):
    page = at_rest(visit("/thought_sphere?model=distilgpt2&prompt=<b>Lima</b> is the capital of ___."))
    page.get_by_role("button", name="Surprisal").click()
    read = ensy.surprisal("distilgpt2", "<b>Lima</b> is the capital of ___.")
    expect(page.locator(".page h2")).to_contain_text(f"{len(read.bits)} tokens, {read.total_bits:.1f} bits")
    assert [float(row["bits"]) for row in exported_rows(at_rest(page), "Tokens")] == pytest.approx(
        read.bits, 1e-3
    )
    page.get_by_role("button", name="capital").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".readout h2").first).to_have_text("of")
    choose(at_rest(page), "Model", "BERT")
    expect(page.locator(".readout .entry").first).to_contain_text("peru")


def test_side_b_starts_as_a_copy_and_may_be_another_model(visit):
    page = at_rest(visit(f"/vector_field?{AT}&grid=5&top_k=7"))
    page.get_by_role("button", name="Compare, and more").click()
    page.get_by_text("Compare", exact=True).click()
    expect(page.get_by_role("slider", name="Top-k B")).to_have_value("7")
    choose(at_rest(page), "Model B", "SmolLM2")
    expect(page.locator(".readout")).to_contain_text("different tokenizers")
    expect(page.locator(".which").last).to_have_text("B · SmolLM2")
    at_rest(page).get_by_role("button", name="own sampler").click()
    wait_until(lambda: address(page).items() >= {"temperature": "0", "temperature2": "0"}.items())
    assert "top_k" not in address(page)
