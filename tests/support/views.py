"""What a visitor sees and does, on any page."""

import csv
import time
from urllib.parse import parse_qsl

from support.browser import settle, wait_until

_CONTROLS = """(place) => [...place.querySelectorAll("input, textarea, select, [aria-pressed], [data-tag]")]
    .filter((c) => !["file", "search"].includes(c.type) && !c.closest("[hidden]"))
    .map((c) => [c.ariaLabel ?? c.textContent, c.ariaPressed, c.checked, c.value])"""
_PICTURE = """(root) => ({
    text: [...root.querySelectorAll(".readout, .tokens, .inspector, .legend, .sheet, .answer")]
        .filter((part) => part.checkVisibility()).map((part) => part.innerText),
    cameras: [...root.querySelectorAll(".stage")].filter((s) => s.offsetWidth).map(({ stage }) => {
        const { x, y, z, yaw, pitch, distance } = stage.rig.pose;
        const pose = [x, y, z, Math.sin(yaw), pitch, distance];
        return [stage.rig.lens, ...pose.map((n) => Math.round(20 * n.toFixed(3)) || 0)];
    }),
    dimmed: root.querySelectorAll(".outdated:not([hidden])").length,
})"""


def address(page):
    return dict(parse_qsl(page.evaluate("location.search.slice(1)"), keep_blank_values=True))


def seen(page):
    """The controls, the sentences and the picture. The trail of words is the visit's, and is left out."""
    return {
        "said": page.locator(".ensy-heading, .ensy-left-out, [data-testid=stAlert]").all_inner_texts(),
        "sidebar": page.get_by_test_id("stSidebar").evaluate(_CONTROLS),
        "scenes": [
            (root.evaluate(_CONTROLS), root.evaluate(_PICTURE)) for root in page.locator(".root").all()
        ],
    }


def at_rest(page):
    """Wait until neither the address nor anything on the page changes any more."""

    def look():
        settle(page)
        return page.url, seen(page)

    def still():
        before = look()
        time.sleep(0.35)
        if before != look():
            return False
        mounting = page.locator("[class*=st-key-scene-]").count()  # whose script may still be on its way
        return before[1]["scenes"] or len(before[1]["said"]) > 1 or (is_exportable(page) and not mounting)

    wait_until(still)
    return page


def is_exportable(page):
    return any(button.is_enabled() for button in page.get_by_role("button", name="Export").all())


def slide(page, label, value):
    page.get_by_role("slider", name=label, exact=True).fill(str(value))


def write(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Control+Enter")


def find(page, word):
    page.get_by_placeholder("Find a word").fill(word)
    page.get_by_placeholder("Find a word").press("Enter")


def flip(page, popover, switch):
    page.get_by_role("button", name=popover).click()
    page.get_by_text(switch, exact=True).click()
    page.keyboard.press("Escape")


def turn_to(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    page.locator(".ensy-heading h1", has_text=title).wait_for()


def exported(page, label):
    """The path of a download from the Export menu."""
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click()
    page.keyboard.press("Escape")
    return download.value.path()


def exported_rows(page, label):
    return list(csv.DictReader(exported(page, label).read_text("utf-8-sig").splitlines(keepends=True)))
