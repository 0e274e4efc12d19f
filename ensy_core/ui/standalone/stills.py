"""SVG, PDF and PNG. The scenes' own code draws the SVG in a headless browser, which then prints it."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ensy_core.base.errors import EnsyError

SUFFIXES = (".svg", ".pdf", ".png")
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", "--font-render-hinting=none"]
_REMEDY = "In ENSy's folder, run: pip install '.[figures]' && playwright install chromium"
_SHOW = """async (text) => {
    const picture = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    document.body.style.margin = 0;
    document.body.append(Object.assign(picture, { style: "display: block" }));
    await document.fonts.ready;
    return { width: picture.width.baseVal.value, height: picture.height.baseVal.value };
}"""


def render(page: str, suffix: str, size: tuple[int, int]) -> bytes:
    """`page` is a still standalone page."""
    with ThreadPoolExecutor(1) as thread:  # Playwright cannot share a thread with a notebook's event loop
        return thread.submit(_render, page, suffix, size).result()


def _render(page: str, suffix: str, size: tuple[int, int]) -> bytes:
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError as error:
        raise EnsyError(f"Saving {suffix} needs a headless browser. {_REMEDY}") from error
    installed = next(filter(None, map(shutil.which, _BROWSERS)), None)
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        try:
            browser = playwright.chromium.launch(executable_path=installed, args=_FLAGS)
        except Error as error:
            raise EnsyError(f"Saving {suffix} needs Chromium, which did not start. {_REMEDY}") from error
        (file := Path(folder, "still.html")).write_text(page, "utf-8")
        viewport: Any = dict(zip(("width", "height"), size, strict=True))
        tab = browser.new_page(viewport=viewport, device_scale_factor=2, offline=True)
        tab.goto(file.as_uri())
        picture: str = tab.evaluate("window.drawn")
        return picture.encode() if suffix == ".svg" else _printed(tab, picture, suffix)


def _printed(tab: Any, picture: str, suffix: str) -> bytes:
    tab.goto("about:blank")
    tab.set_viewport_size(box := tab.evaluate(_SHOW, picture))
    return tab.screenshot() if suffix == ".png" else tab.pdf(**{side: f"{box[side]}px" for side in box})
