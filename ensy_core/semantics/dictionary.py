"""Which words fire which features, and from that, how distinctive each feature is."""

import numpy as np
from scipy.sparse import csr_array

from ensy_core.base.arrays import Floats
from ensy_core.semantics.bundles import Feature, FeatureBundle, Similar

_TOP_WORDS = 40
_SIMILAR = 16
_GENERIC_SHARE = 0.03  # of the words: past this, features mark grammar and spelling more than meaning
_FEWEST_GENERIC = 8  # words; in a small sample, 3% would be any two


class Dictionary:
    def __init__(self, words: list[str], codes: csr_array) -> None:
        """`codes` is [words, features]."""
        self.words, self._columns = words, codes.tocsc()
        self.counts = np.diff(self._columns.indptr)
        self._idf = np.log((1 + len(words)) / (1 + self.counts))
        usual = codes.nnz / max(1, np.count_nonzero(self.counts))  # itself past 3% in a small autoencoder
        self._generic = self.counts > max(_GENERIC_SHARE * len(words), 2 * usual, _FEWEST_GENERIC)
        self._worth = np.where(self._generic, 0, self._idf)
        self._lengths = np.maximum(np.sqrt(codes.power(2) @ self._worth**2), 1e-12)

    def bundle(self, text: str, pieces: list[str], code: Floats, unexplained: float | None) -> FeatureBundle:
        """`code` is the text's activation of every feature."""
        features = [self._feature(index, float(code[index])) for index in np.flatnonzero(code).tolist()]
        features.sort(key=lambda feature: (feature.generic, -feature.weight))
        return FeatureBundle(text, pieces, features, self._similar(text, code), unexplained)

    def similarity(self, first: Floats, second: Floats) -> float:
        return float(self._unit(first) @ self._unit(second))

    def _unit(self, code: Floats) -> Floats:
        weights = code * self._worth
        return weights / (np.linalg.norm(weights) or 1)

    def _feature(self, index: int, activation: float) -> Feature:
        span = slice(*self._columns.indptr[index : index + 2])
        rows, values = self._columns.indices[span], self._columns.data[span]
        top = np.argsort(-values, kind="stable")[:_TOP_WORDS]
        words, strengths = (
            [self.words[row] for row in rows[top].tolist()],
            values[top].astype(float).round(3).tolist(),
        )
        return Feature(
            index,
            activation,
            float(self._idf[index]),
            len(rows),
            bool(self._generic[index]),
            words,
            strengths,
        )

    def _similar(self, text: str, code: Floats) -> list[Similar]:
        query = self._unit(code) * self._worth
        active = np.flatnonzero(query)
        columns = self._columns[:, active]
        scores = columns @ query[active] / self._lengths
        best = np.argsort(-scores, kind="stable")[: _SIMILAR + 1]
        shared = columns[best].toarray() > 0
        found = zip(best.tolist(), scores[best].tolist(), shared, strict=True)
        similar = (Similar(self.words[row], score, active[fires].tolist()) for row, score, fires in found)
        return [other for other in similar if other.score > 0 and other.word != text][:_SIMILAR]
