"""axe-core and the console on every page, in light and dark; the keyboard; a phone."""

import pytest
from playwright.sync_api import expect
from support.browser import PHONE, ROOT, settle

from ensy_core.ui.palette import PALETTES

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
# The header and the sidebar are Streamlit's to draw.
VIOLATIONS = """axe.run("[data-testid=stMain]", { resultTypes: ["violations"] }).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`)))"""
PATHS = [
    f"/{file.stem}".replace("/manifold", "/manifold?word=money") for file in sorted(ROOT.glob("pages/*.py"))
]


def is_ours(message):
    """Only software WebGL may warn, of its speed."""
    return message.type in ("error", "warning") and "GL Driver" not in message.text


def opened(visit, path, **options):
    page = visit(path, **options)
    page.wait_for_selector(".root > *, .ensy-step")
    settle(page)
    return page


@pytest.mark.parametrize("path", PATHS)
def test_a_page_passes_axe_with_a_clean_console(visit, path):
    page = opened(visit, path)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    assert page.evaluate(VIOLATIONS) == []

    page.emulate_media(color_scheme="dark")
    ink = "rgb({}, {}, {})".format(*bytes.fromhex(PALETTES["dark"]["ink"][1:]))
    expect(page.locator(".root, .ensy-step").last).to_have_css("color", ink)
    assert page.evaluate(VIOLATIONS) == []
    assert [message.text for message in page.console_messages() if is_ours(message)] == []


def test_the_keyboard_keeps_its_place_and_picks_in_a_picture(visit):
    page = opened(visit, "/sankey")
    page.locator("button.token").first.focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("button.said")).to_have_count(2)

    page.locator(".stage > canvas").first.focus()
    chosen = page.locator(".readout").get_by_role("heading", name="at position")
    for key in ["ArrowUp"] * 10 + ["ArrowLeft"] * 8:  # down to the tall "other" bars, then across them
        if not chosen.count():
            page.keyboard.press(key)
            settle(page)
            page.keyboard.press("Enter")
    assert chosen.count() == 1


def test_a_phone_finds_the_other_pages(visit):
    page = opened(visit, "/guide", viewport=PHONE, has_touch=True)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_role("link", name="Sankey").tap()
    expect(page.locator(".ensy-heading h1")).to_have_text("Sankey")


def test_a_control_does_not_set_its_namesake_on_another_page(visit):
    def go(title, heading):
        page.get_by_role("link", name=title).click()
        expect(page.locator(".ensy-heading")).to_contain_text(heading)
        settle(page)

    page = opened(visit, "/word2vec?words=All")
    go("Manifold", "BERT: 438 points")
    go("Word2Vec", "5,000 words of")
    page = opened(visit, "/sankey?seed=3&particles=10&steps=2")
    go("Word2Vec", "5,000 nouns")
    assert "seed" not in page.url
    go("Sankey", "10 particles")
    assert "seed=3" in page.url
