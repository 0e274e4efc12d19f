"""What a visitor brought outlasts a reload, stays private until shared, and can be deleted."""

import numpy as np
from playwright.sync_api import expect
from support.browser import choose, running_app, wait_until
from support.files import glove
from support.topics import topic_lines
from support.views import address, at_rest, exported, seen
from support.word_pages import arrive

LABELS = ["bank", "river", "bank", *(f"w{row}" for row in range(17))]
VECTORS = glove(LABELS, np.random.default_rng(1).normal(size=(20, 5))).encode()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def upload(page):
    press(at_rest(page), "Bring your own")
    file = {"name": "mine.txt", "mimeType": "", "buffer": VECTORS}
    page.get_by_role("tabpanel").locator("input[type=file]").set_input_files(file)
    press(page, "Show these vectors")
    expect(page.locator(".ensy-heading")).to_contain_text("mine.txt: 20 points")
    return at_rest(page)


def test_an_upload_outlasts_a_reload_and_is_shared_withdrawn_and_deleted(visit, app, tmp_path):
    page = upload(visit("/?engine=pca"))
    page.locator(".stage").evaluate("({manifold}) => manifold.select(2)")
    before, path = seen(at_rest(page)), page.url.removeprefix(app.url)
    page.reload()
    assert seen(at_rest(page)) == before
    assert page.locator(".stage").evaluate("({manifold}) => manifold.look.point") == 2
    (file := tmp_path / "view.html").write_bytes(exported(page, "interactive offline").read_bytes())
    offline = visit("", url=file.as_uri())
    wait_until(lambda: offline.locator(".stage").evaluate("({manifold}) => manifold.look.point") == 2)
    (tab := page.context.new_page()).goto(page.url)
    assert seen(at_rest(tab)) == before
    tab.close()

    pupil = visit(path)
    expect(pupil.get_by_test_id("stAlert")).to_contain_text("private to another browser")
    press(page, "Yours")
    press(page, "Share")
    link = page.get_by_test_id("stCode").inner_text().strip()
    assert link.startswith(f"{app.url}/?")
    pupil.goto(link)
    assert seen(at_rest(pupil))["scenes"] == before["scenes"]
    assert pupil.get_by_role("button", name="Yours").count() == 0
    press(page, "Withdraw")
    expect(page.get_by_test_id("stCode")).to_have_count(0)
    pupil.reload()
    expect(pupil.get_by_test_id("stAlert")).to_contain_text("private to another browser")

    press(page, "Delete")
    press(page, "Delete for good")
    expect(page.get_by_test_id("stAlert")).to_contain_text("no longer kept")


def test_it_is_listed_after_a_restart_and_deleting_it_empties_the_store(visit, tmp_path):
    with running_app(ENSY_STORE_DIR=str(tmp_path)) as first:
        page = upload(visit("/?engine=pca", url=first.url))
        secret = page.evaluate("localStorage['ensy.browser']")
        page.goto("about:blank")
    with running_app(ENSY_STORE_DIR=str(tmp_path)) as second:
        remembered = {"origin": second.url, "localStorage": [{"name": "ensy.browser", "value": secret}]}
        page = visit("/guide", url=second.url, storage_state={"origins": [remembered]})
        press(page, "Yours")
        press(page, "Open")
        expect(page.locator(".ensy-heading")).to_contain_text("mine.txt: 20 points")
        if not at_rest(page).get_by_role("button", name="Delete").count():
            press(page, "Yours")
        press(page, "Delete")
        press(page, "Delete for good")
        wait_until(lambda: not [file for file in tmp_path.rglob("*") if file.is_file()])
        page.goto("about:blank")


def test_a_pasted_list_travels_in_the_address_and_its_box_reopens(visit, app):
    text, page = "cat, pet\ndog, pet\nred, colour\nblue, colour\nbus, car", at_rest(visit("/?engine=pca"))
    press(page, "Bring your own")
    page.get_by_role("tab", name="Words").click()
    page.get_by_label("Paste words").fill(text)
    page.get_by_label("Paste words").press("Control+Enter")
    press(page, "Show these words")
    wait_until(lambda: address(page).get("list") == text)
    other = visit(page.url.removeprefix(app.url))
    expect(other.locator(".ensy-heading")).to_contain_text("BERT: 5 points")
    press(at_rest(other), "Bring your own")
    other.get_by_role("tab", name="Words").click()
    expect(other.get_by_label("Paste words")).to_have_value(text)


def test_a_run_on_ones_own_text_is_there_after_back_and_opens_afresh_elsewhere(visit):
    page = at_rest(visit("/semantic_axes?view=analogy&word=violin"))
    page.get_by_role("link", name="Word2Vec").click()
    choose(page, "Corpus", "Your text")
    file = {"name": "topics.txt", "mimeType": "", "buffer": "\n".join(topic_lines()).encode()}
    page.locator("input[type=file]").set_input_files(file)
    press(at_rest(page), "Train")
    expect(page.get_by_role("button", name="Open epoch 10 in")).to_be_visible()
    before = seen(at_rest(page))
    word = page.get_by_role("searchbox", name="Word", exact=True).input_value()

    press(page, "Open epoch 10 in")
    page.get_by_role("button", name="Semantic Axes").click()
    arrive(page, word)
    assert set(address(page)) == {"model", "word"}
    page.evaluate("history.back()")
    expect(page.locator(".ensy-heading h1")).to_have_text("Word2Vec")
    assert seen(at_rest(page)) == before
    page.reload()
    assert seen(at_rest(page)) == before
