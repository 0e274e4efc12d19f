import re

from playwright.sync_api import expect
from support.browser import running_app
from support.fake_neuronpedia import FakeNeuronpedia
from support.word_pages import arrive, shown_word, write


def test_the_opening_example_and_the_shared_word(visit):
    page = visit("/features")
    arrive(page, "king")
    expect(page.locator(".figures")).to_contain_text("in held-out sentences")
    second = page.locator("button.feature").nth(1)
    second.click()
    expect(page.locator(".opened .word").first).to_contain_text(second.get_attribute("title").split(",")[0])
    expect(page).to_have_url(re.compile(r"feature=\d+"))

    page.get_by_role("button", name="Semantic Axes →").click()
    page.locator(".near").get_by_text("queen", exact=True).click()
    arrive(page, "queen")
    page.get_by_role("link", name="Manifold").click()
    expect(page.locator(".stage")).to_be_visible()
    page.get_by_role("link", name="Semantic Axes").click()
    expect(shown_word(page)).to_have_text("queen")


def test_neuronpedia_hears_nothing_until_it_is_asked(visit):
    with FakeNeuronpedia() as site, running_app(ENSY_NEURONPEDIA_URL=site.url) as app:
        page = visit("/features?word=zebra&sae=Gemma+2+2B%2C+run+by+Neuronpedia", url=app.url)
        expect(page.get_by_test_id("stAlert")).to_contain_text("keeps the text")
        assert site.asked == []
        page.get_by_test_id("stSidebar").get_by_text("Send my words").click()
        arrive(page, "zebra")
        expect(page.get_by_role("link", name="Neuronpedia ↗")).to_have_attribute("href", re.compile(site.url))

        page.locator(".generic summary").click()
        page.locator(".generic .feature").click()
        page.locator(".opened .word", has_text="large").click()
        arrive(page, "large")
        write(page, "Compare with", "lion")
        expect(page.locator(".ensy-heading")).to_contain_text("“large” and “lion” share 2 features")
