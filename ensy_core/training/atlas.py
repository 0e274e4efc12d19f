"""A flat map of the same words at every epoch, aligned so that what moves on it is what was learned."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.align import fitted, rotation
from ensy_core.geometry.neighbours import Cloud
from ensy_core.spaces.english import is_noun_or_adjective
from ensy_core.spaces.space import Space

Words = Literal["nouns", "all"]
Engine = Literal["tsne", "pca"]

MOST_WORDS, CLUSTERS, TRUST_K = 5000, 8, 10
_FEWEST_WORDS = 10
_PERPLEXITY = 15
_PHASES = ((40, 4.0), (60, 1.2))  # t-SNE iterations and exaggeration, for each epoch


@dataclass(frozen=True, eq=False)
class Atlas(Result):
    words: list[str]  # commonest first
    vocabulary: int  # the words of the last checkpoint
    epochs: list[int]
    coords: Floats  # [epochs mapped so far, words, 2] float32
    trust: list[float]  # each map's trustworthiness; 0.5 is chance
    trust_k: int
    clusters: Ints  # [words], by the last epoch's vectors
    cluster_words: list[list[str]]  # up to three that are common and near the cluster's middle
    notes: list[str]

    def cluster_names(self) -> list[str]:
        """Each word's cluster, by name."""
        return [", ".join(self.cluster_words[cluster]) for cluster in self.clusters]

    def cut_from(self, checkpoint: Space) -> Space:
        """The mapped words of a checkpoint, with their clusters."""
        return _cut(checkpoint, self.words).with_columns({"cluster": self.cluster_names()})

    def table(self) -> Table:
        clusters = self.cluster_names()
        return [
            {"epoch": epoch, "word": word, "cluster": cluster, "x": x, "y": y}
            for epoch, coords in zip(self.epochs, self.coords.tolist(), strict=True)
            for word, cluster, (x, y) in zip(self.words, clusters, coords, strict=True)
        ]


def chart(
    checkpoints: Mapping[int, Space], words: Words, engine: Engine, progress: Progress = silent
) -> Iterator[Atlas]:
    """The atlas, again each time an epoch is added to it."""
    from ensy_core.geometry.coranking import coranking

    epochs = sorted(checkpoints)
    last = checkpoints[epochs[-1]]
    labels, notes = _choose([checkpoints[epoch] for epoch in epochs], words)
    progress("Finding clusters", 0)
    clusters, names = _clusters(_cut(last, labels).vectors, labels)
    k = min(TRUST_K, (len(labels) - 1) // 2)
    maps: list[Floats] = []
    trust, flat = [], None
    for epoch in epochs:

        def report(*_: object, epoch: int = epoch) -> None:
            progress(f"Mapping epoch {epoch}", len(maps) / len(epochs))

        vectors = _cut(checkpoints[epoch], labels).vectors
        flat = _LAYOUTS[engine](vectors, flat, report)
        placed = fitted(flat, 1)
        placed /= np.quantile(np.linalg.norm(placed, axis=1), 0.998).clip(1)  # keep islands in view
        trust.append(float(coranking(vectors, placed, [k], progress=report).trustworthiness[k]))
        maps.append(placed @ rotation(placed, maps[-1]) if maps else placed)
        yield Atlas(labels, len(last), epochs, np.stack(maps), trust[:], k, clusters, names, notes)


def _choose(spaces: list[Space], words: Words) -> tuple[list[str], list[str]]:
    """The first words of the last space that every space holds."""
    held = set(spaces[-1].labels).intersection(*(space.labels for space in spaces[:-1]))
    shared = [word for word in dict.fromkeys(spaces[-1].labels) if word in held]
    if len(shared) < _FEWEST_WORDS:
        raise EnsyError(
            f"A map needs {_FEWEST_WORDS} words that every checkpoint holds, and there are {len(shared)}. "
            "Import checkpoints of one run."
        )
    if words == "all":
        return shared[:MOST_WORDS], []
    if len(nouns := list(filter(is_noun_or_adjective, shared))) < _FEWEST_WORDS:
        return shared[:MOST_WORDS], ["There are too few nouns and adjectives, so the map shows all words."]
    return nouns[:MOST_WORDS], []


def _cut(space: Space, labels: list[str]) -> Space:
    rows = {label: row for row, label in reversed(list(enumerate(space.labels)))}
    return space.take([rows[label] for label in labels])


def _pca(vectors: Floats, before: Floats | None, progress: Progress) -> Floats:
    from ensy_core.geometry.engines.pca import principal_scores

    return principal_scores(vectors, 2)


def _tsne(vectors: Floats, before: Floats | None, progress: Progress) -> Floats:
    """Carry on from the epoch before. No map sees a later epoch, so none shows groups before they exist."""
    from ensy_core.geometry.engines.tsne import affinities_of, descend, start_of

    affinities = affinities_of(cloud := Cloud(vectors), min(_PERPLEXITY, (len(vectors) - 1) // 3), progress)
    start, rounds = (start_of(cloud, 2), 3) if before is None else (before, 1)
    return descend(start, affinities, _PHASES * rounds, progress)


_LAYOUTS = {"tsne": _tsne, "pca": _pca}


def _clusters(vectors: Floats, labels: list[str]) -> tuple[Ints, list[list[str]]]:
    """k-means on the centred vectors, largest cluster first; with common words near each middle."""
    from sklearn.cluster import KMeans

    centred = vectors - vectors.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    means = KMeans(min(CLUSTERS, len(labels) // 5), n_init=3, random_state=0).fit(centred)
    found, sizes = np.unique(means.labels_, return_counts=True)
    clusters, names = np.zeros(len(labels), np.uint8), []
    for number, cluster in enumerate(found[np.argsort(-sizes, kind="stable")]):
        members = np.flatnonzero(means.labels_ == cluster)
        clusters[members] = number
        common = members[: max(3, len(members) // 10)]
        central = common[np.argsort(-centred[common] @ means.cluster_centers_[cluster])[:3]]
        names.append([labels[row] for row in central])
    return clusters, names
