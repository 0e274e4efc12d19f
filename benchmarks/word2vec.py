"""Word2Vec against gensim with two workers; ten times the text; and the way through CLI, HTTP and page."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed
from ensy_core.spaces.judgements import agreement
from ensy_core.training.corpus import prepare
from ensy_core.training.settings import Settings
from ensy_core.training.texts import open_text


def run() -> Iterator[Row]:
    text = open_text("wikipedia")
    ensy.train_word2vec([text], epochs=1)  # compiles the kernel
    yield from against_gensim(text)
    yield from ten_times(text)
    yield from routes()


def against_gensim(text: str) -> Iterator[Row]:
    """ENSy's time includes cleaning, 11 checkpoints and their scores. Gensim is handed the cleaned words."""
    corpus = prepare(text, 1)
    words = np.array(corpus.vocabulary, object)[corpus.ids]
    lines = [line.tolist() for line in np.split(words, np.flatnonzero(np.diff(corpus.lines)) + 1)]
    threshold = Settings().threshold(len(prepare(text, 5).ids))
    shared = {"vector_size": 100, "window": 3, "negative": 5, "epochs": 10, "sg": 1, "workers": 2, "seed": 42}
    same = {"sample": threshold, "alpha": 0.05, "shrink_windows": False}
    cases: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
        "ENSy's defaults for both": ({}, same),
        "gensim's defaults for both (its windows shrink)": (
            {"subsample": 1e-3, "learning_rate": 0.025},
            {},
        ),
    }
    (file := Path(os.environ["ENSY_CACHE_DIR"], "lines.txt")).write_text("\n".join(map(" ".join, lines)))
    script, vectors = Path(__file__).with_name("_gensim.py"), file.with_suffix(".bin")
    gensim = [
        sys.executable,
        "-m",
        "uv",
        "run",
        "--system-certs",
        "--no-project",
        "--python=3.13",
        "--with=gensim",
        script,
        file,
    ]
    for case, (ours, theirs) in cases.items():
        seconds, trained = timed(partial(ensy.train_word2vec, [text], **ours), 3)
        peer_seconds = float(subprocess.check_output([*gensim, json.dumps(shared | theirs), vectors]))
        yield Row(f"Wikipedia sample, {case}", seconds, "s", peer_seconds, "gensim", "2x")
        score = agreement(ensy.read_vectors(vectors), "WordSim-353")
        rho = trained.report.wordsim[-1].spearman
        yield Row("Its WordSim-353", rho, "ρ", score.spearman, "gensim", "at most 0.03 below")


def ten_times(text: str) -> Iterator[Row]:
    """Ten copies of the text, at one threshold. Unless the minimum count rises too, no word is rare."""
    once, _ = timed(lambda: ensy.train_word2vec([text], subsample=1e-4), 3)
    for min_count in (50, 5):
        with PeakMemory() as peak:
            seconds, trained = timed(
                partial(ensy.train_word2vec, [text] * 10, subsample=1e-4, min_count=min_count)
            )
        report = trained.report
        what = f"Ten times the text, a vocabulary of {report.vocabulary:,}"
        yield Row(what, seconds / once, "x", target="about 10x", note=f"{seconds:.1f} s")
    held = 11 * trained.checkpoints[0].vectors.nbytes / 1e6
    note = f"checkpoints are {held:.0f} MB; one epoch's pairs would be {report.pairs[0] * 7 * 4 / 1e6:.0f} MB"
    yield Row("Its added memory", peak.added, "MB", note=note)


def routes() -> Iterator[Row]:
    from fastapi.testclient import TestClient
    from support.browser import chromium, open_page, running_app, settle

    from ensy_core.sidecar.api import create_app

    command = [sys.executable, "-m", "ensy_core", "word2vec", "--seed", "1"]
    yield Row("CLI: train", timed(lambda: subprocess.run(command, check=True, capture_output=True))[0])
    with TestClient(create_app(), base_url="http://127.0.0.1") as client:

        def post(task: str, **body: Any) -> None:
            client.post(f"/api/{task}", json={"seed": 2, **body}).raise_for_status()

        yield Row("HTTP: train", timed(lambda: post("word2vec"))[0])
        yield Row("HTTP: t-SNE maps of 11 epochs", timed(lambda: post("word2vec_map"))[0])
        sizes = count(10)
        ask = timed(lambda: post("word2vec_ask", question="neighbors", words=["king"], k=next(sizes)), 5)[0]
        yield Row("HTTP: neighbours and ranks at 11 epochs", 1000 * ask, "ms")
    with running_app() as app, chromium() as browser:
        page = open_page(browser, f"{app.url}/word2vec", reduced_motion="reduce")
        page.wait_for_selector(".answer .link")
        page.get_by_role("button", name="Analogy").click()
        page.wait_for_selector(".analogy")  # the vectors are there
        page.get_by_role("button", name="Neighbours").click()
        times = []
        for place in range(1, 10):
            settle(page)
            times.append(page.locator(".answer").evaluate(CLICK, place))
        yield Row("Page: a click shows a word's neighbours", statistics.median(times), "ms")


CLICK = """async (answer, place) => {
  const began = performance.now();
  answer.querySelectorAll(".link")[place].click();
  while (answer.inert) await new Promise((resolve) => setTimeout(resolve, 2));
  return performance.now() - began;
}"""
