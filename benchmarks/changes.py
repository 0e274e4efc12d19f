"""How long each page takes to answer a change whose result is stored."""

import statistics
from collections.abc import Iterator
from typing import Any

from support.browser import chromium, open_page, running_app, settle

from benchmarks._harness import Row

_PROMPTS = ("Prompt", ("The lighthouse keeper wrote", "Before the storm, the harbour"))
_WORDS = ("Word", ("lantern", "glacier"))
CHANGES = {  # by page: a box and two texts to type, or two labels to click
    "manifold": (None, ("t-SNE", "PCA")),
    "metrics_grid": (None, ("PCA-NC (ablation)",) * 2),
    "vector_field": _PROMPTS,
    "sankey": _PROMPTS,
    "thought_sphere": _PROMPTS,
    "semantic_axes": _WORDS,
    "features": _WORDS,
    "word2vec": (None, ("PCA", "t-SNE")),
    "guide": (None, ("What temperature does", "Bias in word vectors")),
}

# From the key or click until the page's run has ended and the frame that shows it has been drawn.
# A run of the Guide can be too short to show as one; its new title then tells.
_WATCH = """(app) => {
  window.answered = new Promise((done) => {
    let began;
    for (const type of ["keydown", "pointerup"])
      addEventListener(type, () => { began = performance.now() }, { capture: true, once: true });
    const title = () => app.querySelector("h1")?.textContent, before = title();
    const watch = new MutationObserver((changes) => {
      const ran = changes.some(({ type }) => type === "attributes") || title() !== before;
      if (!ran || app.dataset.testScriptState !== "notRunning") return;
      watch.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
    });
    watch.observe(app, { attributeFilter: ["data-test-script-state"], childList: true, subtree: true });
  });
}"""


def run() -> Iterator[Row]:
    with running_app() as app, chromium() as browser:
        yield from _rows(browser, app.url)


def _rows(browser: Any, url: str) -> Iterator[Row]:
    for path, (box, values) in CHANGES.items():
        page, times = (
            open_page(browser, f"{url}/{path}".removesuffix("manifold"), reduced_motion="reduce"),
            [],
        )
        page.wait_for_selector(".root > *, .ensy-step")
        for value in values * 5:
            settle(page)
            page.wait_for_timeout(700)  # the last frame is out of the software renderer
            times.append(_change(page, box, value))
        stored = times[2:]
        note = f"slowest of {len(stored)}: {max(stored):.0f} ms"
        yield Row(f"A cached change on {path}", statistics.median(stored), "ms", target="300 ms", note=note)
        page.context.close()


def _change(page: Any, box: str | None, value: str) -> float:
    sidebar = page.get_by_test_id("stSidebar")
    control = (
        sidebar.get_by_role("textbox", name=box).first if box else sidebar.get_by_text(value, exact=True)
    )
    if box:
        control.fill(value)
    page.get_by_test_id("stApp").evaluate(_WATCH)
    control.press("Control+Enter" if box == "Prompt" else "Enter") if box else control.click()
    return page.evaluate("answered")
