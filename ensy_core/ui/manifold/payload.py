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
from ensy_core.ui.payloads import AddedPoint, ClassColumn, Counts, Detail, ManifoldData, Region, Scored

RADIUS = 14  # scene units; the camera's presets and speed are set for a cloud of this size
_ENOUGH_SHARED = 20
_MOST_LOCAL = 1_600_000  # local scores sent, at two bytes each
_MOST_TEXT = 3_000_000  # bytes of texts that are sent at once; words are also drawn, so more of them go
_WHOLE_UP_TO = 20_000  # points, in an exported page
_COLOURS = 10
_IN_CONTEXT = ["group", "sentence"]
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
    if projection.row_table.arrow[0].equals(anchor.row_table.arrow[0]):  # labels may repeat
        return (coords @ rotation(coords, target)).astype(np.float32)
    if projection.row_table.holds_prose:
        return coords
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


def column(projection: Projection) -> ClassColumn | None:
    """The classes as their distinct values and each point's index among them."""
    if projection.classes is None:
        return None
    found = classes_of(projection.classes, projection.row_table.column(projection.classes))
    values = (
        [CATEGORIES[value] for value in found.values]
        if set(found.values) <= set(CATEGORIES)
        else found.values
    )
    codes = found.codes.astype(np.min_scalar_type(len(values)))
    rest = values.index(OTHERS) if OTHERS in values else -1
    conditions = [f"{projection.classes} = {value}" for value in found.values]
    return {
        "name": projection.classes,
        "conditions": conditions,
        "values": values,
        "codes": codes,
        "ranges": found.ranges,
        "rest": rest,
    }


def caption(projection: Projection) -> str:
    return f"{projection.origin.name}, {projection.engine_title}, N = {projection.size:,}"


def sentence(projection: Projection) -> str:
    engine = ENGINES.get(projection.layout.engine)
    summary = engine.summary if engine else "was made elsewhere"
    noun = "texts" if projection.row_table.holds_prose else "points"
    if projection.provisional:
        summary = "stands in, scored on a small sample, until the layout that you chose is ready"
    return (
        f"{projection.origin.name}: {projection.size:,} {noun}, from {projection.dimensions} "
        f"dimensions to {3 - projection.flat}. {projection.engine_title} {summary}."
    )


def layers_sentence(layers: Layers) -> str:
    first = layers.projections[0]
    return (
        f"{len(first.labels)} words in their sentences, by {first.engine_title}. At layer 0 every use "
        "of a word is one point."
    )


def regions(projection: Projection) -> list[list[Region]]:
    return [
        [
            {
                "point": topic.centre,
                "name": topic.name,
                "size": topic.size,
                "held": topic.held,
                "verdict": topic.verdict,
                "sentence": level.sentence(topic),
            }
            for topic in level.topics
        ]
        for level in projection.topics
    ]


def scene_data(projection: Projection, positions: Floats) -> Scored:
    """A large layout leaves out its neighbour lists, and if need be all but every fifth K."""
    quality, table, classes = projection.quality, projection.row_table, column(projection)
    ks, sent = _sent_ks(quality), table.arrow[0].nbytes <= _MOST_TEXT * (1 if table.holds_prose else 4)
    by_topic = projection.classes in (None, "kind") or (
        table.holds_prose and len(classes["values"] if classes else ()) > _COLOURS
    )
    return {
        "caption": caption(projection),
        "labels": projection.labels if sent else [],
        "prose": table.holds_prose,
        "column": classes,
        "positions": positions,
        "ks": ks,
        "curves": {name: list(curve.values()) for name, curve in quality.curves(ks).items()},
        "margins": None if quality.rows is None else [quality.margins(k) for k in ks],
        "silhouette": projection.silhouette,
        "rows": quality.rows,
        **_local(quality, ks),
        "detail": detail(projection, quality, ks) if len(positions) <= LARGE else None,
        "regions": regions(projection),
        "regionCodes": projection.topics[0].of_row if projection.topics else None,
        "usualLayer": "region" if projection.topics and by_topic else "category",
        "sentences": projection.columns["sentence"] if table.names == _IN_CONTEXT else None,
        "elsewhere": {} if table.holds_prose else _WORD_PAGES,
        "added": [],
    }


def self_sufficient(data: Scored, projection: Projection) -> Scored:
    """For an exported page, which can fetch nothing."""
    if projection.size > _WHOLE_UP_TO or projection.quality.rows is not None:
        return data
    whole = data["detail"] or detail(projection, projection.quality, data["ks"])
    return {**data, "labels": data["labels"] or projection.labels, "detail": whole}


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
    frames = [*map(scene_data, layers.projections, _posed_in_turn(layers.projections), strict=True)]
    return {"frames": frames, "layers": layers.total, "addable": False, "selectable": None, "selected": None}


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
