import csv
import io
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import PHONE, blue_pixels_in_png, choose, on_stage, settle, wait_until

from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.results import run

COUNT_CONTEXTS = """
window.contexts = new Set();
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  const context = getContext.call(this, kind, ...rest);
  if (kind.startsWith("webgl")) window.contexts.add(context);
  return context;
};
"""


@pytest.fixture
def manifold(visit):
    def go(query="", **options):
        page = visit(f"/{query}", **options)
        page.wait_for_selector(".inspector h2")
        settle(page)
        return page

    return go


def scene(page, script):
    return page.locator(".stage").evaluate(f"({{manifold, stage}}) => {script}")


def query(page):
    return {
        name: values[0] for name, values in parse_qs(urlsplit(page.evaluate("location.href")).query).items()
    }


def eye(page):
    return np.array(on_stage(page, "stage.rig.eye.toArray()"))


def place_of(page, word):
    """Where the word is in the window, by Three.js's own projection."""
    row = f"manifold.data.labels.indexOf('{word}')"
    point = f"stage.rig.eye.clone().fromArray(manifold.data.positions, 3 * {row})"
    x, y, _ = scene(page, f"{point}.project(stage.rig.camera).toArray()")
    box = page.locator(".stage canvas").first.bounding_box()
    return box["x"] + box["width"] * (1 + x) / 2, box["y"] + box["height"] * (1 - y) / 2


def hold(page, key):
    before = eye(page)
    page.keyboard.down(key)
    wait_until(lambda: np.linalg.norm(eye(page) - before) > 0.2)
    page.keyboard.up(key)
    settle(page)
    return eye(page) - before


def test_it_draws_the_words_in_one_call_with_labels_apart(manifold):
    page = manifold("?show=labels")
    assert on_stage(page, "stage.renderer.info.render.points") == 438
    assert on_stage(page, "stage.scene.children.filter((child) => child.isPoints).length") == 1
    assert blue_pixels_in_png(page) > 3000
    boxes = on_stage(page, "stage.labels.placed")
    assert len(boxes) > 40
    for number, a in enumerate(boxes):
        for b in boxes[:number]:
            apart = [
                a[at] >= b[at] + b[size] or b[at] >= a[at] + a[size]
                for at, size in (("x", "width"), ("y", "height"))
            ]
            assert any(apart), (a, b)
    assert page.get_by_test_id("stMain").evaluate("(main) => main.scrollHeight <= main.clientHeight")


def test_keys_fly_and_do_not_reach_streamlit(manifold):
    page = manifold("?camera=0_0_0_0_-0.5_45")
    page.evaluate("window.leaked = []; document.addEventListener('keydown', (e) => leaked.push(e.key))")
    logs = []
    page.on("console", lambda message: logs.append(message.text))
    page.locator(".stage canvas").first.focus()
    for key, direction in {"w": [0, 0, -1], "d": [1, 0, 0], "r": [0, 1, 0], "f": [0, -1, 0]}.items():
        moved = hold(page, key)
        np.testing.assert_allclose(moved / np.linalg.norm(moved), direction, atol=1e-3)
    for key in "cthp":
        page.keyboard.press(key)
    expect(page.locator(".legend")).to_contain_text("Thermal camera")
    expect(page.locator(".hud")).to_be_hidden()
    assert page.evaluate("leaked") == []
    assert any("points: 438" in log for log in logs)


def test_a_click_selects_the_word_under_every_camera(manifold):
    page = manifold()
    page.get_by_text("View", exact=True).click()
    for lens, word in {"Parallel": "yourself", "Two-point": "today", "Perspective": "following"}.items():
        page.get_by_role("button", name=lens).click()
        page.get_by_text("View", exact=True).click()
        settle(page)
        page.mouse.click(*place_of(page, word))
        expect(page.locator(".inspector h2")).to_have_text(word)
        page.get_by_text("View", exact=True).click()


def test_k_scrubs_with_no_round_trip_and_the_inspector_matches_python(manifold):
    page = manifold("?word=money")
    page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = window.fetch = () => sent++ }")
    slider = page.get_by_role("slider", name="K").bounding_box()
    page.mouse.move(slider["x"] + 20, slider["y"] + slider["height"] / 2)
    page.mouse.down()
    page.mouse.move(slider["x"] + slider["width"], slider["y"], steps=6)
    expect(page.locator(".scores h3")).to_have_text("Whole layout at K = 50")
    page.wait_for_timeout(500)
    assert page.evaluate("sent") == 0
    page.mouse.up()
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV").click()
    rows = list(csv.DictReader(io.StringIO(saved.value.path().read_text("utf-8-sig"))))
    result = run(ProjectRequest())
    expected = result.quality.probe(result.labels.index("money"), 50)
    assert saved.value.suggested_filename == "token_money_neighbors.csv"
    assert [(row["kind"], row["neighbor"], float(row["cosine_similarity"])) for row in rows] == [
        (kind, result.labels[other], round(cosine, 4))
        for kind in expected
        for other, cosine in expected[kind]
    ]


