"""Faithful beside openTSNE, umap-learn and PaCMAP, on vectors that it was not tuned on.

`ENSY_BENCH_POINTS` picks the sizes. openTSNE has no fast method in 3D, so it is left out there above 20,000.
"""

import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import ensy_core as ensy
from benchmarks._harness import Row, timed
from benchmarks._texts import sentences
from ensy_core.geometry.vectors import unit_rows
from ensy_core.models.loading import handle_of

SIZES = [*map(int, os.environ.get("ENSY_BENCH_POINTS", "400 2000 10000 100000 200000").split())]


def vectors_of(points: int) -> tuple[str, np.ndarray]:
    if points == 10_000:
        return "sentences in MiniLM", ensy.embed(sentences(points)).vectors
    if points < 10_000:
        return "T5's words", ensy.load_space("google-t5/t5-small", points).vectors
    return "XLM-R's tokens", unit_rows(handle_of("FacebookAI/xlm-roberta-base").embeddings(np.arange(points)))


def engines(dimensions: int, points: int) -> dict[str, Callable[[np.ndarray], Any]]:
    import openTSNE
    import pacmap
    import umap

    method = "auto" if dimensions == 2 else "bh"
    tsne = openTSNE.TSNE(
        dimensions, 15, metric="cosine", n_jobs=-1, negative_gradient_method=method, random_state=0
    )
    return {
        "Faithful": partial(ensy.project, engine="faithful", flat=dimensions == 2),
        **({"openTSNE": tsne.fit} if dimensions == 2 or points <= 20_000 else {}),
        "umap-learn": lambda rows: umap.UMAP(n_components=dimensions, metric="cosine").fit_transform(rows),
        "PaCMAP": lambda rows: pacmap.PaCMAP(dimensions).fit_transform(rows),
    }


def run() -> Iterator[Row]:
    warnings.simplefilter("ignore")
    for engine in engines(2, 0).values():  # to compile them; umap-learn searches roughly from 4,096 points
        engine(np.random.default_rng(0).standard_normal((4200, 8), np.float32))
    for points in SIZES:
        name, vectors = vectors_of(points)
        rows = np.random.default_rng(0).permutation(points)[:4000]
        for dimensions in (2, 3):
            seconds, kept, trust = {}, {}, {}
            for title, engine in engines(dimensions, points).items():
                seconds[title], layout = timed(partial(engine, vectors))
                scores = ensy.coranking(vectors, np.asarray(layout), [10], rows=rows)
                kept[title], trust[title] = scores.q_nx[10], scores.trustworthiness[10]
            what = f"{points:,} of {name}, {dimensions}D"
            for measure, found, target in (("Q_NX(10)", kept, "+0.02"), ("trustworthiness", trust, "−0.01")):
                ours, best = found.pop("Faithful"), max(found, key=found.get)
                yield Row(f"{what}: {measure}", ours, "", found[best], best, target)
            ours, peer = seconds.pop("Faithful"), next(iter(seconds))
            others = ", ".join(f"{title} {time:.1f} s" for title, time in seconds.items() if title != peer)
            yield Row(f"{what}: time", ours, "s", seconds[peer], peer, note=others)
        if points in (2000, 10_000):
            yield seeded_umap(name, vectors)


def seeded_umap(name: str, vectors: np.ndarray) -> Row:
    import umap

    peer = umap.UMAP(metric="cosine", random_state=42, compatibility_layout=True)
    ensy.project(vectors[:50], "umap", flat=True)
    ours = timed(partial(ensy.project, vectors, "umap", flat=True))[0]
    theirs = timed(partial(peer.fit_transform, vectors))[0]
    return Row(
        f"{len(vectors):,} of {name}: ENSy's UMAP", ours, "s", theirs, "umap-learn, the same seed", "1"
    )
