"""Regenerates the README's picture: `python docs/screenshot.py`."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import chromium, open_page, running_app, settle

with running_app() as app, chromium() as browser:
    page = open_page(browser, f"{app.url}/?engine=t-SNE&word=money&show=xz.labels.fog.map", dark=True)
    page.wait_for_selector(".inspector table")
    settle(page)
    page.screenshot(path=Path(__file__).with_name("manifold.png"))
