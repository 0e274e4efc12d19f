"""UMAP by umap-learn, on the shared neighbours."""

import warnings
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from tqdm import tqdm

from ensy_core.base import memo
from ensy_core.base.arrays import Floats
from ensy_core.base.progress import Progress
from ensy_core.geometry.engines import at_most
from ensy_core.geometry.neighbours import Cloud


def _epochs(epochs: range, progress: Progress | None = None, **options: Any) -> Iterator[int]:
    """Stands in for umap-learn's tqdm, its only hook. A real bar would call us holding tqdm's global lock."""
    for epoch in epochs if progress else tqdm(epochs, **options):
        if progress:
            progress("Running UMAP", epoch / len(epochs))
        yield epoch


def fit(
    cloud: Cloud,
    progress: Progress,
    notes: list[str],
    *,
    n_neighbors: int,
    min_dist: float,
    seed: int,
    dimensions: int = 3,
) -> Floats:
    n = len(cloud)
    n_neighbors = int(at_most("n_neighbors", n_neighbors, n - 1, notes))
    near = cloud.roughly_nearest(n_neighbors - 1, progress, notes)  # umap-learn counts the point itself
    stage = "Compiling UMAP (slow the first time only)"
    umap = memo.load(("module", "umap"), lambda _: import_module("umap"), lambda *_: progress(stage, 0))
    umap.layouts.tqdm = _epochs
    progress(stage, 0.5)
    model = umap.UMAP(
        n_components=dimensions,
        n_neighbors=n_neighbors,
        min_dist=min_dist,
        metric="cosine",
        random_state=seed,
        n_jobs=1,
        compatibility_layout=True,  # the optimiser that the protocol was frozen with
        disconnection_distance=np.inf,  # an outlier keeps its links instead of becoming NaN
        precomputed_knn=(
            np.column_stack([np.arange(n, dtype=np.int32), near.indices]),
            np.column_stack([np.zeros(n, np.float32), near.distances]),
        ),
        tqdm_kwds={"progress": progress},
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")  # only transform() needs the index
        return model.fit_transform(cloud.vectors)