def test_search_flies_to_a_word_and_the_url_restores_the_view(manifold):
    page = manifold("?engine=tsne")
    page.get_by_placeholder("Find a word").fill(" Money")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Kept").click()
    choose(page, "Model", "GPT-2")
    expect(page.locator(".ensy-heading")).to_contain_text("GPT-2")
    wait_until(lambda: {"camera", "word", "layer", "model"} <= set(query(page)))
    settle(page)
    again = manifold("?" + urlsplit(page.url).query)
    expect(again.locator(".ensy-heading")).to_contain_text("t-SNE")
    expect(again.locator(".inspector h2")).to_have_text("money")
    expect(again.locator(".legend")).to_contain_text("neighbours kept")
    np.testing.assert_allclose(eye(again), eye(page), atol=0.05)


def test_a_new_engine_morphs_and_keeps_canvas_camera_and_word(manifold):
    page = manifold("?word=money&camera=1_2_3_1_0.2_30", reduced_motion="no-preference")
    before, start = eye(page), scene(page, "(stage.marked = true, [...manifold.positions.values])")
    page.get_by_text("Isomap", exact=True).click()
    wait_until(lambda: "Isomap" in scene(page, "manifold.data.caption"))
    assert scene(page, "[...manifold.positions.from]") == start
    settle(page)
    end = np.reshape(scene(page, "[...manifold.positions.values]"), (-1, 3))
    assert 1 < np.linalg.norm(end - np.reshape(start, (-1, 3)), axis=1).mean() < 8  # unaligned, about 12
    assert on_stage(page, "stage.marked")
    np.testing.assert_allclose(eye(page), before)
    expect(page.locator(".inspector h2")).to_have_text("money")


def test_flight_looks_by_dragging_where_the_lock_is_refused(manifold):
    page = manifold()
    page.evaluate(
        "() => { Element.prototype.requestPointerLock = () => Promise.reject(new Error('refused')) }"
    )
    page.get_by_placeholder("Find a word").fill("yourself")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator(".inspector h2")).not_to_have_text("yourself")
    page.get_by_role("button", name="Fly").click()
    expect(page.locator(".inspector h2")).to_have_text("yourself")  # it is in the reticle
    before, yaw = eye(page), on_stage(page, "stage.rig.pose.yaw")
    page.mouse.move(600, 400)
    page.mouse.down()
    page.mouse.move(700, 400)
    page.mouse.up()
    settle(page)
    assert on_stage(page, "stage.rig.pose.yaw") < yaw - 0.1
    np.testing.assert_allclose(eye(page), before, atol=1e-6)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Fly")).to_have_attribute("aria-pressed", "false")


def test_flight_locks_the_pointer_where_it_may(manifold):
    page = manifold()
    page.get_by_role("button", name="Fly").click()
    wait_until(lambda: on_stage(page, "stage.gestures.locked"))
    page.keyboard.press("Escape")
    wait_until(lambda: not on_stage(page, "stage.gestures.locked || stage.gestures.looking"))


def test_settings_survive_a_reload_and_a_lost_context(manifold):
    page = manifold()
    page.get_by_text("View", exact=True).click()
    page.get_by_role("button", name="+ + +").click()
    page.wait_for_url("**octant=positive")
    page.reload()
    expect(page.locator(".legend")).to_contain_text("of 438 shown")
    on_stage(page, "stage.renderer.forceContextLoss()")
    expect(page.get_by_text("The graphics were reset")).to_be_visible()
    on_stage(page, "stage.renderer.forceContextRestore()")
    expect(page.get_by_text("The graphics were reset")).to_be_hidden()
    wait_until(lambda: on_stage(page, "stage.renderer.info.render.points") == 438)


def test_exploring_is_marked_and_a_bad_model_leaves_the_page_usable(manifold):
    page = manifold("?engine=Isomap&explore=true&n_neighbors=6")
    expect(page.locator(".ensy-heading")).to_contain_text("Isomap (off-protocol)")
    choose(page, "Model", "no **such** model")
    expect(page.get_by_test_id("stAlert")).to_contain_text("“no **such** model” is not a model name")
    expect(page.locator(".stage")).to_have_count(0)
    choose(page, "Model", "SmolLM2")
    expect(page.locator(".ensy-heading")).to_contain_text("SmolLM2")
    expect(page.locator(".st-key-scene-manifold .stBidiComponent")).to_have_css("opacity", "1")


