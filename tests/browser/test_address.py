"""Back, links and exports agree with what is on screen."""

import json

import pytest
from playwright.sync_api import expect
from support.browser import PHONE, choose, on_stage, wait_until
from support.views import address, at_rest, exported, exported_rows, find, flip, seen, slide, turn_to, write
from support.word_pages import arrive, click_drawn, drawn_labels


@pytest.fixture
def opened(visit):
    return lambda path, **options: at_rest(visit(path, **options))


def back(page):
    page.evaluate("history.back()")
    return at_rest(page)


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def on_picture(page, script):
    return page.locator(".desk").evaluate(
        f"({{desk}}) => {{ const {{picture}} = desk.panes[0]; return {script} }}"
    )


def test_back_returns_to_manifold_as_it_was_left(opened):
    page = opened("/")
    choose(page, "Model", "GPT-2")
    page.get_by_text("t-SNE", exact=True).click()
    find(at_rest(page), "money")
    slide(page, "K", 19)
    wait_until(lambda: {"camera", "k"} <= set(address(page)))
    before = seen(at_rest(page))
    turn_to(page, "Word2Vec")
    assert seen(back(at_rest(page))) == before
    assert address(back(page)) == {"model": "gpt2", "engine": "tsne"}
    expect(page.locator(".inspector h2")).not_to_have_text("money")


def test_camera_settings_are_the_addresss_alone(opened):
    page = opened("/")
    plain = seen(page)
    page.get_by_text("View", exact=True).click()
    for name in ("Parallel", "+ + +"):
        page.get_by_role("button", name=name).click()
    assert address(at_rest(page)) == {"lens": "parallel", "octant": "positive"}
    other = page.context.new_page()
    other.goto(page.url.partition("?")[0])
    assert seen(at_rest(other)) == plain
    page.get_by_role("button", name="Back to the start").click()
    assert (address(at_rest(page)), seen(page)) == ({}, plain)


def test_a_cell_flies_on_the_shared_words_and_back_keeps_the_models(opened):
    page = opened(
        "/metrics_grid?models=BERT&models=GPT-2&faithful=false&list=cat,dog,cow,red,blue,car,bus,axolotl"
    )
    expect(page.locator(".ensy-left-out")).to_contain_text("“axolotl”")
    before = seen(page)
    page.get_by_role("button", name="Fly").first.click()
    expect(page.locator(".ensy-heading")).to_contain_text("BERT: 7 points")
    assert seen(back(at_rest(page))) == before

    page = opened("/?engine=pca&among=bert&among=gpt2")
    choose(page, "Words", "The commonest")
    expect(page.locator(".ensy-heading")).to_contain_text("5,000 points")
    assert "among" not in address(page)


def test_the_prompt_follows_into_the_address_and_outlasts_another_page(opened):
    page = opened("/sankey?particles=10&steps=2")
    choose(page, "Model", "DistilGPT-2")
    slide(at_rest(page), "Temperature", 0.5)
    write(page, "Prompt", "The tide came")
    wait_until(lambda: "prompt" in address(page))
    turn_to(page, "Thought Sphere")
    followed = {"model": "distilgpt2", "prompt": "The tide came", "temperature": "0.5"}
    assert address(at_rest(page)) == followed
    turn_to(page, "Semantic Axes")
    assert address(at_rest(page)) == {}
    turn_to(page, "Sankey")
    assert address(at_rest(page)) == followed | {"particles": "10", "steps": "2"}
    assert back(back(page)).locator(".ensy-heading h1").inner_text() == "Thought Sphere"


def test_a_scrub_belongs_to_its_entry(opened):
    page = opened("/thought_sphere?model=distilgpt2")
    slide(page, "Temperature", 0.5)
    before = seen(at_rest(page))
    write(page, "Prompt", "The tide came")
    slide(at_rest(page), "Temperature", 1.5)
    assert seen(back(at_rest(page))) == before
    top = float(exported_rows(page, "Peaks (CSV)")[0]["probability"])
    assert top == pytest.approx(on_picture(page, "picture.peaks[0].p"), rel=5e-3)


def test_a_layer_survives_a_shallower_model_and_is_exported(opened):
    page = opened("/vector_field?grid=5&prompt=Hi")
    slide(page, "To layer", 25)
    for model, layer in [("DistilGPT-2", 6), ("SmolLM2", 25)]:
        choose(at_rest(page), "Model", model)
        expect(page.locator(".ensy-heading")).to_contain_text(model)
        assert on_picture(at_rest(page), "picture.look.to.layer") == layer
        assert {row["to_layer"] for row in exported_rows(page, "Arrows (CSV)")} == {str(layer)}


def test_a_new_prompt_drops_a_generated_response_and_compare_starts_alike(opened):
    page = opened("/thought_sphere?model=distilgpt2&temperature=0.5")
    page.get_by_role("button", name="Generate a response").click()
    wait_until(lambda: "generated" in address(page))
    at_rest(page).locator("button.token").nth(4).click()
    write(at_rest(page), "Prompt", "The tide came")
    assert address(at_rest(page)) == {"model": "distilgpt2", "prompt": "The tide came", "temperature": "0.5"}

    flip(page, "Compare, and more", "Compare")
    expect(page.get_by_role("slider", name="Temperature B")).to_have_value("0.5")
    write(at_rest(page), "Prompt B", "The moon rose")
    for _ in range(2):
        flip(at_rest(page), "Compare, and more", "Compare")
    expect(box(at_rest(page), "Prompt B")).to_have_value("The moon rose")


