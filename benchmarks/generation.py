"""Field, swarm and sphere beside what plain Transformers offers. `ENSY_BENCH_MODELS` picks the models."""

import itertools
import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed
from benchmarks._peers import cache_per_token, generate
from ensy_core.models.kernels import linear
from ensy_core.models.loading import handle_of
from ensy_core.models.menu import MENU, title_of
from ensy_core.sidecar.client import connect
from ensy_core.tasks.generation.field_frames import FieldFramesRequest
from ensy_core.tasks.generation.sphere_frames import SphereFramesRequest
from ensy_core.tasks.generation.swarm import SwarmRequest

MODELS = os.environ.get("ENSY_BENCH_MODELS", "distilgpt2 smollm2").split()
STORY = (
    " ships left the harbour before dawn, and by noon the wind had turned against them, so the captain gave"
    " the order to make for the nearest island, where the crew could rest and look for water."
)
_numbers = itertools.cycle(
    ["Two", "Three", "Four", "Five", "Six", "Seven", "Some", "Many", "The", "Our", "Their", "All", "Both"]
)

_SHOWN = """(tokens, start) => new Promise((done) => {
  const check = () => tokens.textContent.replaceAll("·", "").startsWith(start.replaceAll(" ", ""))
    ? requestAnimationFrame(() => done((performance.now() - entered) / 1000)) : setTimeout(check, 5);
  check();
})"""


