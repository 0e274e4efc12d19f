"""Manifold's pictures: one layout, or one for each layer."""

from typing import Any
from weakref import WeakKeyDictionary

from ensy_core.files import WordList
from ensy_core.files.sources import TextSource, is_own
from ensy_core.spaces.context import Layers
from ensy_core.spaces.projection import Projection
from ensy_core.tasks.projections.context import ContextRequest
from ensy_core.tasks.projections.place import MOST_ADDED, Added, PlaceRequest
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.score import ScoreRequest
from ensy_core.ui.manifold.payload import (
    caption,
    layers_data,
    layers_sentence,
    posed,
    scene_data,
    self_sufficient,
    sentence,
    with_newcomers,
)
from ensy_core.ui.manifold.selecting import filterable
from ensy_core.ui.payloads import Filterable, ManifoldData, Scored, Selected
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene

Request = ProjectRequest | ScoreRequest

_frames: WeakKeyDictionary[Projection, dict[str | None, tuple[Scored, list[Filterable]]]] = (
    WeakKeyDictionary()
)


def anchor_request(request: Request) -> ProjectRequest | None:
    """What layouts are turned to match: the opening picture for the lexicon, else the same rows' PCA."""
    if isinstance(request, ScoreRequest) or request.flat:
        return None  # shown as it was made
    if is_own(request.model) or isinstance(request.words, WordList | TextSource):
        return ProjectRequest(model=request.model, words=request.words, without=request.without, engine="pca")
    return ProjectRequest()


def takes_words(request: Request | None) -> bool:
    return isinstance(request, ProjectRequest) and not (
        is_own(request.model) or isinstance(request.words, TextSource)
    )


def words_to_add(parameter: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.strip()[:200] for word in parameter.split("|") if word.strip()))[
        -MOST_ADDED:
    ]


def place_request(request: Any, words: tuple[str, ...]) -> PlaceRequest | None:
    return PlaceRequest(of=request, words=words) if words and takes_words(request) else None


def live_scene(
    request: Request | None, projection: Projection, anchor: Projection | None, added: Added | None = None
) -> Scene:
    """The flight view, or of a 2D layout the flat map, as a page shows it."""
    # Made once for all who look at the same result: at 150,000 points it takes a good part of a second.
    by_anchor = _frames.setdefault(projection, {})
    if (key := caption(anchor) if anchor else None) not in by_anchor:
        by_anchor[key] = scene_data(projection, posed(projection, anchor)), filterable(projection)
    frame, columns = by_anchor[key]
    by_meaning = bool(projection.origin.encoder)
    data = ManifoldData(
        frames=[with_newcomers(frame, added.newcomers) if added else frame],
        layers=None,
        addable=takes_words(request),
        selectable=None if projection.provisional else {"columns": columns, "byMeaning": by_meaning},
        selected=None,
    )
    return Scene("map" if projection.flat else "manifold", data)


def layout_picture(
    request: Request | None,
    projection: Projection,
    anchor: Projection | None,
    added: Added | None = None,
    selected: Selected | None = None,
) -> Picture[Scene]:
    live = live_scene(request, projection, anchor, added)
    whole = {"frames": [self_sufficient(live.data["frames"][0], projection)], "selected": selected}
    return Picture(
        sentence(projection),
        Scene(live.name, live.data | whole),
        [request] if request else [],
        _record(projection) + (added.notes if added else []),
    )


def layers_picture(request: ContextRequest | None, layers: Layers) -> Picture[Scene]:
    scene = Scene("manifold", layers_data(layers))
    return Picture(
        layers_sentence(layers),
        scene,
        [request] if request else [],
        layers.projections[0].notes,
        "Press play to see context pull them apart.",
    )


def _record(projection: Projection) -> list[str]:
    origin = projection.origin
    facts = [
        origin.format or origin.architecture,
        f"d = {projection.dimensions}",
        f"N = {projection.size:,}",
    ]
    hashes = {"revision": origin.revision, "word list": origin.dataset_hash}
    settings = [f"{name} {value:g}" for name, value in projection.layout.parameters.items()]
    status = "Frozen parameters" if projection.layout.protocol else "Off-protocol"
    lines = [
        f"{origin.name}: {', '.join(filter(None, facts))}; "
        + ", ".join(f"{name} {value[:7]}" for name, value in hashes.items() if value),
        f"{status}: {', '.join(settings)}" if settings else "",
    ]
    return [*(line.rstrip("; ") + "." for line in lines if line), *projection.notes]
