import json
import re
from itertools import combinations

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from support.browser import PHONE, choose, settle, wait_until
from support.word_pages import arrive, click_drawn, drawn_labels, write


def overlap(a, b):
    return all(
        a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in (("x", "width"), ("y", "height"))
    )


def test_wander_by_clicks_and_come_back_by_trail_and_url(visit):
    page = visit("/semantic_axes")
    arrive(page, "king")
    expect(page.locator(".axis").first).to_contain_text("royal")
    assert len(labels := drawn_labels(page)) > 40
    assert not any(overlap(a, b) for a, b in combinations(labels, 2))

    click_drawn(page, "queen")
    arrive(page, "queen")
    click_drawn(page, "princess", plot=1)
    arrive(page, "princess")
    page.locator(".trail").get_by_text("queen").click()
    arrive(page, "queen")
    page.locator(".axis", has_text="feminine").click()
    page.get_by_role("button", name="Two axes").click()
    expect(page).to_have_url(re.compile("(?=.*word=queen)(?=.*axis=gender)(?=.*plot=scatter)"))

    again = visit("/" + page.url.split("/")[-1])
    arrive(again, "queen")
    assert {"feminine →", "← masculine"} <= {label["text"] for label in drawn_labels(again)}
    with again.expect_download() as saved:
        again.get_by_role("button", name="PNG").click()
    assert np.asarray(Image.open(saved.value.path()).convert("L")).std() > 10


def test_an_absent_word_offers_others(visit):
    page = visit("/semantic_axes?model=bert&word=ocean🦎")
    expect(page.get_by_test_id("stAlert")).to_contain_text("is not among the 22,501 words")
    page.get_by_role("button", name="ocean", exact=True).click()
    arrive(page, "ocean")
    arrive(page := visit("/semantic_axes?word=ocean"), "ocean")
    choose(page, "View", "Two words")
    expect(page.locator(".figure")).to_contain_text("cosine of ocean and queen")
    choose(page, "View", "Analogy")
    write(page, "Word", " king")
    expect(page.locator(".figure b")).to_have_text("queen")
    expect(page.locator(".left-out")).to_contain_text("king")
    choose(page, "View", "Bias lens")
    expect(page.get_by_text(re.compile(r"Effect size 1\.\d\d.*all 12,870 splits"))).to_be_visible()
    expect(page.locator(".ensy-heading")).to_contain_text("statistic of the text")


def test_build_save_and_load_an_axis(visit):
    page = visit("/semantic_axes?view=Axes+and+your+words&low=tame+gentle&high=wild+fierce")
    expect(page.locator(".rated").first).to_contain_text("tame–wild")
    page.get_by_role("button", name="Keep this axis").click()
    expect(page.get_by_role("textbox", name="One end")).to_be_empty()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Axis bank (JSON)").click()
    page.keyboard.press("Escape")
    bank = json.loads(saved.value.path().read_bytes())
    assert bank["axes"][0]["pairs"] == [["wild", "tame"], ["fierce", "gentle"]]
    settle(page)
    click_drawn(page, "shark")
    arrive(page, "shark")

    name = "<img src=x onerror=alert(1)>"
    edited = json.dumps(bank | {"axes": [bank["axes"][0] | {"name": name}]}).encode()
    page.get_by_role("button", name="Vectors and bank").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "b.json", "mimeType": "text/json", "buffer": edited}
    )
    expect(page.locator(".axis")).to_have_count(2)
    expect(page.get_by_label("Axis of the spectrum")).to_contain_text(name)


def test_an_upload_takes_the_place_of_the_model(visit):
    page = visit("/semantic_axes")
    arrive(page, "king")
    page.get_by_role("button", name="Bring your own").click()
    file = {"name": "v.txt", "mimeType": "text/plain", "buffer": b"<b>x</b> 1 0 1\n:red[y] 0 1 1\nz 1 1 0\n"}
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Show these vectors").click()
    page.get_by_role("button", name="z", exact=True).click()
    arrive(page, "z")
    expect(page.locator(".near .word")).to_contain_text(["<b>x</b>", ":red[y]"])


def test_a_phone_gets_a_usable_page(visit):
    page = visit("/semantic_axes", viewport=PHONE, has_touch=True)
    arrive(page, "king")
    wait_until(lambda: len(drawn_labels(page)) > 25)
    assert page.locator(".words").evaluate("words => words.scrollWidth") <= PHONE["width"]
