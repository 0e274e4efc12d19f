"""The Guide shows the views that its answers describe."""

import pytest
from playwright.sync_api import expect

from ensy_core.ui.guide.content import LESSONS

# One step of each lesson, with what its view must show. tests/guide checks the figures of them all.
SHOWN = [
    ("projections", 2, "0 of 10"),
    ("temperature", 2, "66.4%"),
    ("decoding", 2, "46.1%"),
    ("layers", 2, "87%"),
    ("steering", 2, "6.7%"),
    ("bias", 4, "0.42"),
    ("training", 1, "gathered"),
]


@pytest.mark.parametrize(("lesson", "number", "figure"), SHOWN)
def test_a_step_shows_the_view_that_answers_it(visit, lesson, number, figure):
    page = visit(f"/guide?chapter={lesson}&step={number}")
    expect(page.locator(".ensy-heading h1")).to_have_text(LESSONS[lesson].title)
    answer = page.locator(".st-key-ensy-steps details")
    expect(answer.get_by_text(figure)).to_be_hidden()
    answer.locator("summary").press("Enter")
    expect(answer.get_by_text(figure)).to_be_visible()

    assert page.get_by_role("link", name="Open it").get_attribute("href").startswith("./")
    beside = page.frame_locator("iframe")
    expect(beside.get_by_test_id("stMain").get_by_text(figure).first).to_be_visible()
    expect(beside.get_by_test_id("stSidebar")).to_be_hidden()


def test_next_leads_through_the_reference(visit):
    page = visit("/guide?chapter=training")
    for title, content in (("Glossary", "dt"), ("Formulas", ".katex"), ("Limits", "dt")):
        page.get_by_role("button", name=f"Next: {title}").click()
        expect(page.locator(".ensy-heading h1")).to_have_text(title)
        expect(page.locator(content).first).to_be_visible()
        expect(page.locator(".katex-error")).to_have_count(0)
