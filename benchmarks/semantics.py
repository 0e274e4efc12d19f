"""Neighbours against gensim, WEAT against SciPy, the built-in autoencoder, and a click on the page."""

import gc
import statistics
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import get_context

import httpx
import numpy as np
from support.browser import chromium, open_page, running_app, running_sidecar, settle

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed

ROWS, WIDTH = 400_000, 300

# From the click until the frame after the page shows the new word.
CLICK = """(list, place) => new Promise((done) => {
  const trail = list.getRootNode().querySelector(".trail");
  const word = list.querySelectorAll(".word")[place], began = performance.now();
  const watch = new MutationObserver(() => {
    if (trail.querySelector('[aria-current="true"]').value !== word.value) return;
    watch.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  });
  watch.observe(trail, { childList: true });
  word.click();
})"""


def run() -> Iterator[Row]:
    for part in (search, spaces, association, autoencoder, clicks):
        yield from part()


def search() -> Iterator[Row]:
    found = {}
    for kind in ("compact", "float32", "gensim"):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            found[kind] = fresh.submit(_searched, kind).result()
    (time, memory, words), (peer_time, peer_memory, peer_words) = found["compact"], found["gensim"]
    same = np.mean(
        [len(set(ours) & set(theirs)) / 10 for ours, theirs in zip(words, peer_words, strict=True)]
    )
    size = f"{ROWS:,} x {WIDTH}"
    yield Row(
        f"Ten neighbours, {size}", time, "ms", peer_time, "gensim", "as fast", f"{same:.1%} the same words"
    )
    yield Row("The same in float32, as read_vectors gives it", found["float32"][0], "ms", peer_time, "gensim")
    yield Row("Memory held: vectors, labels and index", memory, "MB", peer_memory, "gensim", "half")


def _searched(kind: str) -> tuple[float, float, list[list[str]]]:
    """Milliseconds a query, the megabytes that the table holds once libraries are loaded, and the answers."""
    from support.gensim_reference import KeyedVectors

    def searcher(count: int):
        labels = [f"word{number}" for number in range(count)]
        vectors = np.random.default_rng(0).standard_normal((count, WIDTH), np.float32)
        if kind == "gensim":
            peer = KeyedVectors(WIDTH)
            peer.add_vectors(labels, vectors)
            return peer.most_similar
        space = ensy.make_space(labels, vectors, in_place=True)
        space = ensy.word_space(space) if kind == "compact" else space
        return lambda word: ensy.neighbors(space, word)

    from ensy_core.semantics.compact import compact

    compact([np.eye(2, dtype=np.float32)], (2, 2)).rough_dots(np.float32([1, 0]))  # loads the kernel
    searcher(20)("word0")
    before = PeakMemory().now()
    (ask := searcher(ROWS))("word0")
    gc.collect()
    held = PeakMemory().now() - before
    runs = [timed(lambda row=row: ask(f"word{row}")) for row in range(1, ROWS, ROWS // 100)]
    return 1000 * statistics.median(time for time, _ in runs), held, [list(dict(found)) for _, found in runs]


def spaces() -> Iterator[Row]:
    from ensy_core.spaces.judgements import similarity_scores

    for model in ("gpt2", "distilgpt2", "smollm2", "bert"):
        for remove in (0, 3):
            time, space = timed(lambda: ensy.word_space(model, remove=remove))  # noqa: B023
            scores = ", ".join(
                f"{name} {score.spearman:.3f}" for name, score in similarity_scores(space).items()
            )
            yield Row(f"{len(space):,} words of {model}, less {remove} components", time, note=scores)


def association() -> Iterator[Row]:
    from scipy.stats import permutation_test

    def row(size: int) -> Row:
        lists = np.random.default_rng(0).choice(space.labels, (4, size), replace=False).tolist()
        time, result = timed(lambda: ensy.weat(space, *lists), 5)
        leans = (list(result.x.values()), list(result.y.values()))
        options = {"n_resamples": result.splits, "alternative": "greater"}
        peer, _ = timed(
            lambda: permutation_test(leans, lambda x, y, axis: x.mean(axis) - y.mean(axis), **options), 3
        )
        return Row(
            f"WEAT, {size} words a list, {result.splits:,} splits", 1000 * time, "ms", 1000 * peer, "SciPy"
        )

    space = ensy.word_space("gpt2")
    yield from map(row, (8, 25))


def autoencoder() -> Iterator[Row]:
    from ensy_core.semantics.features import read_features

    with PeakMemory() as peak:
        time, reading = timed(lambda: read_features("gpt2", ["king"]))
    yield Row(
        "GPT-2's autoencoder, from nothing", time, target="45 s", note=f"{peak.added:.0f} MB more at the peak"
    )
    yield Row("Held-out variance unexplained", 100 * reading.report.unexplained, "%", target="under 33%")
    yield Row("The same in sentences", 100 * reading.report.unexplained_in_text, "%", target="under 40%")
    yield Row("Dead features", 100 * reading.report.dead, "%", target="under 10%")
    animals = ("wolf", "bee", "fox", "owl", "seal", "crab", "deer", "frog", "goat")
    for what, prefix in (("one of its words", ""), ("a new phrase", "wild ")):
        times = [timed(partial(read_features, "gpt2", [prefix + animal]))[0] for animal in animals]
        yield Row(f"Features of {what}", 1000 * statistics.median(times), "ms")


def clicks() -> Iterator[Row]:
    with (
        running_sidecar() as sidecar,
        running_app(ENSY_SIDECAR_URL=sidecar.url) as app,
        chromium() as browser,
    ):
        page = open_page(browser, f"{app.url}/semantic_axes?word=ocean")

        def row(what: str) -> Row:
            times = []
            for place in range(3, 23):
                settle(page)
                page.wait_for_timeout(600)  # the words have glided to rest
                times.append(page.locator(".near .list").evaluate(CLICK, place))
            note = f"slowest of 20: {max(times):.0f} ms"
            return Row(what, statistics.median(times), "ms", target="300 ms", note=note)

        yield row("A click re-centres the page")
        with _heavy_job(sidecar.url):
            yield row("The same while t-SNE runs on both cores")


@contextmanager
def _heavy_job(url: str) -> Iterator[None]:
    def ask() -> None:
        with suppress(httpx.TransportError):  # the sidecar is stopped before it ends
            request = {"model": "bert", "engine": "tsne", "words": "all"}
            httpx.post(f"{url}/api/project", json=request, timeout=None, trust_env=False)

    (asker := threading.Thread(target=ask, daemon=True)).start()
    yield
    if not asker.is_alive():
        raise RuntimeError("The heavy job ended before the clicks did.")
