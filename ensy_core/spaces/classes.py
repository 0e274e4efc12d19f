"""A metadata column as classes, for colours and for the silhouette."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensy_core.base.arrays import Floats, Ints
from ensy_core.spaces.columns import MISSING, as_number, is_number, names_classes
from ensy_core.spaces.row_table import Cells, as_strings, texts_of

_MOST_VALUES = 10  # a numeric column with no more than this many is a set of classes, as digits are
_RANGES = 5
_BLANK = "(blank)"


@dataclass(frozen=True)
class Classes:
    values: list[str]
    codes: Ints  # [N]: each row's place in `values`
    ranges: int = 0  # this many of the first values are ranges of a number, from low to high


def classes_of(name: str, cells: Cells) -> Classes:
    """The distinct values in order of appearance; of a measurement, ranges with a fifth of the rows each."""
    whole = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else as_strings(cells)
    coded = pc.dictionary_encode(whole, null_encoding="encode")
    places, codes = texts_of(coded.dictionary), coded.indices.to_numpy()
    given = [cell for cell in places if cell not in MISSING]
    if names_classes(name) or len(given) <= _MOST_VALUES or not all(map(is_number, given)):
        return Classes([cell or _BLANK for cell in places], codes)
    return _ranges(np.array([as_number(cell, ",") for cell in places])[codes])


def _ranges(sizes: Floats) -> Classes:
    known = ~np.isnan(sizes)
    cuts = np.quantile(sizes[known], np.arange(1, _RANGES) / _RANGES, method="lower")
    codes = np.unique(np.where(known, cuts.searchsorted(sizes), _RANGES), return_inverse=True)[1]
    groups = [sizes[codes == code] for code in range(codes[known].max() + 1)]
    names = [" to ".join(f"{end:.7g}" for end in dict.fromkeys((g.min(), g.max()))) for g in groups]
    return Classes(names + [_BLANK] * (not known.all()), codes.astype(np.int32), len(groups))