def test_typing_and_clicking_at_once_loses_neither(opened):
    page = opened("/vector_field?model=distilgpt2&grid=4")
    box(page, "Prompt").fill("Hi")
    box(page, "Response").focus()
    expect(box(page, "Response")).to_be_empty()
    expect(box(at_rest(page), "Response")).to_be_focused()
    box(page, "Prompt").fill("The tide came")
    box(page, "Response").fill(" in")
    page.get_by_role("button", name="Full arrows").click()
    assert (
        address(at_rest(page)).items()
        >= {"prompt": "The tide came", "response": " in", "arrows": "full"}.items()
    )


def test_each_word_is_an_entry(opened):
    page = opened("/semantic_axes")
    click_drawn(page, "queen")
    arrive(page, "queen")
    for word in ("river", "cold"):
        write(page, "Word", word)
        arrive(page, word)
    page.get_by_role("button", name="Features →").click()
    expect(box(page, "Word or phrase")).to_have_value("cold")
    for word in ("cold", "river", "queen", "king"):
        arrive(back(page), word)
        expect(box(page, "Word")).to_have_value(word)


def test_an_answer_that_crosses_the_back_button_leaves_the_history_alone(visit):
    page, held, holding = visit("/_stcore/health"), [], False

    def slow_line(browser):
        server = browser.connect_to_server()
        server.on_message(
            lambda message: held.append((browser, message)) if holding else browser.send(message)
        )

    page.route_web_socket("**/stream", slow_line)
    page.goto(page.url.replace("_stcore/health", "sankey?particles=10&steps=2&model=distilgpt2"))
    turn_to(at_rest(page), "Semantic Axes")
    turn_to(at_rest(page), "Thought Sphere")
    entries = at_rest(page).evaluate("history.length")

    holding = True
    page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")  # asks for a run, as any progress does
    wait_until(lambda: page.wait_for_timeout(300) or held)
    page.go_back()
    for browser, message in held:
        browser.send(message)
    holding = False
    expect(page.locator(".ensy-heading h1")).to_have_text("Semantic Axes")
    assert page.evaluate("history.length") == entries
    expect(back(page).locator(".ensy-heading h1")).to_have_text("Sankey")


@pytest.mark.parametrize(
    ("path", "act", "undo"),
    [
        (
            "/semantic_axes?view=bias&estimates=false",
            lambda page: write(page, "X: some words", "qzx, qzy"),
            "X: some words: back",
        ),
        ("/", lambda page: choose(page, "Model", "not a model"), "Model: back to BERT"),
        (
            "/thought_sphere?model=distilgpt2",
            lambda page: flip(page, "Compare, and", "Chat template"),
            "back to off",
        ),
    ],
)
def test_a_refusal_shows_no_old_result_and_offers_the_way_back(opened, path, act, undo):
    page = opened(path)
    before = seen(page)
    act(page)
    expect(page.get_by_test_id("stAlert")).to_be_visible()
    at_rest(page)
    assert (
        page.locator(".root, .stPlotlyChart, button:has-text('Export'), button:has-text('Try again')").count()
        == 0
    )
    expect(page.locator(".ensy-heading p")).to_be_hidden()
    page.get_by_role("button", name=undo).click()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    assert seen(at_rest(page)) == before


def test_a_built_axis_is_exported_linked_and_removed(opened, visit, app):
    page = opened("/semantic_axes?view=bank")
    page.get_by_text("Build an axis").click()
    write(page, "One end", "tame, gentle")
    write(at_rest(page), "The other", "wild, fierce")
    expect(page.locator(".rated").first).to_contain_text("tame–wild")
    assert json.loads(exported(at_rest(page), "Axis bank").read_bytes())["axes"][0]["name"] == "tame–wild"
    assert {"← tame", "wild →", "0.00"} <= {label["text"] for label in drawn_labels(page, plot=1)}
    page.get_by_role("button", name="Keep this axis").click()
    expect(box(page, "One end")).to_be_empty()
    expect(visit(page.url.removeprefix(app.url)).locator(".rated").first).to_contain_text("tame–wild")
    page.get_by_role("button", name="Remove tame–wild").click()
    expect(page.locator(".rated", has_text="tame–wild")).to_have_count(0)


def test_every_word_left_out_is_in_sight(opened):
    absent = [f"🦎{letter}" for letter in "abcdefghijklmn"]  # which BERT cannot spell
    listed = ",".join([*absent, "cat", "dog", "cow", "red", "bus"])
    for path in (f"/?engine=pca&list={listed}", f"/semantic_axes?view=bank&model=bert&words={listed}"):
        note = opened(path).locator(".ensy-left-out")
        expect(note).to_be_in_viewport(ratio=1)
        assert all(word in note.inner_text() for word in absent)
        assert note.page.get_by_test_id("stMain").evaluate(
            "main => main.scrollHeight <= main.clientHeight + 1"
        )


