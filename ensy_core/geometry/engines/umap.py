"""UMAP by umap-learn, on the shared neighbours."""

import re
import warnings
from importlib import import_module

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.background import in_background
from ensy_core.base.progress import Progress
from ensy_core.geometry.engines import at_most
from ensy_core.geometry.neighbours import Cloud

warnings.filterwarnings("ignore", r"precomputed_knn\[2\]", module="umap")  # only transform() needs the index


class _Epochs:
    """umap-learn reports through a tqdm bar alone; this is the file that the bar is written to."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def write(self, text: str) -> None:
        if found := re.search(r"(\d+)/(\d+)", text):
            self._progress("Running UMAP", int(found[1]) / int(found[2]))

    def flush(self) -> None:
        pass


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
    near = cloud.nearest(n_neighbors - 1, progress)  # umap-learn counts the point itself
    stage = "Compiling UMAP (slow the first time only)"
    umap = in_background("umap", stage, lambda _: import_module("umap"), progress)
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
        tqdm_kwds={"file": _Epochs(progress), "disable": False, "bar_format": "{n}/{total}", "delay": 0.05},
    )
    return model.fit_transform(cloud.vectors)
