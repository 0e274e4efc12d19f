"""Surprisal beside minicons; the likeliest texts; and what a sampler and the page add to a swarm."""

import statistics
from collections.abc import Iterator
from functools import partial

import numpy as np
from minicons.scorer import IncrementalLMScorer

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed
from benchmarks._texts import sentences
from benchmarks.generation import MODELS, peer_model, prompt
from ensy_core.models.menu import MENU
from ensy_core.sidecar.client import connect

PROMPTS = ["The meeting was put off because", "She opened the door and", "The main cause of the war was"]
PROMPTS += ["To make bread, you need", "In this paper, we"]
# From an act until the picture holds what `ready` asks for.
_DRAWN = """({desk}, ready) => new Promise((done) => {
  const check = () => eval(ready) ? requestAnimationFrame(() => done((performance.now() - acted) / 1000))
    : setTimeout(check, 5);
  check();
})"""


def run() -> Iterator[Row]:
    for model in MODELS:
        ensy.surprisal(model, "Warm")
        for measure in (surprisal, likeliest, top_p, page):
            for row in measure(model):
                yield Row(**vars(row) | {"what": f"{model}: {row.what}"})


def minimal_pairs() -> list[str]:
    """Up to twelve words of a sentence, and the same with its verb's number changed."""
    other = {"is": "are", "are": "is", "was": "were", "were": "was", "has": "have", "have": "has"}
    texts = []
    for words in (sentence.split()[:12] for sentence in sentences(8000)):
        if at := next((at for at, word in enumerate(words) if word in other), None):
            texts += [" ".join(words), " ".join([*words[:at], other[words[at]], *words[at + 1 :]])]
    assert len(texts) >= 2000
    return texts[:2000]


def surprisal(model: str) -> Iterator[Row]:
    with PeakMemory() as peak:
        seconds = timed(partial(ensy.surprisal, model, prompt(model, 1000)))[0]
    yield Row("surprisal of 1,000 tokens", seconds, target="200 MB", note=f"{peak.added:.0f} MB added")
    texts, scorer = minimal_pairs(), IncrementalLMScorer(peer_model(model), "cpu", MENU[model].hub_id)
    started = [f"<|endoftext|>{text}" for text in texts]

    def peer(size: int) -> list[float]:
        batches = (started[start : start + size] for start in range(0, len(texts), size))
        total = partial(scorer.sequence_score, reduction=lambda scores: -scores.sum().item(), base_two=True)
        return [bits for batch in batches for bits in total(batch)]

    (theirs, expected), best = min((timed(partial(peer, size)), size) for size in (8, 32, 128))
    ours, found = timed(partial(ensy.surprisal, model, texts))
    error = (
        np.abs([read.total_bits for read in found] - np.array(expected)) / [len(read.bits) for read in found]
    ).max()
    note = f"they differ by at most {error:.1e} bits a token"
    yield Row("1,000 minimal pairs", ours, "s", theirs, f"minicons, batches of {best}", "3", note)


def likeliest(model: str) -> Iterator[Row]:
    times, found = zip(*(timed(partial(ensy.likeliest, model, text)) for text in PROMPTS), strict=True)
    note = f"at most {max(times):.1f} s; {sum(each.proved for each in found)} of {len(found)} proved"
    yield Row("the 20 likeliest of 4 tokens", statistics.median(times), target="2 s", note=note)


def top_p(model: str) -> Iterator[Row]:
    pairs = [[timed(partial(ensy.swarm, model, text, top_p=p))[0] for p in (0.9, 1.0)] for text in PROMPTS]
    ratio = statistics.median(cut / whole for cut, whole in pairs)
    yield Row("a swarm with top-p 0.9", ratio, "times one without", target="1.2")


def page(model: str) -> Iterator[Row]:
    from support.browser import chromium, open_page, running_app, settle

    client = connect()
    swarms = [{"model": model, "prompt": text, "particles": 1000} for text in ("Warm", *PROMPTS[:3])]
    by_http = [timed(partial(client._send, "POST", "/api/swarm", json=each))[0] for each in swarms][1:]
    client.child.kill()
    with running_app() as app, chromium() as browser:
        tab = open_page(
            browser, f"{app.url}/sankey?model={model}&prompt=Hi&particles=1000", reduced_motion="reduce"
        )
        desk, times = tab.locator(".desk"), []
        desk.wait_for()
        for text in PROMPTS[:3]:
            settle(tab)
            tab.wait_for_timeout(1000)
            (box := tab.get_by_role("textbox", name="Prompt")).fill(f"{text} a")
            tab.evaluate("addEventListener('keydown', () => { window.acted = performance.now() }, true)")
            box.press("Control+Enter")
            whole = f"((s) => s.text === '{text} a' && s.tokens.length === 8000)(desk.data.results[0])"
            times.append(desk.evaluate(_DRAWN, whole))
        ratio = statistics.median(np.divide(times, by_http))
        note = f"{statistics.median(times):.1f} s and {statistics.median(by_http):.1f} s"
        yield Row("1,000 particles on the page", ratio, "times by HTTP", target="1.2", note=note)

        tab.goto(f"{app.url}/sankey?model={model}&prompt={PROMPTS[0]}&show=tree")
        desk.wait_for()
        tab.evaluate("addEventListener('pointerup', () => { window.acted = performance.now() }, true)")
        times = []
        for rank in range(5):
            settle(tab)
            before = desk.evaluate("({desk}) => desk.data.results[0].branches.length")
            tab.locator("button.entry").nth(rank).click()
            times.append(desk.evaluate(_DRAWN, f"desk.data.results[0].branches.length > {before}"))
        yield Row("a click grows a branch", statistics.median(times), target="0.4 s")
