"""Thirty visitors at once on the real app, on loopback, with Community Cloud's memory as the budget."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import numpy as np
from support.browser import chromium, open_page, running_app, settle

from benchmarks._harness import PeakMemory, Row
from benchmarks._texts import sentences
from benchmarks._visitor import Visitor
from ensy_core.base import settings
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.spaces.word_sets import word_sets

CLASS, BROWSERS, ROUNDS, UPLOADS = 30, 2, 10, 24
PAGES = sorted(file.stem.removeprefix("manifold") for file in settings.APP.parent.glob("pages/*.py"))
PROMPTED = ("vector_field", "sankey", "thought_sphere")
CONTROLS = {
    "": ("engine", "t-SNE"),
    "metrics_grid": ("show", "Stability"),
    "semantic_axes": ("word", "water"),
}
LONG_JOBS = (
    ("word2vec", "epochs=30&seed=7"),
    ("sankey", "prompt=One+day&particles=5000&steps=12"),
    ("", "model=GPT-2&words=The+commonest&n=12000&engine=t-SNE"),
)
CLOUD = {"ENSY_MEMORY_GB": "2.7", "STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}
WORDS = list(frozen_lexicon().words)


def own_prompt() -> str:
    return "The teacher asked about {}, {} and {}, and I said".format(*random.sample(WORDS, 3))


async def together(url: str, act: Callable[[Visitor, int], Awaitable[Any]], count: int = CLASS) -> list[Any]:
    """What each visitor's `act` returned. An error on a page or a lost visitor ends the benchmark."""

    async def visit(number: int) -> Any:
        async with Visitor(url) as visitor:
            result = await act(visitor, number)
        assert not visitor.errors, visitor.errors
        return result

    return await asyncio.gather(*map(visit, range(count)))


async def ask(visitor: Visitor, page: str, prompt: str) -> float:
    await visitor.open(page)
    return await visitor.set("prompt", prompt)


async def browse(visitor: Visitor, number: int, pause: float = 0) -> list[float]:
    """Every page and a control on some, all with stored results. `pause` is the mean time spent looking."""
    seconds = []
    for page in random.Random(number).sample(PAGES, len(PAGES)):
        await asyncio.sleep(random.uniform(0, 2 * pause))
        seconds.append(await visitor.open(page))
        if page in CONTROLS:
            await asyncio.sleep(random.uniform(0, 2 * pause))
            seconds.append(await visitor.set(*CONTROLS[page]))
    return seconds


async def lesson(visitor: Visitor, number: int) -> None:
    await browse(visitor, number)
    await ask(visitor, PROMPTED[number % len(PROMPTED)], own_prompt())


def in_browsers(url: str) -> None:
    with chromium() as browser:
        pages = [open_page(browser, url, reduced_motion="reduce") for _ in range(BROWSERS)]
        for path in [*PAGES, None]:
            for page in pages:
                page.set_default_timeout(150_000)
                page.goto(f"{url}/{f'vector_field?prompt={quote(own_prompt())}' if path is None else path}")
            for page in pages:
                settle(page)
                assert not page.faults + page.get_by_test_id("stException").all()
                assert not page.get_by_test_id("stAlertContentError").count()


def beside_an_autoencoder(url: str) -> Row:
    """On a server that has loaded nothing yet. The two models and the training do not all fit."""
    trained = asyncio.Event()

    async def act(visitor: Visitor, number: int) -> list[float]:
        if number == 0:
            await visitor.open("features", "word=water")
            trained.set()
        seconds = []
        while not trained.is_set():
            await asyncio.sleep(3)
            seconds.append(await ask(visitor, "vector_field", own_prompt()))
        return seconds

    seconds = asyncio.run(together(url, act, 2))[1]
    note = f"median {np.median(seconds):.1f} s of {len(seconds)}"
    return Row("A field prompt beside an autoencoder's training, the slowest", max(seconds), note=note)


