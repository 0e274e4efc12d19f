import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import choose, on_stage, settle, wait_until
from support.files import LOOK_ALIKES, MARKUP, assert_same, glove, npy, read, zipped

import ensy_core as ensy
from ensy_core.files import vector_bytes
from ensy_core.files.kept import keep

LABELS = [*MARKUP, *LOOK_ALIKES, "</script><b>", *(f"w{row}" for row in range(20))]
VECTORS = np.random.default_rng(0).normal(size=(30, 6))
SPACE = ensy.make_space(LABELS, VECTORS, columns={"kind": MARKUP[:2] * 15, "third": list("xyz") * 10})


@pytest.fixture
def dialog(visit):
    page = visit("/?engine=PCA")
    page.wait_for_selector(".inspector h2")
    settle(page)
    return reopen(page)


def reopen(page, tab="Vectors"):
    page.get_by_role("button", name="Bring your own").click()
    page.get_by_role("tab", name=tab).click()
    return page.get_by_role("dialog")


def drop(dialog, files):
    payloads = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    dialog.get_by_role("tabpanel").locator("input[type=file]").set_input_files(payloads)


def show(dialog, button, heading):
    dialog.get_by_role("button", name=button).click()
    expect(dialog.page.locator(".ensy-heading")).to_contain_text(heading)
    expect(dialog).to_have_count(0)
    settle(dialog.page)
    return dialog.page


def find(page, label):
    page.get_by_placeholder("Find a word").fill(label)
    page.get_by_placeholder("Find a word").press("Enter")
    expect(page.locator(".inspector h2")).to_have_text(label)


def shown(page, field):
    return page.locator(".stage").evaluate(f"({{manifold}}) => manifold.data.{field}")


def download(page, label):
    with page.expect_download() as event:
        page.get_by_role("button", name=label).click()
    return event.value.path().read_bytes()


def test_an_upload_is_reported_shown_as_typed_kept_private_and_taken_away(dialog, visit, tmp_path):
    data = vector_bytes(SPACE, ".csv") + b'"$zero$","","",0,0,0,0,0,0\r\n'
    drop(dialog, {"**mine**.csv": data})
    for text in ("**mine**.csv: 30 rows of 6 dimensions, read as CSV.", "not finite: “$zero$”", *MARKUP[:3]):
        wait_until(lambda text=text: text in dialog.inner_text().replace("\u2060", ""))
    page = show(dialog, "Show these vectors", "**mine**.csv: 30 points")
    expect(page.locator(".legend .key")).to_have_text(MARKUP[:2])
    for label in LABELS[:10]:
        find(page, label)

    for query in (page.url.partition("?")[2], f"model={keep(read(data, '**mine**.csv'))}"):
        expect(visit(f"/?{query}").get_by_test_id("stAlert")).to_contain_text("private to another browser")

    page.get_by_role("button", name="Export").click()
    points = list(csv.reader(io.StringIO(download(page, "Points and local").decode())))
    assert [row[0] for row in points[1:5]] == [*MARKUP[:3], "'=1+1"]
    bundle = read(download(page, "Projector bundle"), "bundle.zip")
    assert_same(bundle, SPACE)
    np.testing.assert_allclose(bundle.layouts["PCA"], ensy.project(SPACE, "pca").coords, atol=1e-6)

    wait_until(lambda: "script" in page.url)
    settle(page)
    (file := tmp_path / "view.html").write_bytes(download(page, "interactive offline"))
    offline = visit("", url=file.as_uri(), offline=True)
    expect(offline.locator(".inspector h2")).to_have_text("</script><b>")
    expect(offline.locator("header p")).to_contain_text("**mine**.csv: 30 points")
    find(offline, MARKUP[0])
    before = on_stage(offline, "stage.rig.pose.yaw")
    offline.mouse.move(300, 200)
    offline.mouse.down()
    offline.mouse.move(400, 200, steps=3)
    wait_until(lambda: on_stage(offline, "stage.rig.pose.yaw") != before)
    assert offline.locator("img").count() == page.locator("img[src=x]").count() == 0


def test_a_filter_changes_no_cosine_and_search_finds_what_it_hides(visit):
    def opened(query):
        page = visit(f"/?engine=PCA{query}")
        page.wait_for_selector(".inspector h2")
        return page

    whole, filtered = opened(""), opened("&octant=positive")
    expect(filtered.locator(".legend")).to_contain_text("of 438 shown")
    hidden = filtered.locator(".stage").evaluate("({manifold: m}) => m.data.labels[m.cloud.sizes.indexOf(0)]")
    for page in (whole, filtered):
        find(page, hidden)
    assert filtered.locator(".inspector").inner_text() == whole.locator(".inspector").inner_text()


def test_one_of_several_tables_then_a_layout_made_elsewhere(dialog):
    drop(
        dialog, {"two.zip": zipped({"a.txt": glove("abc", np.eye(3)), "b.npz": vector_bytes(SPACE, ".npz")})}
    )
    dialog.get_by_text("b.npz", exact=True).click()
    page = show(dialog, "Show these vectors", "30 points")
    choose(page, "Colour and classes", "third")
    expect(page.locator(".legend .key")).to_have_text(list("xyz"))
    settle(page)

    drop(dialog := reopen(page, "Layout"), {"flat.npy": npy(VECTORS[:, :2])})
    expect(dialog).to_contain_text("by row order")
    show(dialog, "Score this layout", "Layout “flat.npy” was made elsewhere")
    expected = ensy.coranking(VECTORS, VECTORS[:, :2], [10]).trustworthiness[10]
    assert shown(page, "curves.trustworthiness[9]") == pytest.approx(expected)


def test_a_refusal_leaves_the_dialog_usable_and_pasted_words_follow_the_model(dialog):
    drop(dialog, {"vectors.tsv": b"1\t0\n0\t1\n1\t1\n", "metadata.tsv": b"a\nb\n"})
    expect(dialog).to_contain_text("There are 3 vectors but 2 labels")
    dialog.get_by_role("tab", name="Words").click()
    dialog.get_by_label("Paste words").fill("cat, pet\ndog, pet\n🦎, place\nred, colour\nblue, colour")
    dialog.get_by_label("Paste words").press("Control+Enter")
    page = show(dialog, "Show these words", "BERT: 4 points")
    expect(page.locator(".ensy-left-out")).to_contain_text("“🦎”")
    choose(page, "Model", "MiniLM")
    expect(page.locator(".ensy-heading")).to_contain_text("MiniLM: 4 points")
    expect(page.locator(".legend .key")).to_have_text(["pet", "colour"])
