"""Presenting one view, a talk of several, and a video."""

import json

import pytest
from playwright.sync_api import expect
from support.browser import settle
from support.views import address, at_rest, turn_to

WINDOW = {"width": 1366, "height": 768}


@pytest.mark.parametrize(
    ("path", "picture"),
    [("/", ".stage"), ("/thought_sphere", ".stage"), ("/layers", ".heatmap"), ("/word2vec", ".stage")],
)
def test_one_key_gives_the_picture_the_window(visit, path, picture):
    page = at_rest(visit(path, viewport=WINDOW))
    page.keyboard.press("l")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    box = at_rest(page).locator(picture).bounding_box()
    assert box["width"] * box["height"] >= 0.85 * WINDOW["width"] * WINDOW["height"]
    assert (box["y"] + box["height"] <= WINDOW["height"], address(page)) == (True, {"present": "true"})
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stSidebar")).to_be_visible()


def test_a_talk_is_collected_stepped_through_and_exported(visit, app, tmp_path):
    def add(line):
        page.get_by_role("button", name="Present").click()
        page.get_by_role("textbox", name="A talk").fill(line)
        page.get_by_role("textbox", name="A talk").press("Enter")
        settle(page)
        page.get_by_role("button", name="Add this view").click()
        expect(page.get_by_text(f". {line}")).to_be_visible()

    def saved(name):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
        return file

    lines = ["<i>Rome</i>, then *Paris* & co", "猫"]
    page = at_rest(visit("/layers?colour=rank"))
    add(lines[0])
    page.keyboard.press("Escape")
    turn_to(page, "Sankey")
    at_rest(page)
    add(lines[1])
    file, offline = saved("Save the talk"), saved("As one offline page")
    assert json.loads(file.read_text("utf-8"))["slides"][0] == {
        "page": "layers",
        "query": "colour=rank",
        "line": lines[0],
    }
    page.get_by_role("button", name="Start the talk").click()
    expect(page.locator(".ensy-presenting p")).to_have_text(lines[0])

    stranger = at_rest(visit(page.url.removeprefix(app.url)))
    for key, line, part in (
        ("PageDown", 1, ".stage"),
        ("ArrowRight", 1, ".stage"),
        ("ArrowLeft", 0, ".heatmap"),
    ):
        stranger.keyboard.press(key)
        expect(stranger.locator(".ensy-presenting p")).to_have_text(lines[line])
        expect(at_rest(stranger).locator(part)).to_be_visible()

    opener = at_rest(visit("/features"))
    opener.get_by_role("button", name="Present").click()
    opener.locator("input[type=file]").set_input_files(file)
    expect(opener.get_by_text(f"2. {lines[1]}")).to_be_visible()

    page.goto(offline.as_uri())
    for line, part in zip(lines, (".heatmap", ".stage"), strict=True):
        expect(page.frame_locator("iframe").locator(part)).to_be_visible()
        expect(page.frame_locator("iframe").locator("header p")).to_have_text(line)
        page.keyboard.press("ArrowRight")


def test_a_response_is_saved_as_a_video(visit):
    page = at_rest(visit("/thought_sphere", viewport={"width": 900, "height": 560}))
    with page.expect_download() as download:
        page.get_by_role("button", name="Video").click()
    content = download.value.path().read_bytes()
    assert (download.value.suggested_filename, content[:4]) == ("sphere.webm", b"\x1a\x45\xdf\xa3")
    assert len(content) > 10_000  # an empty picture takes less; a busy machine records few frames
    assert address(at_rest(page))["step"] == page.get_by_role("slider", name="Response").get_attribute("max")