def prepare(url: str) -> None:
    """One visitor goes first, as a teacher would."""

    async def rehearse(visitor: Visitor, _: int) -> None:
        await browse(visitor, 0)
        for page in PROMPTED:
            await ask(visitor, page, own_prompt())

    asyncio.run(together(url, rehearse, 1))


def prompts(url: str) -> Iterator[Row]:
    async def type_in(visitor: Visitor, prompt: str, ready: asyncio.Barrier) -> float:
        await visitor.open("vector_field")
        await ready.wait()
        return await visitor.set("prompt", prompt)

    def slowest(prompt: Callable[[], str], count: int = CLASS) -> float:
        ready = asyncio.Barrier(count)
        return max(asyncio.run(together(url, lambda visitor, _: type_in(visitor, prompt(), ready), count)))

    same = own_prompt()
    yield Row("One field prompt, alone", slowest(own_prompt, 1))
    yield Row("Thirty identical field prompts, the slowest", slowest(lambda: same), target="computed once")
    yield Row("Thirty different field prompts, the slowest", slowest(own_prompt), target="45 s")


def beside_long_jobs(url: str) -> Iterator[Row]:
    async def act(visitor: Visitor, number: int) -> list[float]:
        if number < len(LONG_JOBS):
            with suppress(TimeoutError):
                await asyncio.wait_for(visitor.open(*LONG_JOBS[number]), 35)
            await visitor.open("guide")  # which drops the job
            return []
        if number == len(LONG_JOBS):
            await asyncio.sleep(10)
            return [await ask(visitor, "vector_field", own_prompt()) for _ in range(5)]
        if number == len(LONG_JOBS) + 1:
            await asyncio.sleep(15)
            await visitor.open("semantic_axes")
            words = [await visitor.set("word", word) for word in random.sample(WORDS, 5)]
            return [*words, await visitor.set("model", "SmolLM2")]  # a table that was never read
        return await browse(visitor, number, pause=2)

    short, (*words, table), *views = asyncio.run(together(url, act))[len(LONG_JOBS) :]
    seconds = np.concatenate(views)
    note = f"{len(seconds)} views, 2 s apart on average; median {np.median(seconds):.2f} s"
    yield Row(
        "Stored views beside jobs, 95th percentile", np.percentile(seconds, 95), target="1 s", note=note
    )
    yield Row("The slowest of them", max(seconds))
    yield Row("A field prompt beside three long jobs, slowest of 5", max(short))
    yield Row("A new word in Semantic Axes beside them, slowest of 5", max(words))
    yield Row("Another model's words beside them", table)


def impatient(url: str) -> Row:
    """Each sends three prompts 0.1 to 0.9 s apart, the last as the first, and a third of them then leave."""

    async def act(visitor: Visitor, number: int) -> float:
        await visitor.open(PROMPTED[number % len(PROMPTED)])
        for prompt in (first := own_prompt(), own_prompt()):
            await visitor.hurry("prompt", prompt, random.uniform(0.1, 0.9))
        if number >= 2 * CLASS // 3:
            await visitor.hurry("prompt", first, random.uniform(0.1, 0.9))
            return 0
        seconds = await visitor.set("prompt", first)
        assert " of 200 particles" not in visitor.heading
        return seconds

    return Row("An impatient class's last prompts, the slowest", max(asyncio.run(together(url, act))))


def long_labels(seed: int) -> bytes:
    """A CSV of 20 MB, nearly all of it labels."""
    draw = random.Random(seed)
    rows = (
        ",".join([" ".join(draw.choices(WORDS, k=1500))[:9900], *(f"{draw.gauss():.4f}" for _ in range(12))])
        for _ in range(2000)
    )
    return "\n".join(["text," + ",".join(f"d{number}" for number in range(12)), *rows]).encode()


