import pytest
from playwright.sync_api import expect
from support.browser import PATIENCE, chromium, open_page, running_app

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="session")
def app():
    with running_app() as process:
        yield process


@pytest.fixture(scope="session")
def browser():
    with chromium() as instance:
        yield instance


@pytest.fixture
def visit(app, browser):
    """`visit("/metrics_grid?k=5")` is a new visitor's page. Script errors and outside requests fail."""
    pages = []

    def go(path="/", *, url=None, reduced_motion="reduce", **options):
        pages.append(open_page(browser, (url or app.url) + path, reduced_motion=reduced_motion, **options))
        return pages[-1]

    yield go
    faults = [fault for page in pages for fault in page.faults]
    tracebacks = sum(page.get_by_test_id("stException").count() for page in pages)
    for page in pages:
        page.context.close()
    assert (faults, tracebacks) == ([], 0)
