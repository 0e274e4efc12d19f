"""Manifold and Metrics Grid through the page, the CLI and HTTP. WebGL runs in software here."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from support.browser import (
    chromium,
    on_stage,
    open_page,
    running_app,
    running_sidecar,
    settle,
)

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed

# From the click to the moment that the scene has the new layout and starts to morph.
CHANGE = """({ manifold }, label) => new Promise((done) => {
  const began = performance.now(), show = manifold.show;
  const { caption } = manifold.data;
  manifold.show = (...given) => {
    if (given[0].caption === caption) return;
    (manifold.show = show).apply(manifold, given);
    done(performance.now() - began);
  };
  [...document.querySelectorAll("label, [role=option]")].find((each) => each.textContent === label).click();
})"""
FRAMES = """(element) => Array.from({ length: 30 }, () => {
  const { stage, manifold } = element, began = performance.now();
  manifold.cloud.object.geometry.setDrawRange(0, 1); // software WebGL would take the script's core
  stage.rig.orbit(0.02, 0);
  stage.draw(0.016);
  manifold.screen.pick(400, 300, 14);
  const spent = performance.now() - began;
  stage.renderer.getContext().readPixels(0, 0, 1, 1, 6408, 5121, new Uint8Array(4)); // let the drawing finish
  return spent;
})"""


def run() -> Iterator[Row]:
    with chromium() as browser:
        # A visitor's browser is already running: its graphics process and font cache are not ENSy's time.
        blank = open_page(browser, "data:text/html,<canvas></canvas><p>Warm</p>")
        blank.locator("canvas").evaluate("(canvas) => canvas.getContext('webgl2').finish()")
        blank.screenshot()
        blank.context.close()
        yield from _first_views(browser)
        yield from _whole_vocabulary(browser)
        yield from _many_points(browser)
    yield from _without_a_page()


def _first_views(browser: Any) -> Iterator[Row]:
    for name, path, mark in (
        ("Metrics Grid", "/metrics_grid", ".values"),
        ("Manifold", "/", ".inspector h2"),
    ):
        with tempfile.TemporaryDirectory() as home, running_app(HF_HUB_OFFLINE="1", HF_HOME=home) as app:
            began = time.perf_counter()
            page = open_page(browser, app.url + path)
            page.wait_for_selector(mark)
            yield Row(
                f"{name}: first request, no cache or network", time.perf_counter() - began, target="3 s"
            )
            if name == "Manifold":
                yield from _changes(page)
            page.context.close()


def _changes(page: Any) -> Iterator[Row]:
    for what, labels in {"engine": ["t-SNE", "PCA", "Isomap"], "model": ["GPT-2", "SmolLM2", "BERT"]}.items():
        times = []
        for label in labels:
            settle(page)
            if what == "model":
                page.get_by_role("combobox", name="Model").click()
                page.get_by_role("option", name=label, exact=True).wait_for()
            times.append(page.locator(".stage").evaluate(CHANGE, label))
        yield Row(f"Cached change of {what}", max(times), "ms", target="300 ms", note="slowest of three")


def _whole_vocabulary(browser: Any) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home, running_app(HF_HOME=home) as app:
        page = open_page(browser, app.url, reduced_motion="reduce")
        page.wait_for_selector(".inspector h2")
        settle(page)
        page.wait_for_timeout(
            5000
        )  # a look at the opening page, during which the sidecar loads its libraries
        page.get_by_role("combobox", name="Words").click()
        with PeakMemory(app.pid) as peak:
            page.get_by_role("option", name="Every token").wait_for()
            began = time.perf_counter()
            page.locator(".stage").evaluate(CHANGE, "Every token")
            on_stage(page, "new Promise(requestAnimationFrame)")
            assert page.get_by_text("100 of 30,522 at K").count()
            yield Row("All of BERT: PCA on screen", time.perf_counter() - began, target="3 s")
            page.get_by_text("Whole layout at K").wait_for(timeout=300_000)
            seconds = time.perf_counter() - began
        note = f"download included; app and sidecar peak at {peak.total:.0f} MB"
        yield Row("All of BERT: scored UMAP", seconds, target="60 s, 1 GB", note=note)
        page.context.close()


def _many_points(browser: Any) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    tokens = ensy.load_space("gpt2", "all").labels
    labels = [f"{tokens[row % len(tokens)]}{row // len(tokens) or ''}" for row in range(150_000)]
    vectors = rng.normal(size=(60, 24))[rng.integers(0, 60, 150_000)] + rng.normal(size=(150_000, 24))
    with tempfile.TemporaryDirectory() as folder, running_app() as app:
        ensy.write_vectors(ensy.make_space(labels, vectors), file := Path(folder, "many.npz"))
        sizes = [0]
        page = open_page(browser, "about:blank", reduced_motion="reduce")
        page.on("websocket", lambda socket: socket.on("framereceived", lambda data: sizes.append(len(data))))
        page.on("response", lambda reply: "/media/" in reply.url and sizes.append(len(reply.body())))
        page.goto(f"{app.url}/?engine=PCA")
        page.get_by_role("button", name="Bring your own").click()
        page.locator("input[type=file]").first.set_input_files(file)
        page.get_by_role("dialog").locator("button[kind=primary]").first.click()
        page.get_by_text("4,000 of 150,000 at K").wait_for(timeout=200_000)
        settle(page)
        yield Row("150,000 points: first payload", max(sizes) / 1e6, "MB", target="5 MB")
        on_stage(page, "stage.rig.zoom(0.3)")  # close enough for word labels, the most work
        frames = page.locator(".stage").evaluate(FRAMES)
        yield Row(
            "150,000 points: script a frame, with picking", statistics.median(frames), "ms", target="8 ms"
        )
        page.context.close()


def _without_a_page() -> Iterator[Row]:
    def command(*arguments: str) -> float:
        return timed(
            lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True), 3
        )[0]

    yield Row("import ensy_core", command("-c", "import ensy_core"), target="0.3 s")
    yield Row("ensy --help", command("-m", "ensy_core", "--help"), target="0.3 s")
    yield Row("CLI: a cached projection", command("-m", "ensy_core", "project", "gpt2", "umap"))
    with running_sidecar() as sidecar, httpx.Client(base_url=sidecar.url, trust_env=False) as http:
        yield Row("HTTP: a cached projection", timed(lambda: http.get("/api/projection/gpt2/umap"), 5)[0])