def uploads(url: str, pid: int) -> Iterator[Row]:
    files, staying = [long_labels(seed) for seed in range(UPLOADS)], asyncio.Barrier(UPLOADS)
    at_rest, refused = [], []

    async def act(visitor: Visitor, number: int) -> float:
        await visitor.open("", "engine=PCA")
        await asyncio.sleep(number)
        began = time.perf_counter()
        await visitor.press("Bring your own…")
        await visitor.upload("Files of vectors and labels", f"texts{number}.csv", files[number])
        if any("short of memory" in error for error in visitor.errors):
            refused.append(memory.now())
            visitor.errors.clear()
            await staying.wait()
            return 0
        await visitor.press("Show these vectors")
        assert f"texts{number}.csv" in visitor.heading, visitor.errors
        seconds = time.perf_counter() - began
        await staying.wait()
        await asyncio.sleep(8)
        at_rest.append(memory.now())
        return seconds

    with PeakMemory(pid) as memory:
        seconds = asyncio.run(together(url, act, UPLOADS))
    yield Row(f"{UPLOADS} uploads of 20 MB, a second apart: from file to picture, the slowest", max(seconds))
    note = f"peak {memory.total:.0f} MB; {len(refused)} were asked to try again"
    yield Row("Memory while they all stay", max(at_rest), "MB", target="2,200 MB", note=note)


def own_texts(url: str, pid: int) -> Iterator[Row]:
    texts = sentences(500 * CLASS)

    async def act(visitor: Visitor, number: int) -> float:
        await visitor.open("")
        began = time.perf_counter()
        await visitor.press("Bring your own…")
        lines = "\n".join(texts[number::CLASS]).encode()
        await visitor.upload("Or a table, a file of lines, or many text files", f"own{number}.txt", lines)
        await visitor.press("Map these texts")
        assert "500 texts" in visitor.heading, visitor.errors
        return time.perf_counter() - began

    with PeakMemory(pid) as memory:
        seconds = asyncio.run(together(url, act))
    note = f"median {np.median(seconds):.0f} s; peak {memory.total:.0f} MB"
    yield Row(
        "Everyone maps 500 texts of their own at once, the slowest",
        max(seconds),
        target="2,200 MB",
        note=note,
    )


def split_words(url: str, pid: int) -> Row:
    listed = list(word_sets()["foods"])

    async def act(visitor: Visitor, number: int) -> list[float]:
        await visitor.open("semantic_axes")
        seconds = []
        for food in listed[number::CLASS][:4]:
            await asyncio.sleep(random.uniform(0, 20))
            seconds.append(await visitor.set("word", f"fried {food}"))
        return seconds

    with PeakMemory(pid) as memory:
        first = asyncio.run(together(url, lambda visitor, _: visitor.open("semantic_axes", "word=quokka"), 1))
        seconds = np.concatenate(asyncio.run(together(url, act)))
    note = f"slowest {seconds.max():.1f} s; the very first {first[0]:.0f} s; peak {memory.total:.0f} MB"
    return Row(
        "Everyone types phrases, 10 s apart: the median", np.median(seconds), target="0.5 s", note=note
    )


def one_round(url: str, browsers: bool) -> None:
    with ThreadPoolExecutor(1) as thread:
        real = thread.submit(in_browsers, url) if browsers else None
        asyncio.run(together(url, lesson, CLASS - BROWSERS * browsers))
        if real:
            real.result()
    time.sleep(8)  # so that each round is measured at rest, not at the height of its last job


def run() -> Iterator[Row]:
    with running_app(**CLOUD) as app, PeakMemory(app.pid) as memory:
        yield beside_an_autoencoder(app.url)
        prepare(app.url)
        yield from prompts(app.url)
        yield from beside_long_jobs(app.url)
        yield impatient(app.url)
        yield from uploads(app.url, app.pid)
        yield from own_texts(app.url, app.pid)
        yield split_words(app.url, app.pid)
        ends = []
        for number in range(ROUNDS):
            one_round(app.url, browsers=number == 0)
            ends.append(round(memory.now()))
    yield Row("Memory after round 2", ends[1], "MB")
    yield Row(f"Memory after round {ROUNDS}", ends[-1], "MB", target="no higher", note=f"every round: {ends}")
    yield Row("Peak memory, app and sidecar", memory.total, "MB", target="2,200 MB")
