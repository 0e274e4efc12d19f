"""The Layers page and steering, against the numbers that Python gives."""

import pytest
from playwright.sync_api import expect
from support.browser import PHONE, wait_until
from support.views import address, at_rest, exported_rows, seen, slide, turn_to, write

import ensy_core as ensy

MODEL, PROMPT = "distilgpt2", "<b>Lima</b> is the capital of"
AT = f"model={MODEL}&prompt={PROMPT}"


def test_a_cell_is_chosen_by_tap_and_key_and_its_token_is_followed(visit, app):
    page = at_rest(visit(f"/layers?{AT}", viewport=PHONE, has_touch=True))
    lens = ensy.logit_lens(MODEL, PROMPT)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert page.locator(".heatmap b").count() == 0
    page.locator(".cell.chosen").tap()
    for key in ("ArrowDown", "ArrowLeft"):
        page.locator(".heatmap").press(key)
    likeliest = page.locator("button.entry")
    expect(likeliest.first).to_contain_text(f"{100 * lens.top_probabilities[-2, -2, 0]:#.3g}%")
    likeliest.nth(1).tap()
    assert address(at_rest(page))["target"] == f"#{lens.top_ids[-2, -2, 1]}"
    expect(page.locator(".readout")).to_contain_text("has rank 2.")
    assert seen(at_rest(visit(page.url.removeprefix(app.url), viewport=PHONE))) == seen(page)
    page.go_back()
    wait_until(lambda: "target" not in address(page))


def test_a_long_texts_head_is_fetched_and_switched_off(visit):
    prompt = "one red fox, two blue hens, " * 6 + "one red"
    page = at_rest(visit(f"/layers?model={MODEL}&prompt={prompt}&show=attention"))
    found = ensy.attention(MODEL, prompt)
    block, head = divmod(int(found.induction.argmax()), 12)
    page.get_by_role("button", name="Induction").click()
    page.locator(".multiples button").first.click()
    assert address(at_rest(page))["head"] == f"{block}.{head}"
    shown = float(page.locator(".entry b").first.inner_text().rstrip("%"))
    assert shown == pytest.approx(100 * found.weights[block, head, -1].max(), rel=0.01)
    page.get_by_role("button", name="Switch off").click()
    off = ensy.attention(MODEL, prompt, off=[(block, head)])
    expect(page.locator(".readout")).to_contain_text(f"→ {100 * off.next_off[0]:#.3g}%")
    page.go_back()
    expect(page.get_by_role("button", name="Switch off")).to_be_visible()


def test_one_prompt_leaves_tokens_out_and_two_are_traced(visit):
    page = at_rest(visit(f"/layers?model={MODEL}&prompt=The capital of France is&show=trace&target=Paris"))
    expect(page.locator(".gone > div")).to_have_count(5)
    write(page, "Prompt B", "The capital of New Zealand is")
    expect(page.locator(".notes")).to_contain_text("aligned")
    found = ensy.trace(MODEL, "The capital of France is", "The capital of New Zealand is", " Paris")
    rows = exported_rows(at_rest(page), "Numbers")
    assert [float(row["recovered"]) for row in rows] == pytest.approx(found.recovered.ravel(), abs=1e-3)
    expect(page.locator(".cell.chosen")).to_have_text(f"{found.recovered.max():.0%}")
    write(page, "Prompt B", "The capital of France is")
    expect(page.get_by_test_id("stAlert")).to_contain_text("the same")


def peak(page, side):
    return page.locator(".desk").evaluate(f"({{desk}}) => desk.panes[{side}].picture.peaks[0]")


def test_an_axis_steers_the_sphere_live_and_follows_to_the_lens(visit):
    page = at_rest(visit("/semantic_axes?view=bank&axis=size"))
    page.get_by_role("button", name="Steer with this").click()
    expect(page.locator(".which").nth(1)).to_have_text("B · large, not small")
    write(page, "Prompt", "The dog was very")
    expect(page.locator(".tokens").first).to_contain_text("dog")
    expect(at_rest(page).locator(".costs .random")).to_contain_text("bits from plain")
    assert page.get_by_role("slider", name="Temperature B").count() == 0
    turn_to(page, "Layers")
    expect(at_rest(page).locator(".panel .notes").nth(1)).to_contain_text("Steered at layer 6, strength 0.4")
    page.go_back()
    expect(page.locator(".costs .random")).to_contain_text("bits from plain")
    at_rest(page).evaluate("() => { WebSocket.prototype.send = () => {} }")
    for strength in (-0.8, 0.2, 0):
        slide(page, "Strength", strength)
        step = ensy.next_tokens(
            "gpt2", "The dog was very", steer=[ensy.Steering(axis="size", strength=strength)]
        )
        assert peak(page, 1)["p"] == pytest.approx(step.probabilities.max(), rel=0.01)
    assert peak(page, 1)["p"] == pytest.approx(peak(page, 0)["p"], rel=1e-4)


def test_the_shipped_features_steer_with_no_training(visit):
    page = at_rest(visit("/features"))
    page.get_by_role("button", name="Steer with this").click()
    expect(page.locator(".pane .notes").nth(1)).to_contain_text("Steered at layer 6, strength 0.4: feature")


def test_the_sphere_forms_as_the_layers_are_scrubbed(visit):
    page = at_rest(visit(f"/thought_sphere?{AT}"))
    slide(page, "Layer", 5)
    assert address(at_rest(page))["layer"] == "5"
    page.evaluate("() => { WebSocket.prototype.send = () => {} }")
    lens = ensy.logit_lens(MODEL, PROMPT)
    for layer in (5, 2, 6):
        slide(page, "Layer", layer)
        assert peak(page, 0)["p"] == pytest.approx(lens.top_probabilities[layer, -1, 0], rel=0.01)


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1366, "height": 650}])
def test_the_likeliest_peak_is_framed_and_named_even_when_it_is_the_only_one(visit, viewport):
    for prompt in ("My favourite animal is the", "The cat sat on the"):
        page = at_rest(visit(f"/thought_sphere?prompt={prompt}", viewport=viewport))
        for temperature, names in ((1, 2), (0, 1)):
            slide(page, "Temperature", temperature)
            assert (
                at_rest(page)
                .locator(".desk")
                .evaluate(
                    """({desk}, names) => {
                    const {peaks, look, stage} = desk.panes[0].picture;
                    const shown = stage.labels.placed.map(({text}) => text.split(" ")[0]);
                    const named = ({id}) => shown.includes(look.sphere.labels[id]);
                    return peaks.slice(0, names).every(named);
                }""",
                    names,
                )
            )
