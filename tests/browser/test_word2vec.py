import json
import re

from playwright.sync_api import expect
from support.browser import choose, on_stage, settle, wait_until
from support.topics import TOPIC_OF, topic_lines
from support.views import at_rest


def listed(page):
    return page.locator(".answer .link").all_inner_texts()


def place_of(page, word):
    return on_stage(page, "stage.labels.placed.find((label) => label.text === argument)", word)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def test_one_epoch_control_drives_every_panel_and_a_link_restores_it(visit):
    page = visit("/word2vec")
    expect(page.locator(".answer .link")).to_have_count(10)
    assert "songs" in listed(page)
    learned = wait_until(lambda: place_of(page, "music"))
    page.get_by_role("slider", name="Epoch").fill("0")
    assert "songs" not in listed(page)
    wait_until(lambda: place_of(page, "music") != learned)
    expect(page.locator(".charts output").first).to_have_text("–")
    press(page, "How it works")
    expect(page.locator(".how")).to_contain_text("478,507 words")
    expect(page.locator(".beliefs tr").first).to_have_text(re.compile("metal.*context.*0.50"))
    press(page, "Similarity")
    expect(page.locator(".bars li")).to_have_count(11)
    expect(page.locator(".verdict")).to_have_text(re.compile(r"0\.0\d+ cosine at epoch 0"))

    page.get_by_role("slider", name="Epoch").fill("9")
    press(page, "Analogy")
    expect(page.locator(".answer .link").first).to_have_text("daughter")
    press(page, "Neighbours")
    word = page.get_by_role("searchbox", name="Word", exact=True)
    word.fill("<b>oxygem")
    word.press("Enter")
    expect(page.locator(".answer")).to_contain_text("“<b>oxygem” is not among")
    page.get_by_role("combobox", name="Find a word").fill("frogs")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("salamanders")
    page.locator(".clusters input").first.click()
    page.wait_for_url(re.compile("hide=0"))

    other = visit("/word2vec?" + page.url.partition("?")[2])
    expect(other.locator(".answer .link")).to_have_text(listed(page))
    expect(other.get_by_role("slider", name="Epoch")).to_have_value("9")
    expect(other.locator(".clusters input").first).not_to_be_checked()
    expect(other.get_by_role("button", name="Clear trails")).to_be_visible()


def test_training_grows_its_curve_and_can_be_cancelled(visit):
    page = visit("/word2vec?epochs=100&dimensions=16&window=20")
    loss = page.locator(".charts polyline").first
    expect(loss).to_have_attribute("points", re.compile(","))
    expect(loss).not_to_have_attribute("points", loss.get_attribute("points"))
    press(page, "Cancel")
    expect(page.get_by_text("Press Train to run this.")).to_be_visible()
    expect(page.get_by_role("slider", name="Epoch")).to_have_attribute("max", "10")


def test_own_text_is_trained_exported_imported_and_seen_by_nobody_else(visit, tmp_path):
    page = visit("/word2vec?corpus=own")
    page.get_by_label("Paste text").fill("Far too short.")
    page.get_by_label("Paste text").blur()
    press(page, "Train")
    expect(page.get_by_text("too small to learn from")).to_be_visible()
    press(page, "Change the text")
    expect(page.get_by_label("Paste text")).to_have_value("Far too short.")
    (text := tmp_path / "topics.txt").write_text("\n".join(topic_lines()))
    page.locator("input[type=file]").set_input_files(text)
    at_rest(page)
    press(page, "Train")
    expect(page.locator(".ensy-heading")).to_contain_text("Your text, 8,003 words: 40 nouns")
    expect(page.locator(".answer .link")).to_have_count(10)
    settle(page)
    assert len({TOPIC_OF[word] for word in listed(page)[:9]}) == 1

    stranger = visit("/word2vec?" + page.url.partition("?")[2])
    expect(stranger.get_by_test_id("stAlert")).to_contain_text("private to another browser")

    page.get_by_role("slider", name="Epoch").fill("4")
    expect(page.get_by_role("button", name="Open epoch 4 in")).to_be_visible()
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Epoch 4 as checkpoint JSON")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    assert json.loads(saved.read_text())["epoch"] == 4
    page.keyboard.press("Escape")

    choose(page, "Corpus", "Checkpoint files")
    expect(page.get_by_text("Choose checkpoint files.")).to_be_visible()
    settle(page)
    page.locator("input[type=file]").set_input_files(saved)
    expect(page.locator(".ensy-heading")).to_contain_text("Imported checkpoints: 40 nouns")
    settle(page)
    press(page, "Open epoch 4 in")
    press(page, "Manifold")
    expect(page.get_by_role("combobox", name="Model")).to_have_value(re.compile("Yours: .*epoch.?4"))
