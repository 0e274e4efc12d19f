"""People who do not wait, and links that were mangled."""

import sys

import pytest
from playwright.sync_api import expect
from support.browser import running_app, settle
from support.views import address, at_rest

SANKEY = "/sankey?model=DistilGPT-2&particles=100&steps=12"


def submit(page, prompt):
    (box := page.get_by_role("textbox", name="Prompt")).fill(prompt)
    box.press("Control+Enter")


def shows_whole(page, prompt):
    expect(page.locator(".tokens")).to_contain_text(prompt.replace(" ", ""))
    expect(page.locator(".ensy-progress")).to_have_count(0)
    expect(page.locator(".ensy-heading")).to_contain_text("100 particles each")
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_the_last_of_several_quick_prompts_is_drawn_beside_anothers_job(visit):
    other = visit("/sankey?model=DistilGPT-2&prompt=Slowly&particles=5000&steps=64")
    expect(other.locator(".ensy-progress")).to_contain_text("Sampling")
    page = visit(SANKEY + "&prompt=First")
    shows_whole(page, "First")
    for pause in (100, 400, 900):
        for prompt in (f"A {pause}", f"B {pause}", f"A {pause}"):
            submit(page, prompt)
            page.wait_for_timeout(pause)
        shows_whole(page, f"A {pause}")


@pytest.mark.parametrize(
    "link",
    [
        "/sankey?seed=inf&particles=inf&steps=nan&rows=-inf&temperature=nan&step=inf",
        "/word2vec?epochs=inf&dimensions=1e999&seed=-inf&window=nan&learning_rate=inf&subsample=nan&epoch=inf",
        f"/?explore=true&seed=inf&n_neighbors=inf&k={'9' * 5000}",
        "/?words=The+commonest&n=inf&engine=PCA",
        "/vector_field?grid=inf&from=nan&to=inf&temperature=inf",
        "/thought_sphere?width=nan&exponent=inf&exaggeration=nan",
    ],
    ids=lambda link: link[:20],
)
def test_a_number_in_a_link_that_is_no_number_opens_the_page(visit, link):
    page = visit(link)
    page.wait_for_selector(".root > *")
    settle(page)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_text_in_a_message_is_copied_as_it_was_written(visit):
    typed = (
        "--first a -- b -> c <- d :smile: :red[x] :material/home: www.x.org me@x.org http://x.org $x$ **b**"
    )
    page = visit("/semantic_axes")
    (box := page.get_by_role("textbox", name="Word").first).fill(typed)
    box.press("Enter")
    alert = page.get_by_test_id("stAlertContentError")
    expect(alert).to_contain_text("is not among")
    assert f"“{typed}”" in alert.text_content()
    expect(alert.get_by_role("link")).to_have_count(0)


NO_ROOM = """import ensy_core.cli, ensy_core.ui.holding as holding
holding._SHARE = holding._SMALL = 0
ensy_core.cli.main()"""


def test_pages_whose_results_went_to_disk_still_export_them(visit, capfd):
    paths = ["/", "/metrics_grid", "/metrics_grid?show=Stability", "/sankey", "/semantic_axes", "/features"]
    with running_app([sys.executable, "-c", NO_ROOM]) as app:
        for path in [*paths, "/word2vec", "/vector_field", "/thought_sphere"]:
            settle(page := visit(path, url=app.url))
            settle(other := visit("/?model=GPT-2&engine=Isomap&draw=Flat+map", url=app.url))
            other.goto("about:blank")
            page.get_by_role("button", name="Export").click()
            with page.expect_download() as saved:
                page.get_by_role("button", name="interactive offline").click()
            assert saved.value.path().stat().st_size > 100_000
            page.goto("about:blank")
    assert "stays in memory" not in capfd.readouterr().err


def test_a_browser_that_hears_late_loses_no_change(visit, app):
    """Every message to the browser takes 0.6 s, so its reruns name addresses that Python has left behind."""
    page = visit("/guide")
    page.add_init_script("""const listen = WebSocket.prototype.addEventListener;
        WebSocket.prototype.addEventListener = function (type, heard, ...rest) {
            window.delayed ||= type === "message";
            listen.call(this, type, (event) => setTimeout(heard, window.lag ?? 0, event), ...rest);
        };""")
    page.goto(f"{app.url}{SANKEY}&prompt=Late")
    shows_whole(page, "Late")
    assert page.evaluate("window.lag = 600, window.delayed")
    for prompt in ("Later", "Late", "Later", "Late"):
        submit(page, prompt)
        page.wait_for_timeout(350)
    (response := page.get_by_role("textbox", name="Response")).fill(" on")
    response.press("Control+Enter")
    expect(page.locator("button.token")).to_contain_text("on")
    assert (address(at_rest(page))["prompt"], address(page)["response"]) == ("Late", " on")
