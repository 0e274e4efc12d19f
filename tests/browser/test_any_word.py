"""Words that a visitor brings, on the pages."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from support.views import address, at_rest, exported, find, flip, seen, write
from support.word_pages import arrive

import ensy_core as ensy

SCRIPTS = ["音乐", "बैंक", "แมว", "שלום", "مدرسة", "학교"]


def positions(page):
    return page.locator(".stage").evaluate("({manifold}) => [...manifold.data.positions]")


def fit_estimates(app, model):
    """Into the app's cache. Beside a browser that draws in software, a first estimate takes minutes."""
    command = [sys.executable, "-m", "ensy_core", "neighbors", model, "ice cream"]
    subprocess.run(command, env=app.environment, check=True, capture_output=True)


def test_a_word_is_added_to_manifold_and_nothing_else_moves(visit, app):
    fit_estimates(app, "bert")
    page = at_rest(visit("/"))
    before, heading = positions(page), page.locator(".ensy-heading").inner_text()
    for word, label in [("dog", "dog"), ("ice cream", "≈ice cream")]:
        find(page, word)
        expect(page.locator(".inspector header h2")).to_have_text(label)
    at_rest(page)
    assert (positions(page)[:-6], page.locator(".ensy-heading").inner_text()) == (before, heading)
    assert address(page)["add"] == "dog|ice cream"
    expect(page.locator(".ensy-left-out")).to_contain_text("≈ice cream (ice cream)")
    assert seen(at_rest(visit(page.url.removeprefix(page.evaluate("location.origin"))))) == seen(page)
    assert "≈ice cream" in exported(page, "Added words (CSV)").read_text("utf-8-sig")
    page.go_back()
    expect(page.locator(".inspector header h2")).to_have_text("dog")
    assert len(positions(page)) == len(before) + 3


def test_a_word_goes_to_another_page_with_its_model(visit):
    page = at_rest(visit("/?add=paris&word=paris"))
    page.get_by_role("button", name="Semantic Axes →").click()
    arrive(page, "paris")
    expect(page.locator(".ensy-heading")).to_contain_text("BERT")
    page.get_by_role("button", name="Features →").click()
    expect(page).to_have_url(re.compile(r"/features\?.*model=bert"))


def test_what_was_estimated_or_respelt_is_said_above_the_picture(visit, app):
    fit_estimates(app, "gpt2")
    page = visit("/semantic_axes?word=paris")
    arrive(page, "Paris")
    expect(page.locator(".ensy-left-out")).to_contain_text("“paris” as “Paris”")
    write(page, "Word", "giraffe")
    arrive(page, "≈giraffe")
    expect(page.locator(".ensy-left-out")).to_contain_text("forced to split")

    page = at_rest(visit("/semantic_axes?view=bias&x=John,Paul,Thaddeus&y=Amy,Ann,Philippa"))
    expect(page.get_by_text("2 of the 22 words")).to_be_visible()
    flip(page, "Vectors and bank", "Estimated words")
    expect(page.locator(".ensy-left-out")).to_contain_text(re.compile("Left out.*Philippa"))


def test_a_link_to_a_feature_of_another_training_says_so(visit):
    page = at_rest(visit("/features"))
    page.locator("button.feature").nth(2).click()
    index, training = address(at_rest(page))["feature"].split("@")
    same, other = (at_rest(visit(f"/features?feature={index}@{name}")) for name in (training, "0" * 8))
    expect(same.locator(".opened h2")).to_contain_text(f"Feature {index}")
    assert [each.locator(".unopened").count() for each in (same, other)] == [0, 1]


@pytest.fixture
def scripts(tmp_path):
    file = tmp_path / "scripts.npz"
    ensy.write_vectors(ensy.make_space(SCRIPTS, ensy.load_space("bert").vectors[:6]), file)
    return ensy.figure(ensy.request("project", model=str(file), engine="pca"))


def test_exports_carry_the_fonts_of_their_scripts(scripts, tmp_path):
    scripts.save(tmp_path / "a.pdf")
    (page,) = PdfReader(tmp_path / "a.pdf").pages
    assert all(word in page.extract_text() for word in ("音乐", "학교"))
    scripts.save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text("utf-8").count('font-family: "ENSy Scripts"') >= len(SCRIPTS)
    assert (tmp_path / "a.svg").stat().st_size < 1e6


def test_the_page_fetches_only_the_fonts_that_it_draws_with(visit):
    loaded = "[...document.fonts].filter((f) => f.status === 'loaded' && /Scripts/.test(f.family)).length"
    page = at_rest(visit("/"))
    assert page.evaluate(loaded) == 0
    find(page, "שלום")
    expect(page.locator(".inspector header h2")).to_contain_text("שלום")
    assert page.evaluate(loaded) == 1
