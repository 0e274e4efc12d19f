"""The pictures of the Layers page."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ensy_core.layers.attention import SKETCH, Attention, Head, Heads, OneHead, sketched
from ensy_core.layers.lens import Lens
from ensy_core.layers.omissions import Omissions
from ensy_core.layers.trace import Trace
from ensy_core.models.vocabulary import SPACE
from ensy_core.tasks.layers.head import HeadRequest
from ensy_core.tasks.layers.heads import HeadsRequest
from ensy_core.tasks.layers.leave_out import LeaveOutRequest
from ensy_core.tasks.layers.lens import LensRequest
from ensy_core.tasks.layers.trace import TraceRequest
from ensy_core.ui.fetching import Fetcher
from ensy_core.ui.generation.pictures import each_side, sides_of, steered_scene
from ensy_core.ui.layers.views import heads_in
from ensy_core.ui.payloads import AttentionData
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene

_CARRIED = {"states": "one state", "heads": "one head’s output", "mlps": "one MLP’s output"}


def lens_picture(requests: list[LensRequest], fetch: Fetcher) -> Picture[Scene]:
    picture = lenses_picture(each_side(requests, fetch))
    return replace(picture, drawing=steered_scene(picture.drawing, requests), requests=requests)


def lenses_picture(lenses: Sequence[Lens]) -> Picture[Scene]:
    first = lenses[0]
    length = len(first.context())
    notes = [f"These are the last {length - first.first} of {length:,} tokens."] * bool(first.first)
    return Picture(
        f"What each layer of {first.title} would say after each token, if it were the last layer.",
        Scene("lens", sides_of("lens", [*lenses])),
        [],
        notes,
        "Click a cell.",
    )


def attention_picture(requests: list[HeadsRequest], fetch: Fetcher, head: str) -> Picture[Scene]:
    found = each_side(requests, fetch)
    chosen = [_chosen(heads, head) for heads in found]
    whole = [
        fetch.want(request.recast(HeadRequest, block=block, head=place), f"head-{number}")
        if len(heads.context()) > SKETCH
        else None
        for number, (request, heads, (block, place)) in enumerate(zip(requests, found, chosen, strict=True))
    ]
    picture = _attention(found, chosen, whole)
    return replace(picture, drawing=steered_scene(picture.drawing, requests), requests=requests)


def weights_picture(results: Sequence[Attention], head: str) -> Picture[Scene]:
    chosen = [_chosen(result, head) for result in results]
    found, whole = zip(*map(sketched, results, chosen, strict=True), strict=True)
    return _attention([*found], chosen, [*whole])


def trace_picture(request: TraceRequest | LeaveOutRequest, fetch: Fetcher) -> Picture[Scene]:
    picture = traced_picture(fetch.need(request, request.name()))  # type: ignore[misc]
    return replace(picture, drawing=steered_scene(picture.drawing, [request]), requests=[request])


def traced_picture(found: Trace | Omissions) -> Picture[Scene]:
    target = found.labels[found.target_id].removeprefix(SPACE) or SPACE
    if isinstance(found, Omissions):
        sentence = f"How likely {found.title} finds “{target}” when each token in turn is left out."
        return Picture(sentence, Scene("omissions", sides_of("omissions", [found])), [])
    sentence = (
        f"How much of “{target}” returns when {_CARRIED[found.patch]} is carried from A’s run into B’s."
    )
    return Picture(sentence, Scene("trace", sides_of("trace", [found]), {"patch": found.patch}), [])


def _attention(found: list[Heads], chosen: list[Head], whole: list[OneHead | None]) -> Picture[Scene]:
    return Picture(
        f"Where each token looks in one of {found[0].title}’s {found[0].first.size} attention heads.",
        Scene("attention", AttentionData(**sides_of("attention", found), chosen=chosen, whole=whole)),
        [],
        hint="Pick a head, or switch it off.",
    )


def _chosen(found: Heads | Attention, head: str) -> Head:
    """The one that the address names; else the one that most looks at the previous token."""
    for block, place in heads_in(head):
        if block in found.blocks and place < found.first.shape[1]:
            return block, place
    row, best = np.unravel_index(found.previous.argmax(), found.previous.shape)
    return found.blocks[row], int(best)
