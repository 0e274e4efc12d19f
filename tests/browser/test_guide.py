"""The Guide's links open the views that its answers describe."""

import pytest
from playwright.sync_api import expect

from ensy_core.ui.guide.content import LESSONS

# One step of each lesson, with what its view must show. tests/guide checks the figures of them all.
SHOWN = [
    ("projections", 2, "0 of 10"),
    ("temperature", 2, "66.4%"),
    ("decoding", 2, "46.1%"),
    ("layers", 2, "152"),
    ("bias", 4, "0.42"),
    ("training", 1, "gathered"),
]


@pytest.mark.parametrize(("lesson", "number", "figure"), SHOWN)
def test_a_step_opens_the_view_that_answers_it(visit, lesson, number, figure):
    page = visit(f"/guide?chapter={lesson}")
    expect(page.locator(".ensy-heading h1")).to_have_text(LESSONS[lesson].title)
    answer = page.locator("details").nth(number - 1)
    expect(answer.get_by_text(figure)).to_be_hidden()
    answer.locator("summary").press("Enter")
    expect(answer.get_by_text(figure)).to_be_visible()

    link = page.get_by_role("link", name=f"View {number}")
    assert link.get_attribute("href").startswith("./")
    with page.context.expect_page() as tab:
        link.press("Enter")
    expect(tab.value.get_by_test_id("stMain").get_by_text(figure).first).to_be_visible()


def test_next_leads_through_the_reference(visit):
    page = visit("/guide?chapter=training")
    for title, content in (("Glossary", "dt"), ("Formulas", ".katex"), ("Limits", "dt")):
        page.get_by_role("button", name=f"Next: {title}").click()
        expect(page.locator(".ensy-heading h1")).to_have_text(title)
        expect(page.locator(content).first).to_be_visible()
        expect(page.locator(".katex-error")).to_have_count(0)
