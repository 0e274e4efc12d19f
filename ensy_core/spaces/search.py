"""The rows nearest in meaning to a text, a row or a vector."""

from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import ResultList
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.vectors import as_matrix, has_direction, unit_rows
from ensy_core.models.encoder import encode
from ensy_core.spaces.embedding import encoder_for
from ensy_core.spaces.lookup import word_of
from ensy_core.spaces.space import Space


class Hits(ResultList[tuple[int, float]]):
    """Rows and their cosines, the nearest first."""

    def table(self) -> Table:
        labels = self.source.row_table.labels_at(row for row, _ in self)
        return [
            {"row": row, "cosine": cosine, "label": label}
            for (row, cosine), label in zip(self, labels, strict=True)
        ]


def search(space: Space, query: Any, k: int = 10, *, progress: Progress = silent) -> Hits:
    """The k rows nearest to a text, to a row's number or to a vector, exactly. A row finds itself too."""
    if not (isinstance(k, int | np.integer) and k >= 1):
        raise EnsyError(f"k must be a whole number of 1 or more; got {k!r}.")
    cosines = cosines_to(space, query, progress)
    return Hits((row, float(cosines[row])) for row in highest(cosines, k).tolist()).made_from(space)


def cosines_to(space: Space, query: Any, progress: Progress) -> Floats:
    vector = as_matrix(_vector(space, query, progress)[None], "query")
    if vector.shape != (1, space.vectors.shape[1]) or not has_direction(vector)[0]:
        raise EnsyError(f"A query's vector must have {space.vectors.shape[1]:,} numbers, and not all zero.")
    return np.clip(space.vectors @ unit_rows(vector)[0], -1, 1)


def highest(values: Floats, k: int) -> np.ndarray:
    """The places of the k highest, the highest first. Ties go to the earlier."""
    least = np.partition(values, -min(k, len(values)))[-min(k, len(values))]
    best = np.flatnonzero(values >= least)
    return best[np.argsort(-values[best], kind="stable")[:k]]


def _vector(space: Space, query: Any, progress: Progress) -> Any:
    if isinstance(query, int | np.integer):
        if not 0 <= query < len(space):
            raise EnsyError(f"There is no row {query}: the rows are 0 to {len(space) - 1:,}.")
        return space.vectors[query]
    if not isinstance(query, str):
        return query if hasattr(query, "shape") else np.asarray(query)
    if not query.strip():
        raise EnsyError("Type something to search for.")
    if space.origin.encoder:
        if (model := encoder_for(space.origin.encoder)).revision != space.origin.revision:
            raise EnsyError(f"{model.title} has changed since it embedded these texts. Embed them again.")
        return encode(model, [query], progress, prompt="query").vectors[0]
    if space.row_table.holds_prose:
        raise EnsyError(
            f"ENSy does not know which encoder made the vectors of {space.origin.name}. Search for exact "
            "text, give a row or a vector, or embed the texts with ENSy."
        )
    return word_of(space, query).vector