def prompt(model: str, tokens: int = 27) -> str:
    """A text of this many tokens, other than the last dozen, so that nothing of it is remembered."""
    handle = handle_of(model)
    ids = handle.vocabulary().encode(next(_numbers) + STORY * (1 + tokens // 30))
    return handle.vocabulary().decode(ids[:tokens])


@lru_cache(1)
def peer_model(model: str) -> Any:
    """As Transformers loads it, in memory of its own: mapped from its file it would multiply slower."""
    network = AutoModelForCausalLM.from_pretrained(MENU[model].hub_id, dtype=torch.float32).requires_grad_(
        False
    )
    for weight in network.parameters():
        weight.data = weight.data.clone()
    return network


def run() -> Iterator[Row]:
    for model in MODELS:
        ensy.vector_field(model, "Warm"), ensy.thought_sphere(model, "Warm")
        for measure in (short_field, long_field, swarms, sphere, live, served, pages):
            for row in measure(model):
                yield Row(**vars(row) | {"what": f"{model}: {row.what}"})


def short_field(model: str) -> Iterator[Row]:
    network = peer_model(model)
    ours, field = timed(lambda: ensy.vector_field(model, prompt(model)), 11)
    rate = multiply_rate()  # at once, since a shared machine's speed drifts
    size = f"{len(field.source_ids)} sources"
    peer, name = best_batch(network, field)
    yield Row("field, 27-token prompt", ours, peer=peer, peer_name=name, target="2", note=size)
    floor = 2 * network.num_parameters() * (27 + len(field.source_ids)) / rate
    note = f"{ours / floor:.2f} times the floor, at {rate / 1e9:.0f} GFLOP/s"
    yield Row("the same", ours, peer=floor, peer_name="floor", target="0.625", note=note)
    again, hot = timed(lambda: ensy.vector_field(model, field.text, temperature=2))
    whole = cache_per_token(network, hot.prompt_ids, hot.source_ids, 2)
    exact = np.take_along_axis(whole.numpy(), hot.target_ids.astype(int), 1)
    note = f"largest error {np.abs(hot.probabilities / exact - 1).max():.4%}"
    yield Row("field at another temperature", again, target="no pass, 1%", note=note)


def long_field(model: str) -> Iterator[Row]:
    with PeakMemory() as peak:
        ours, field = timed(lambda: ensy.vector_field(model, prompt(model, 500)), 3)
    peer, name = best_batch(peer_model(model), field)
    note = f"{peak.added:.0f} MB added"
    yield Row("field, 500-token prompt", ours, peer=peer, peer_name=name, target="2; 500 MB", note=note)


def best_batch(network: Any, field: Any) -> tuple[float, str]:
    """Transformers reusing the prompt's cache, at its fastest batch size."""
    work = partial(cache_per_token, network, field.prompt_ids, field.source_ids)
    return min(
        (timed(partial(work, batch=size))[0], f"cache reused, batches of {size}")
        for size in (16, 32, 96, 320)
    )


def swarms(model: str) -> Iterator[Row]:
    for particles, tokens in ((100, 8), (200, 8), (200, 27)):
        ours, swarm = timed(lambda: ensy.swarm(model, prompt(model, tokens), particles), 3)  # noqa: B023
        peer = timed(partial(generate, peer_model(model), swarm.prompt_ids, particles), 3)[0]
        yield Row(
            f"swarm, {particles} x 8, {tokens}-token prompt",
            ours,
            peer=peer,
            peer_name="generate",
            target="4",
        )


def sphere(model: str) -> Iterator[Row]:
    ours, result = timed(lambda: ensy.thought_sphere(model, prompt(model)), 5)
    note = f"Q_NX(10) {result.quality.q_nx:.2f}, median angle {result.quality.spread:.0f}°"
    yield Row("sphere, new prompt", ours, target="0.4 s; 0.25, 60°", note=note)


def live(model: str) -> Iterator[Row]:
    """A live model is traced, checked and digested again at every call."""
    network = peer_model(model)
    handle = ensy.load_model(network, AutoTokenizer.from_pretrained(MENU[model].hub_id))
    ours, field = timed(lambda: ensy.vector_field(handle, prompt(model)), 5)
    peer, name = best_batch(network, field)
    yield Row("field of a live model", ours, peer=peer, peer_name=name)


def served(model: str) -> Iterator[Row]:
    """What the pages ask of a sidecar of its own."""
    client = connect()

    def ask(request: Any, whole: bool = True) -> None:
        ticket, seen = str(time.perf_counter_ns()), 0
        while not (status := client.poll(request, ticket, 1, seen)[0]).done and (whole or not status.step):
            seen = status.step

    def field(text: str) -> None:
        ask(FieldFramesRequest(model=model, prompt=text))

    assert client.child
    try:
        field("Warm")
        yield Row("sidecar: field", timed(lambda: field(prompt(model)), 3)[0])
        yield Row(
            "sidecar: sphere with arrows",
            timed(lambda: ask(SphereFramesRequest(model=model, prompt=prompt(model))), 3)[0],
            target="0.4 s",
        )
        seconds = timed(
            lambda: client._send("POST", "/api/sphere", json={"model": model, "prompt": prompt(model)}), 3
        )[0]
        yield Row("HTTP: sphere as JSON", seconds, target="0.4 s")
        with PeakMemory(client.child.pid) as peak, ThreadPoolExecutor(30) as visitors:
            seconds = timed(lambda: list(visitors.map(field, [f"{n}{prompt(model)}" for n in range(30)])))[0]
        yield Row("sidecar: 30 different fields at once", seconds, note=f"sidecar {peak.total:.0f} MB")
        large = SwarmRequest(model=model, prompt=prompt(model), particles=2000, steps=24)
        with PeakMemory(client.child.pid) as peak:
            yield Row(
                "sidecar: swarm's first column",
                first := timed(lambda: ask(large, whole=False))[0],
                target="0.7 s",
            )
            seconds = first + timed(lambda: ask(large))[0]
        yield Row("sidecar: swarm, 2,000 x 24", seconds, note=f"sidecar {peak.total:.0f} MB")
    finally:
        client.child.kill()


def pages(model: str) -> Iterator[Row]:
    """From entering a prompt to its picture, in a browser that draws in software on the same cores."""
    from support.browser import chromium, open_page, running_app, settle

    with running_app() as app, chromium() as browser:
        for name, target in (("vector_field", ""), ("sankey", "0.7 s"), ("thought_sphere", "0.4 s")):
            address = f"{app.url}/{name}?model={title_of(model)}&prompt=Warm"
            page, times = open_page(browser, address, reduced_motion="reduce"), []
            for _ in range(5):
                page.wait_for_selector(".token")
                settle(page)
                page.wait_for_timeout(1000)  # the last frame is out of the software renderer
                (box := page.get_by_role("textbox", name="Prompt")).fill(text := prompt(model))
                page.evaluate(
                    "addEventListener('keydown', () => { window.entered = performance.now() }, true)"
                )
                box.press("Control+Enter")
                times.append(page.locator(".tokens").evaluate(_SHOWN, text[:5]))
            yield Row(f"page {name}: first picture", statistics.median(times), target=target)
            page.context.close()


def multiply_rate() -> float:
    """Float32 operations a second, by the faster of PyTorch's default kernel and the one that ENSy uses."""
    left, right = torch.randn(2, 2048, 2048)
    times = [timed(lambda: kernel(left, right), 7)[0] for kernel in (torch.nn.functional.linear, linear)]  # noqa: B023
    return 2 * 2048**3 / min(times)
