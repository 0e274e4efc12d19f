"""Drive the Semantic Axes and Features pages."""

from playwright.sync_api import expect

from support.browser import settle, wait_until


def shown_word(page):
    return page.locator('.trail [aria-current="true"]')


def arrive(page, word):
    expect(shown_word(page)).to_have_text(word)
    settle(page)


def write(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Control+Enter")


def drawn_labels(page, plot=0):
    return page.locator(".words .plot").nth(plot).evaluate("({plot}) => plot.labels.placed")


def click_drawn(page, word, plot=0):
    box = wait_until(lambda: next((box for box in drawn_labels(page, plot) if box["text"] == word), None))
    middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    page.locator(".words .plot").nth(plot).click(position=middle)
