"""A projection as the Manifold and inspector scenes take it."""

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.geometry.align import fitted, rotation, widest_first
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.quality import Quality
from ensy_core.models.vocabulary import SPACE
from ensy_core.spaces.classes import classes_of
from ensy_core.spaces.context import OTHERS, Layers
from ensy_core.spaces.lexicon import CATEGORIES
from ensy_core.spaces.projection import LARGE, Projection
from ensy_core.tasks.projections.place import Newcomer
from ensy_core.ui.payloads import AddedPoint, Classes, Counts, Detail, ManifoldData, Region, Scored

RADIUS = 14  # scene units; the camera's presets and speed are set for a cloud of this size
_ENOUGH_SHARED = 20
_MOST_LOCAL = 1_600_000  # local scores sent, at two bytes each
_WORD_PAGES = {"semantic_axes": "Semantic Axes", "features": "Features"}


def posed(projection: Projection, anchor: Projection | None) -> Floats:
    """The layout centred, scaled and turned to face as the anchor does.

    One fixed anchor, not the previous picture, makes a morph show only what really moved and lets a link
    restore the view.
    """
    coords = fitted(projection.layout.coords, RADIUS)
    if projection.flat and projection.layout.engine in ENGINES:
        coords[:, :2] = coords[:, :2] @ widest_first(coords[:, :2])
    if anchor is None or projection.flat:
        return coords
    target = anchor.layout.coords @ widest_first(anchor.layout.coords)
    if projection.labels == anchor.labels:  # labels may repeat
        return (coords @ rotation(coords, target)).astype(np.float32)
    rows = {label: row for row, label in enumerate(projection.labels)}
    pairs = [(rows.get(SPACE + label, rows.get(label)), row) for row, label in enumerate(anchor.labels)]
    shared = np.array([pair for pair in pairs if pair[0] is not None])
    if len(shared) < min(_ENOUGH_SHARED, len(anchor.labels)):
        return coords
    return (coords @ rotation(coords[shared[:, 0]], target[shared[:, 1]])).astype(np.float32)


def _posed_in_turn(layers: list[Projection]) -> list[Floats]:
    """Each layer turned to face as the one below it does."""
    poses = [posed(layers[0], layers[0])]
    for layer in layers[1:]:
        coords = posed(layer, None)
        poses.append((coords @ rotation(coords, poses[-1])).astype(np.float32))
    return poses


def column(projection: Projection) -> Classes | None:
    """The classes as their distinct values and each point's index among them."""
    if projection.classes is None:
        return None
    found = classes_of(projection.classes, projection.columns[projection.classes])
    values = (
        [CATEGORIES[value] for value in found.values]
        if set(found.values) <= set(CATEGORIES)
        else found.values
    )
    codes = found.codes.astype(np.min_scalar_type(len(values)))
    rest = values.index(OTHERS) if OTHERS in values else -1
    return {"values": values, "codes": codes, "ranges": found.ranges, "rest": rest}


def caption(projection: Projection) -> str:
    return f"{projection.origin.name}, {projection.engine_title}, N = {len(projection.labels):,}"


def sentence(projection: Projection) -> str:
    engine = ENGINES.get(projection.layout.engine)
    summary = engine.summary if engine else "was made elsewhere"
    if projection.provisional:
        summary = "stands in, scored on a small sample, until the layout that you chose is ready"
    return (
        f"{projection.origin.name}: {len(projection.labels):,} points, from {projection.dimensions} "
        f"dimensions to {3 - projection.flat}. {projection.engine_title} {summary}."
    )


def layers_sentence(layers: Layers) -> str:
    first = layers.projections[0]
    return (
        f"{len(first.labels)} words in their sentences, by {first.engine_title}. At layer 0 every use "
        "of a word is one point."
    )


def region_names(projection: Projection) -> list[list[Region]]:
    """Coarse and fine regions, each named by its two most typical words, whole words before pieces."""
    kinds = projection.columns.get("kind")

    def name(typical: list[int]) -> str:
        ordered = sorted(typical, key=lambda row: bool(kinds and kinds[row] != "word"))
        words = dict.fromkeys(projection.labels[row].removeprefix(SPACE) for row in ordered)
        return ", ".join(list(words)[:2])

    return [
        [
            {"point": int(centre), "name": name(typical)}
            for centre, typical in zip(level.centres, level.typical, strict=True)
        ]
        for level in projection.regions
    ] or [[], []]


def scene_data(projection: Projection, positions: Floats) -> Scored:
    """A large layout leaves out its neighbour lists, and if need be all but every fifth K."""
    quality = projection.quality
    ks = _sent_ks(quality)
    return {
        "caption": caption(projection),
        "labels": projection.labels,
        "column": column(projection),
        "positions": positions,
        "ks": ks,
        "curves": {name: list(curve.values()) for name, curve in quality.curves(ks).items()},
        "margins": None if quality.rows is None else [quality.margins(k) for k in ks],
        "silhouette": projection.silhouette,
        "rows": quality.rows,
        **_local(quality, ks),
        "detail": detail(projection, quality, ks) if len(positions) <= LARGE else None,
        "regions": region_names(projection),
        "regionCodes": projection.regions[0].codes if projection.regions else None,
        "usualLayer": "region" if projection.regions and projection.classes in (None, "kind") else "category",
        "sentences": projection.columns.get("sentence"),
        "elsewhere": _WORD_PAGES,
        "added": [],
    }


def with_newcomers(data: Scored, newcomers: list[Newcomer]) -> Scored:
    """They follow the layout's own points, and have no part in its scores."""
    added: list[AddedPoint] = [
        {
            "typed": word.typed,
            "caption": data["caption"],
            "first": len(data["labels"]) + number,
            "coords": word.coords,
            "tokenIds": np.array([word.token_id], np.int32),
            "original": word.quality.original,
            "layout": word.quality.layout,
            **_local(word.quality, data["ks"]),
        }
        for number, word in enumerate(newcomers)
    ]
    places = [word.weights @ data["positions"][word.anchors] for word in newcomers]
    return {
        **data,
        "labels": [*data["labels"], *(word.label for word in newcomers)],
        "positions": np.vstack([data["positions"], *places], dtype=np.float32),
        "added": added,
    }


def layers_data(layers: Layers) -> ManifoldData:
    frames = [*map(scene_data, layers.projections, _posed_in_turn(layers.projections))]
    return {"frames": frames, "layers": layers.total, "addable": False}


def detail(projection: Projection, quality: Quality, ks: tuple[int, ...]) -> Detail:
    """What the inspector needs of all the points, or of the one that `quality` is about."""
    rows = slice(None) if quality.rows is None else quality.rows
    return {
        "caption": caption(projection),
        "first": 0 if quality.rows is None else int(quality.rows[0]),
        "coords": projection.layout.coords[rows],
        "tokenIds": None if projection.token_ids is None else projection.token_ids[rows],
        "original": quality.original,
        "layout": quality.layout,
        **_local(quality, ks),
    }


def _local(quality: Quality, ks: tuple[int, ...]) -> Counts:
    at = np.array(ks) - 1
    return {
        "kept": quality.kept_counts[:, at].astype(np.uint8),
        "balance": quality.balance_counts[:, at].astype(np.int8),
    }


def k_for(projection: Projection, wanted: int) -> int:
    """The K at which the scene's slider stands when the address asks for this one."""
    ks = _sent_ks(projection.quality)
    return max((k for k in ks if k <= wanted), default=ks[0])


def _sent_ks(quality: Quality) -> tuple[int, ...]:
    return quality.ks if quality.original.indices.size <= _MOST_LOCAL else quality.ks[4::5]
