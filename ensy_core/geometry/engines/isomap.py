"""Isomap: classical scaling of shortest paths through the neighbour graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import eigsh

from ensy_core.base.arrays import Floats
from ensy_core.base.progress import Progress
from ensy_core.geometry.engines import at_most
from ensy_core.geometry.neighbours import Cloud

_SOURCES = 128  # shortest-path searches between two reports
_SHORTEST = 1e-9  # a stored zero would read as no edge


def fit(
    cloud: Cloud, progress: Progress, notes: list[str], *, n_neighbors: int, dimensions: int = 3
) -> Floats:
    n = len(cloud)
    k = int(at_most("n_neighbors", n_neighbors, n - 1, notes))
    near = cloud.nearest(k, progress)
    lengths = np.maximum(near.distances.ravel().astype(np.float64), _SHORTEST)
    graph = sparse.csr_array((lengths, near.indices.ravel(), np.arange(0, n * k + 1, k)), shape=(n, n))
    graph = _bridged(graph, cloud.vectors, notes)
    graph = graph.maximum(graph.T)
    gram = np.empty((n, n), np.float32)
    for start in range(0, n, _SOURCES):
        progress("Finding shortest paths", start / n)
        sources = np.arange(start, min(start + _SOURCES, n))
        gram[sources] = -0.5 * dijkstra(graph, indices=sources) ** 2
    gram -= gram.mean(axis=0, dtype=np.float64).astype(np.float32)
    gram -= gram.mean(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
    start_vector = np.random.default_rng(0).normal(size=n).astype(np.float32)
    values, axes = eigsh(gram, k=dimensions, which="LA", v0=start_vector)
    return (axes * np.sqrt(np.maximum(values, 0)))[:, ::-1]


def _bridged(graph: sparse.csr_array, unit: Floats, notes: list[str]) -> sparse.csr_array:
    """Join each separate piece to its nearest outside point until the graph is whole."""
    count, piece = connected_components(graph, directed=False)
    if count > 1:
        notes.append(
            f"The neighbour graph fell into {count} pieces, which were bridged at their closest points. "
            "Distances between the pieces rest on those bridges."
        )
    while count > 1:
        graph = graph.tolil()
        for inside in (np.flatnonzero(piece == number) for number in range(count)):
            cosines = unit[inside] @ unit.T
            cosines[:, inside] = -np.inf
            row, column = np.unravel_index(cosines.argmax(), cosines.shape)
            graph[inside[row], column] = max(1 - cosines[row, column], _SHORTEST)
        graph = graph.tocsr()
        count, piece = connected_components(graph, directed=False)
    return graph