def test_pointing_at_an_arrows_head_reads_that_arrow(opened):
    hits = on_picture(
        opened("/vector_field"),
        """picture.targets.map((_, source) => {
            const [{ start, end }] = picture.arrowsOf(source, false);
            picture.hover(0.1 * start[0] + 0.9 * end[0], 0.1 * start[1] + 0.9 * end[1]);
            return picture.hovered === source;
        })""",
    )
    assert sum(hits) >= 0.98 * len(hits) > 250  # two heads may lie on one spot


def test_a_tap_shows_a_tooltip_and_append_is_in_reach(opened):
    def tap(page, place):
        page.locator(".stage > canvas").first.tap(position={"x": place[0], "y": place[1]})

    page = opened("/vector_field", viewport=PHONE, has_touch=True)
    tap(page, on_picture(page, "picture.vertex(100)"))
    expect(at_rest(page).locator(".tooltip")).to_contain_text("After")
    page = opened("/sankey", viewport=PHONE, has_touch=True)
    x, y = on_picture(page, "picture.centre({step: 0, row: 0})")
    tap(page, (x - 12, y))
    expect(at_rest(page).locator(".tooltip")).to_be_visible()
    tap(page, (x, y))
    expect(page.get_by_role("button", name="Append to the prompt")).to_be_in_viewport(ratio=1)


def test_keys_fly_without_a_click_and_shift_pans(opened):
    page = opened("/")
    start = on_stage(page, "({...stage.rig.pose})")
    page.keyboard.down("w")
    wait_until(lambda: on_stage(page, "stage.rig.pose.z") != start["z"])
    page.keyboard.up("w")
    flown = on_stage(at_rest(page), "({...stage.rig.pose})")
    page.locator(".stage > canvas").first.press("Shift+ArrowLeft")
    panned = on_stage(page, "({...stage.rig.pose})")
    assert (panned["yaw"], panned["x"] != flown["x"]) == (start["yaw"], True)


def test_appending_in_chat_keeps_the_templates_tokens(opened):
    page = opened("/sankey?chat=true&prompt=Name+a+colour.&particles=10&steps=2&temperature=0")
    assert page.get_by_test_id("stAlert").all_inner_texts() == []
    read, token = on_picture(page, "[[...desk.data.results[0].prompt_ids], desk.data.results[0].tokens[0]]")
    page.goto(f"{page.url}&node=0_0_{token}")
    at_rest(page).get_by_role("button", name="Append to the prompt").click()
    expect(page.get_by_text("The chat template is now written out")).to_be_visible()
    assert on_picture(at_rest(page), "[...desk.data.results[0].prompt_ids]") == [*read, token]


@pytest.mark.parametrize(
    ("path", "sliders"),
    [
        ("/vector_field?model=distilgpt2&grid=4&response=+a+b", ["Temperature", "Response"]),
        ("/vector_field", ["Temperature", "Response", "From layer", "To layer"]),
        ("/sankey", ["Response", "List length"]),
        ("/metrics_grid", ["K"]),
        ("/semantic_axes", []),
    ],
)
def test_offline_every_control_works_or_is_absent(opened, visit, tmp_path, path, sliders):
    (file := tmp_path / "view.html").write_bytes(exported(opened(path), "interactive offline").read_bytes())
    page = visit("", url=file.as_uri(), offline=True)
    page.wait_for_selector(".root > *")
    assert [slider.get_attribute("aria-label") for slider in page.get_by_role("slider").all()] == sliders
    for name in sliders:
        if (slider := page.get_by_role("slider", name=name)).count():
            slider.fill("1")
            assert page.locator(".outdated").count() == 0
    assert page.locator("button.word, .cell button").count() == 0


def test_a_cells_details_follow_back_and_forward(opened):
    page = opened("/metrics_grid")
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Details").first.click()
    expect(dialog).to_be_visible()
    for move, count in [("back", 0), ("forward", 1)]:
        page.evaluate(f"history.{move}()")
        expect(dialog).to_have_count(count)
    at_rest(page).keyboard.press("Escape")
    wait_until(lambda: address(page) == {})
    page.evaluate("history.back()")
    expect(dialog).to_be_visible()


def test_a_long_prompt_survives_a_reload(opened):
    page, prompt = opened("/thought_sphere"), "猫が庭で寝ている。" * 700  # 57 KB in the address
    write(page, "Prompt", prompt)
    wait_until(lambda: "prompt" in address(page))
    page.reload()
    expect(box(page, "Prompt")).to_have_value(prompt)


def test_closing_a_cells_dialog_takes_it_out_of_the_address(opened):
    page = opened("/metrics_grid")
    for _ in range(2):
        page.locator(".cell canvas").first.click()
        page.get_by_role("dialog").get_by_role("button", name="Close", exact=True).click()
        wait_until(lambda: address(page) == {})
        at_rest(page)
