"""From a table of texts to a map that is searched, selected from and exported."""

import os
import re
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from support.browser import PHONE, ROOT, free_port, on_stage, open_page, settle
from support.views import exported

import ensy_core as ensy

THINGS = {"billing": "invoice", "delivery": "parcel", "login": "password"}
TICKETS = pd.DataFrame(
    [
        {"team": team, "ticket": f"{start} my {thing} {end}", "stars": len(start + end) % 5}
        for team, thing in THINGS.items()
        for start in ("Help,", "<b>Urgent:</b>", "I think that", "Since Monday", "Once more")
        for end in ("is wrong", "is missing", "does not work", "was changed")
    ]
)


def count(page):
    return page.locator(".inspector h2")


def search(page, text, choice):
    page.get_by_role("combobox", name="Search the texts").fill(text)
    page.get_by_role("option", name=choice).click()


def test_an_upload_is_mapped_searched_filtered_and_mapped_again(visit):
    page = visit()
    page.get_by_role("button", name="Bring your own").click()
    page.get_by_role("tab", name="Texts").click()
    file = {"name": "tickets.csv", "mimeType": "text/csv", "buffer": TICKETS.to_csv(index=False).encode()}
    page.get_by_role("tabpanel", name="Texts").locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("dialog")).to_contain_text("The texts are from the column “ticket”")
    page.get_by_role("button", name="Map these texts").click()
    for thing in THINGS.values():
        expect(page.locator(".rows.topics")).to_contain_text(thing)
    settle(page)
    assert on_stage(page, "stage.rig.flat")

    search(page, "a lost package", "By meaning")
    expect(page.locator(".rows li").first).to_contain_text("parcel is missing")
    search(page, "URGENT", "All that hold")
    expect(count(page)).to_have_text("12 of 60")
    page.locator(".legend").get_by_role("button", name="login").click()
    expect(count(page)).to_have_text("4 of 60")
    expect(page.locator(".rows li").first).to_contain_text("<b>Urgent:</b> my password")
    page.go_back()
    expect(count(page)).to_have_text("12 of 60")
    page.reload()
    expect(count(page)).to_have_text("12 of 60")
    settle(page)
    saved = pd.read_csv(exported(page, "The selected rows"))
    assert saved["row"].tolist() == TICKETS.index[TICKETS["ticket"].str.contains("Urgent")].tolist()

    page.get_by_role("button", name="Map the selection alone").click()
    expect(page.locator(".ensy-heading")).to_contain_text("12 texts, from 384 dimensions to 2")
    search(page, "I cannot sign in", "By meaning")
    expect(page.locator(".rows li").first).to_contain_text("password")


@pytest.mark.parametrize("draw", ["flat", "flight"])
def test_a_box_selects_the_points_that_it_covers(visit, draw):
    page = visit(f"/?texts=wikipedia&draw={draw}")
    page.wait_for_selector(".rows.topics")
    settle(page)
    places = page.locator(".stage").evaluate("({manifold}) => [...manifold.screen.values]")
    x, y, _ = np.reshape(places, (-1, 3)).T
    corner = page.locator(".stage > canvas").first.bounding_box()
    page.get_by_text("Select", exact=True).click()
    page.get_by_role("button", name="Box").click()
    page.mouse.move(corner["x"] + 200, corner["y"] + 200)
    page.mouse.down()
    page.mouse.move(corner["x"] + 400, corner["y"] + 380, steps=3)
    page.mouse.up()
    expect(count(page)).to_have_text(re.compile(r"\d+ of"))
    inner, outer = (((abs(x - 300) < 100 + slack) & (abs(y - 290) < 90 + slack)).sum() for slack in (-1, 1))
    assert 20 < inner <= int(count(page).inner_text().split()[0]) <= outer
    expect(count(visit(f"/?{urlsplit(page.url).query}"))).to_have_text(count(page).inner_text())


def test_a_text_and_its_neighbours_are_read_on_a_phone_and_offline(visit, browser, tmp_path):
    page = visit("/?texts=wikipedia", viewport=PHONE, has_touch=True)
    page.locator(".rows.topics button").first.tap()
    first = page.locator(".rows:not(.topics) .clamped").first
    text = first.inner_text()
    first.tap()
    expect(page.locator("blockquote")).to_have_text(text)
    expect(page.locator(".inspector table.true .clamped").first).to_be_visible()
    assert set(parse_qs(urlsplit(page.url).query)) <= {"texts", "topic", "row", "camera"}

    vectors = np.random.default_rng(0).normal(size=(2500, 8))
    space = ensy.make_space([f"the text of row {row}" for row in range(2500)], vectors)
    ensy.figure(space, vectors[:, :2], view={"row": 7}).save(file := tmp_path / "a.html")
    offline = open_page(browser, file.as_uri())
    expect(offline.locator(".inspector table")).to_have_count(3)
    expect(offline.locator("blockquote")).to_have_text("the text of row 7")
    offline.context.close()


def test_ensy_open_fetches_long_texts_as_they_are_needed(visit, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(2100, 8))
    texts = [f"Report {row}. " + "More to say. " * 130 for row in range(len(vectors))]
    pd.DataFrame({"text": texts, "vector": list(vectors), "map": list(vectors[:, :2])}).to_parquet(
        tmp_path / "a.parquet"
    )
    command = [
        sys.executable,
        "-m",
        "ensy_core",
        "open",
        tmp_path / "a.parquet",
        "--layout",
        "map",
        "--port",
        str(free_port()),
    ]
    environment = os.environ | {"BROWSER": "true"}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as app:
        try:
            page = visit("", url=next(line for line in app.stdout if "The map is at" in line).split()[-1])
            page.wait_for_selector(".rows.topics")
            settle(page)
            scene = page.locator(".stage")
            assert scene.evaluate("({manifold}) => manifold.data.labels.filter(Boolean).length") == 0
            row = int(np.linalg.norm(vectors[:, :2], axis=1).argsort()[-150])
            x, y, _ = scene.evaluate("({manifold}, row) => [...manifold.screen.at(row)]", row)
            scene.hover(position={"x": x, "y": y})
            expect(page.locator(".tooltip")).to_contain_text("Report")
            scene.click(position={"x": x, "y": y})
            expect(page.locator(".inspector table.missing .clamped").first).to_contain_text("Report")
        finally:
            app.kill()


def test_a_result_that_arrives_behind_the_dialog_takes_nothing_typed(visit):
    page = visit("/?model=distilgpt2&words=common&engine=pca")
    page.wait_for_selector(".ensy-progress")
    page.get_by_role("button", name="Bring your own").click()
    page.get_by_role("tab", name="Texts").click()
    (box := page.get_by_role("textbox", name="Paste texts")).fill("Half a thought")
    expect(page.locator(".ensy-progress")).to_have_count(0)
    expect(box).to_have_value("Half a thought")
    expect(box).to_be_focused()
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.locator(".ensy-heading")).to_contain_text("5,000 points")


def test_encoders_are_compared_on_the_same_texts(visit):
    page = visit("/metrics_grid?show=agreement&models=minilm&models=intfloat/e5-small-v2")
    page.get_by_role("button", name="Bring your own").click()
    page.get_by_role("tab", name="Texts").click()
    (box := page.get_by_role("textbox", name="Paste texts")).fill("\n".join(TICKETS["ticket"]))
    box.press("Control+Enter")
    page.get_by_role("button", name="Map these texts").click()
    expect(page.get_by_text("The texts on which they disagree most")).to_be_visible()
