"""Each page's main task through Python, the CLI, HTTP and the page, at its usual size and ten times that.

Cold is a request never made before, once the one-off work (downloads, token maps, the autoencoder) is done.
For the CLI it includes starting Python and loading the model; for the page, a new visitor's first load.
Warm is the same request again. The other areas hold the peers.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import httpx

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import answers, chromium, free_port, open_page, running_app, settle, wait_until

Fields = dict[str, Any]
WORDS = (
    "lantern",
    "harbor",
    "glacier",
    "saddle",
    "castle",
    "anchor",
    "velvet",
    "tunnel",
    "thunder",
    "candle",
)


def _prompt(size: int, n: int) -> Fields:
    return {
        "prompt": " ".join([f"On day {n} the keeper of the {WORDS[n % 10]} wrote in her log that"] * size)
    }


# Task: its page, and its arguments for a size and a number that makes the request new.
FEATURES: dict[str, tuple[str | None, Callable[[int, int], Fields]]] = {
    "project": ("", lambda size, n: {"model": "distilgpt2", "engine": "faithful", "words": 400 * size + n}),
    "field": ("vector_field", _prompt),
    "swarm": ("sankey", lambda size, n: _prompt(1, n) | {"particles": 100 * size}),
    "sphere": ("thought_sphere", _prompt),
    "wander": ("semantic_axes", lambda size, n: {"word": WORDS[n % 10], "k": 20 * size}),
    "features": ("features", lambda size, n: {"model": "gpt2", "text": " ".join([WORDS[n % 10]] * size)}),
    "word2vec": (None, lambda size, n: {"epochs": size, "seed": n}),  # its page trains only on a click
}


def run() -> Iterator[Row]:
    url, numbers = f"http://127.0.0.1:{(port := free_port())}", count()
    server = subprocess.Popen([sys.executable, "-m", "ensy_core", "serve", "--port", str(port)])
    try:
        wait_until(lambda: answers(f"{url}/api/health"))
        with running_app(ENSY_SIDECAR_URL=url) as app, chromium() as browser:
            ways = {
                "Python": _python,
                "CLI": _cli,
                "HTTP": partial(_http, url),
                "page": partial(_page, browser, app.url),
            }
            for task, (path, fields) in FEATURES.items():
                for way in ("Python", "HTTP"):
                    ways[way](task, fields(1, next(numbers)))
                for size, way in ((s, w) for s in (1, 10) for w in ways if w != "page" or path is not None):
                    ask = partial(ways[way], task, fields(size, next(numbers)))
                    with PeakMemory(server.pid if way in ("HTTP", "page") else os.getpid()) as peak:
                        cold, _ = timed(ask)
                    note = f"warm {timed(ask)[0]:.3f} s; {peak.added:.0f} MB added"
                    yield Row(f"{task}, size {size}, {way}", cold, note=note)
    finally:
        server.terminate()


def _python(task: str, fields: Fields) -> None:
    ensy.run(ensy.request(task, **fields))


def _cli(task: str, fields: Fields) -> None:
    request = ensy.request(task, **fields)
    first = [str(value) for name in request.positional if (value := getattr(request, name)) is not None]
    flags = [f"--{name}={value}" for name, value in fields.items() if name not in request.positional]
    subprocess.run([sys.executable, "-m", "ensy_core", task, *first, *flags], check=True, capture_output=True)


def _http(url: str, task: str, fields: Fields) -> None:
    httpx.post(f"{url}/api/{task}", json=fields, timeout=300, trust_env=False).raise_for_status()


def _page(browser: Any, url: str, task: str, fields: Fields) -> None:
    query = {
        {"words": "n", "text": "word"}.get(name, name): value for name, value in fields.items() if name != "k"
    }
    query |= {"words": "The commonest", "engine": "Faithful"} if task == "project" else {}
    page = open_page(browser, f"{url}/{FEATURES[task][0]}?{urlencode(query)}", reduced_motion="reduce")
    page.wait_for_selector(".root > *")
    settle(page)
    page.context.close()
