"""The trace beside TransformerLens and batched hooks; lens and attention on the page; what steering costs."""

import os
import statistics
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed
from benchmarks.generation import peer_model, prompt
from ensy_core.models.menu import MENU
from ensy_core.semantics.bank import built_in_bank

MODELS = os.environ.get("ENSY_BENCH_MODELS", "gpt2 smollm2").split()
PARTS = os.environ.get("ENSY_BENCH_PARTS", "trace page overhead effect").split()
# The two prompts have other names here, as in Wang et al. 2022, so their first six tokens are shared.
IOI = "Later that same afternoon, when {} and {} went to the old market, John gave a basket to"
# The defaults were chosen on happiness, temperature and wealth, with other prompts.
UNSEEN = {
    "danger": "The path through the woods was",
    "age": "The person at the door",
    "sacredness": "In the middle of the town there is",
    "success": "At the end of the season, the team",
}
# From a key until the text's last token is drawn.
_DRAWN = """async (desk, last) => {
  const tokens = () => [...desk.querySelectorAll(".foot, .words button")].map((each) => each.textContent);
  while (!tokens().includes(last)) await new Promise((done) => setTimeout(done, 10));
  await new Promise(requestAnimationFrame);
  return (performance.now() - acted) / 1000;
}"""


def run() -> Iterator[Row]:
    for model in MODELS:
        ensy.trace(model, "Warm", "Cold")
        for part in PARTS:
            for row in globals()[part](model):
                yield Row(**vars(row) | {"what": f"{model}: {row.what}"})


def trace(model: str) -> Iterator[Row]:
    prompts = IOI.format("Mary", "John"), IOI.format("Anna", "Paul")
    ours, found = timed(partial(ensy.trace, model, *prompts, " Mary", " John"), 3)
    what = f"a trace of {len(found.other_ids)} tokens"
    for name, peer, target in (("batched hooks", by_hooks, "5"), ("TransformerLens", by_lens(model), "20")):
        theirs, expected = timed(partial(torch.no_grad()(peer), found))
        error = np.abs(found.logit_differences - expected.numpy()).max()
        yield Row(what, ours, "s", theirs, name, target, f"they differ by at most {error:.0e}")
    long = prompt(model, 100)
    with PeakMemory() as peak:
        seconds = timed(partial(ensy.trace, model, long, "beach".join(long.rsplit("island", 1))))[0]
    yield Row("a trace of 100 tokens that differ late", seconds, note=f"{peak.added:.0f} MB added")


def by_hooks(found) -> torch.Tensor:
    """One batch a layer, with a row for each position. Only the last position's logits are worked out."""
    from support.hooks import blocks_of, on_input

    model, (first, other) = (
        peer_model(found.model),
        (torch.tensor(ids).long() for ids in (found.prompt_ids, found.other_ids)),
    )
    states, own = (
        model(first[None], output_hidden_states=True).hidden_states,
        torch.eye(len(other), dtype=bool),
    )
    rows = []
    for block, state in zip(blocks_of(model), states, strict=False):
        with on_input(block, partial(torch.where, own[..., None], state)):
            logits = model(other.repeat(len(other), 1), use_cache=False, logits_to_keep=1).logits[:, -1]
        rows.append(logits[:, found.target_id] - logits[:, found.foil_id])
    return torch.stack(rows)


def by_lens(model: str):
    from transformer_lens.model_bridge import TransformerBridge
    from transformer_lens.patching import get_act_patch_resid_pre

    peer_model(model)
    bridge = TransformerBridge.boot_transformers(MENU[model].hub_id, device="cpu")

    def patch(found) -> torch.Tensor:
        first, other = (torch.tensor(ids).long()[None] for ids in (found.prompt_ids, found.other_ids))
        cache = bridge.run_with_cache(first)[1]
        return get_act_patch_resid_pre(
            bridge, other, cache, lambda logits: logits[0, -1, found.target_id] - logits[0, -1, found.foil_id]
        )

    return patch


def page(model: str) -> Iterator[Row]:
    from support.browser import chromium, open_page, running_app, settle

    with running_app() as app, chromium() as browser:
        for show in ("lens", "attention"):
            tab, times = open_page(browser, f"{app.url}/layers?model={model}&prompt=Hi&show={show}"), []
            tab.locator(".desk").wait_for()
            tab.evaluate("addEventListener('keydown', () => { window.acted = performance.now() }, true)")
            for last in ("red", "blue", "green", "black", "white"):
                settle(tab)
                tab.wait_for_timeout(500)
                text = f"{prompt(model, 29)} {last}"
                (box := tab.get_by_role("textbox", name="Prompt")).fill(text)
                box.press("Control+Enter")
                times.append(tab.locator(".desk").evaluate(_DRAWN, last))
            yield Row(f"{show} of 30 tokens on screen", statistics.median(times), target="1 s")
            tab.close()


def overhead(model: str) -> Iterator[Row]:
    steer = [ensy.Steering(axis="size")]
    ensy.vector_field(model, "Warm", 4, steer=steer)
    for name, view in (("field", ensy.vector_field), ("swarm", partial(ensy.swarm, particles=50, steps=4))):
        ratios = []
        for turn in range(7):
            text, order = prompt(model, 12), (steer, ())[:: (-1) ** turn]
            seconds = {bool(each): timed(partial(view, model, text, steer=each))[0] for each in order}
            ratios.append(seconds[True] / seconds[False])
        yield Row(f"a steered {name}", statistics.median(ratios), "times a plain one", target="1.1")


def effect(model: str) -> Iterator[Row]:
    """MiniLM judges. A text steered up an axis should lie further up it than one steered down."""
    axes, wins, bits = {axis.name: axis for axis in built_in_bank().axes}, [], {0.4: [], -0.4: [], 0: []}
    for name, text in UNSEEN.items():
        high, low = (
            np.mean(ensy.embed(list(end), "minilm").vectors, 0) for end in zip(*axes[name].pairs, strict=True)
        )
        places = {}
        for strength in bits:
            swarm = ensy.swarm(
                model, text, 10, 12, top_p=0.9, steer=[ensy.Steering(axis=name, strength=strength)]
            )
            places[strength] = ensy.embed([each.strip() or "." for each in swarm.texts], "minilm").vectors @ (
                high - low
            )
            readings = ensy.surprisal(model, [text + each for each in swarm.texts])
            bits[strength] += [read.bits[len(swarm.prompt_ids) :].mean() for read in readings]
        wins.append((places[0.4][:, None] > places[-0.4]).mean())
    steered, plain = np.mean(bits[0.4] + bits[-0.4]), np.mean(bits[0])
    note = f"{steered:.1f} bits a token under the plain model, and {plain:.1f} unsteered"
    yield Row("steered texts that land on the right side", 100 * np.mean(wins), "%", note=note)