def test_a_click_in_the_plotly_view_inspects_the_word(manifold):
    page = manifold("?draw=plotly")
    frame = page.frame_locator("iframe")
    frame.locator(".gl-container canvas").wait_for()
    box = page.locator("iframe").bounding_box()
    frame.locator(".js-plotly-plot").evaluate(
        "(plot) => plot.on('plotly_click', (e) => window.hit = e.points[0].text)"
    )
    offsets = iter(range(-120, 200, 4))

    def hit():
        page.mouse.click(box["x"] + box["width"] / 2 + next(offsets), box["y"] + box["height"] / 2, delay=300)
        return frame.locator("body").evaluate("() => window.hit")

    expect(page.locator(".inspector h2")).to_have_text(wait_until(hit))


def test_twenty_page_changes_leak_no_webgl_context(visit):
    page = visit("/metrics_grid")
    page.wait_for_selector(".cell")
    page.evaluate(f"() => {{ {COUNT_CONTEXTS} }}")
    for name, mark in [("Manifold", ".inspector h2"), ("Metrics Grid", ".cell")] * 10:
        page.get_by_role("link", name=name).click()
        page.wait_for_selector(mark)
    assert page.evaluate("contexts.size") == 10
    page.wait_for_function("[...contexts].every((context) => context.isContextLost())")


def test_a_phone_gets_the_picture_and_can_tap(manifold):
    page = manifold(viewport=PHONE, has_touch=True)
    assert page.locator(".stage").bounding_box()["width"] > 350
    page.touchscreen.tap(*place_of(page, "today"))
    expect(page.locator(".inspector h2")).to_have_text("today")


def test_a_large_space_names_regions_and_fetches_neighbours_on_selection(manifold):
    page = manifold("?words=The+commonest&n=3000&engine=PCA")
    expect(page.locator(".scores h3")).to_have_text("Whole layout at K = 10")
    settle(page)
    assert scene(page, "manifold.data.detail") is None
    assert all(", " in label["text"] for label in on_stage(page, "stage.labels.placed")[:3])
    scene(page, "(manifold.data.marked = true)")
    page.get_by_placeholder("Find a word").fill("river")
    page.keyboard.press("Enter")
    expect(page.locator(".inspector table")).to_have_count(3)
    expect(page.locator(".inspector .word")).to_contain_text("creek")
    assert scene(page, "manifold.data.marked")  # the cloud was not sent again


def test_layers_scrub_and_the_word_parts(manifold):
    page = manifold("?words=In+context&by=PCA")
    slider = page.get_by_role("slider", name="Layer")
    expect(slider).to_have_attribute("max", "12")
    places = "new Set(manifold.stars.map((i) => manifold.data.positions[3 * i].toFixed(3))).size"
    assert scene(page, places) == 1
    slider.fill("8")
    assert scene(page, places) > 12
    wait_until(lambda: query(page).get("depth") == "8")


def test_a_click_on_the_deck_map_inspects_the_word(manifold):
    page = manifold("?draw=deck&engine=PCA")
    expect(page.locator(".ensy-heading")).to_contain_text("dimensions to 2")
    box = page.locator(".stDeckGlJsonChart").bounding_box()
    offsets = iter(range(-250, 250, 4))

    def pointed():
        page.mouse.move(box["x"] + box["width"] / 2 + next(offsets), box["y"] + box["height"] / 2)
        page.wait_for_timeout(200)
        return page.locator(".deck-tooltip:visible").all_text_contents()

    (word,) = wait_until(pointed)
    page.get_by_role("button", name="PNG").focus()
    assert blue_pixels_in_png(page, lambda: page.keyboard.press("Enter")) > 1000
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".inspector h2")).to_have_text(word)


def test_a_long_job_is_announced_over_the_old_picture_and_an_impossible_one_refused(manifold):
    page = manifold("?model=GPT-2&engine=t-SNE")
    on_stage(page, "(stage.marked = true)")
    choose(page, "Words", "Every token")
    expect(page.get_by_test_id("stAlert")).to_contain_text("t-SNE of 50,257 points takes about")
    expect(page.get_by_role("button", name="Start")).to_be_visible()
    expect(page.locator(".st-key-scene-manifold .stBidiComponent")).to_have_css("opacity", "0.25")
    page.get_by_text("Isomap", exact=True).click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("at most 10,000 points")
    assert on_stage(page, "stage.marked")
