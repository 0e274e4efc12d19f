"""Every feature through Python, the CLI, HTTP and its page, at its usual size and at ten times that.

Cold is a request never made before, once the one-off work (downloads, token maps, the autoencoder) is done.
Warm is the same request again. The CLI starts Python each time, as does its peer. The page is a new visitor's
first load, and may hold more than the task, such as every temperature. `ENSY_BENCH_TASKS` picks tasks.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import httpx
from support.browser import chromium, open_page, running_app, running_sidecar, settle

import ensy_core as ensy
from benchmarks._features import FEATURES
from benchmarks._harness import PeakMemory, Row, timed
from benchmarks._peers import PEERS, Fields

TASKS = os.environ.get("ENSY_BENCH_TASKS", "").split() or list(FEATURES)
Way = tuple[Callable[[str, Fields], object], int]  # how to ask, and the process whose memory is watched


def run() -> Iterator[Row]:
    with (
        running_sidecar() as sidecar,
        running_app(ENSY_SIDECAR_URL=sidecar.url) as app,
        chromium() as browser,
        httpx.Client(base_url=sidecar.url, timeout=300, trust_env=False) as http,
    ):
        ways: dict[str, Way] = {
            "Python": (lambda task, fields: ensy.run(ensy.request(task, **fields)), os.getpid()),
            "HTTP": (
                lambda task, fields: http.post(f"/api/{task}", json=fields).raise_for_status(),
                sidecar.pid,
            ),
            "CLI": (_cli, os.getpid()),
            "CLI --sidecar": (partial(_cli, more=("--sidecar", sidecar.url)), sidecar.pid),
            "page": (partial(_page, browser, app.url), sidecar.pid),
        }
        for task in TASKS:
            unfit = {"page"} if FEATURES[task].page is None else set()
            unfit |= {"HTTP", "CLI --sidecar"} if task == "convert" else set()  # they take no files
            yield from _rows(task, {name: way for name, way in ways.items() if name not in unfit})


def _rows(task: str, ways: dict[str, Way]) -> Iterator[Row]:
    feature, (peer_name, peer) = FEATURES[task], PEERS.get(task, ("", None))
    for name in ways.keys() & {"Python", "HTTP"}:
        ways[name][0](task, feature.fields(1))
    if peer:
        peer(feature.fields(1))
    for size in (1, 10):
        fields = feature.fields(size)
        loaded = timed(partial(peer, fields))[0] if peer else None
        script = [sys.executable, "-m", "benchmarks._peers", task, json.dumps(fields)]
        started = timed(partial(subprocess.run, script, check=True, capture_output=True))[0] if peer else None
        for name, (way, pid) in ways.items():
            ask = partial(way, task, feature.fields(size))
            with PeakMemory(pid) as peak:
                cold, _ = timed(ask)
            note = f"warm {timed(ask)[0]:.3f} s; peak {peak.added:+.0f} MB"
            theirs = None if name == "page" else started if name.startswith("CLI") else loaded
            yield Row(f"{task}, {feature.grows} x {size}, {name}", cold, "s", theirs, peer_name, note=note)


def _cli(task: str, fields: Fields, more: tuple[str, ...] = ()) -> None:
    request, words = ensy.request(task, **fields), []
    for name in request.positional:
        value = getattr(request, name)
        words += value if isinstance(value, tuple) else [value] * (value is not None)
    for name in fields.keys() - set(request.positional):
        words.append(f"--{name}={','.join(value) if isinstance(value := fields[name], tuple) else value}")
    subprocess.run([sys.executable, "-m", "ensy_core", task, *words, *more], check=True, capture_output=True)


def _page(browser: Any, url: str, task: str, fields: Fields) -> None:
    page = open_page(browser, url + FEATURES[task].page(fields), reduced_motion="reduce")
    page.set_default_timeout(300_000)
    page.wait_for_selector(".root > *, .stPlotlyChart, [data-testid=stAlertContentError]")
    if task == "convert":
        page.get_by_role("button", name="Bring your own").click()
        page.locator("input[type=file]").first.set_input_files(fields["model"])
        page.get_by_role("button", name="Show these vectors").wait_for()
    settle(page)
    assert not page.get_by_test_id("stAlertContentError").count()
    page.context.close()
