"""A million rows of 384 dimensions with texts, beside a tenth of them: the layout, and then the page.

Embedding so many would take most of an hour, so each row is a blend of two embedded sentences.
"""

import os
import resource
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from typing import Any
from urllib.parse import urlencode

import numpy as np

import ensy_core as ensy
from benchmarks._harness import Row, timed
from benchmarks._texts import sentences
from ensy_core.base import shelf
from ensy_core.files.kept import keep
from ensy_core.ui.own.openings import opening_of, vectors_item

# From an act until the inspector shows rows that answer it.
_ANSWERED = """(root) => new Promise((done) => {
  const check = () => root.querySelector(".rows:not(.topics) li")
    ? done((performance.now() - acted) / 1000) : setTimeout(check, 5);
  check();
})"""


def run() -> Iterator[Row]:
    times = []
    for rows in (3_000, 100_000, 1_000_000):  # the first only compiles
        name, query = alone(stored, rows)
        seconds, peak, kept = alone(laid_out, name)
        times.append(seconds)
        if rows > 3_000:
            note = f"peak {peak:.0f} MB; Q_NX(10) {kept:.3f}"
            yield Row(
                f"{rows:,} rows: laid out, named and scored", seconds, target="600 s, 4,000 MB", note=note
            )
    yield Row("Ten times the rows", times[2] / times[1], "times as long", target="13")
    yield from page(query)


def alone(work: Any, argument: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, argument).result()


def stored(rows: int) -> tuple[str, str]:
    seeds, random = ensy.embed(sentences(3000)), np.random.default_rng(0)
    first, second = random.integers(len(seeds), size=(2, rows))
    vectors = seeds.vectors[first]
    for part in np.array_split(np.arange(rows), 100):
        noise = random.standard_normal((len(part), 384), np.float32) / 60
        vectors[part] += 0.6 * random.random((len(part), 1), np.float32) * seeds.vectors[second[part]] + noise
    texts = [f"{seeds.labels[seed]} ({row})" for row, seed in enumerate(first.tolist())]
    space = ensy.make_space(texts, vectors, seeds.origin, columns={"batch": first % 7}, in_place=True)
    item = shelf.add("", replace(vectors_item(space, name := keep(space), None), shared=True))
    return name, urlencode(opening_of(item))


def laid_out(name: str) -> tuple[float, float, float]:
    seconds, projection = timed(lambda: ensy.run(ensy.request("project", model=name, flat=True)))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3, projection.quality.q_nx[10]


def page(query: str) -> Iterator[Row]:
    """WebGL draws one point, as drawing a million in software would take the cores for seconds."""
    from support.browser import chromium, on_stage, open_page, running_app, settle

    folders = {name: os.environ[name] for name in ("ENSY_CACHE_DIR", "ENSY_STORE_DIR")}
    with running_app(**folders) as app, chromium() as browser:
        start, tab = time.perf_counter(), open_page(browser, f"{app.url}/?{query}", reduced_motion="reduce")
        tab.wait_for_selector(".rows.topics")
        yield Row("The page opens", time.perf_counter() - start)
        on_stage(tab, "stage.scene.children.find((each) => each.isPoints).geometry.setDrawRange(0, 1)")
        tab.evaluate("addEventListener('pointerup', () => { window.acted = performance.now() }, true)")

        def search(choice: str, turn: int) -> None:
            tab.get_by_role("combobox", name="Search the texts").fill(
                ["war", "state", "child", "river", "Sun"][turn]
            )
            tab.get_by_role("option", name=choice).click()

        def box(turn: int) -> None:
            tab.get_by_text("Select", exact=True).click()
            tab.get_by_role("button", name="Box", exact=True).click()
            tab.mouse.move(500, 300 + 20 * turn)
            tab.mouse.down()
            tab.mouse.move(700, 480)
            tab.mouse.up()

        for title, act in (
            ("Search by meaning", lambda turn: search("By meaning", turn)),
            ("Search for text", lambda turn: search("All that hold", turn)),
            ("A box", box),
        ):
            times = []
            for turn in range(5):
                settle(tab)
                act(turn)
                times.append(tab.locator(".inspector").evaluate(_ANSWERED))
                tab.get_by_role("button", name="Clear", exact=True).click()
            yield Row(
                title, statistics.median(times[1:]), target="0.5 s", note=f"the first took {times[0]:.1f} s"
            )
