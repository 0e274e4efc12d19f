"""An array, a tensor or a DataFrame as the file that it would be saved as, so that both are read alike."""

import io
from typing import TYPE_CHECKING, Any, Union

import numpy as np
from numpy.typing import ArrayLike

from ensy_core.base.errors import EnsyError
from ensy_core.files.limits import OWN_FILES
from ensy_core.files.parts import Part
from ensy_core.geometry.vectors import as_matrix

if TYPE_CHECKING:
    import pandas
    import torch

Tabular = Union[ArrayLike, "torch.Tensor", "pandas.DataFrame"]


def is_frame(data: Any) -> bool:
    return hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")


def as_part(data: Tabular) -> Part:
    saved = io.BytesIO()
    if is_frame(data):
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            pq.write_table(pa.table(data), saved, use_dictionary=False, compression=None)
        except (pa.ArrowException, ValueError) as error:
            raise EnsyError(f"The DataFrame cannot be read as a table: {error}.") from error
    else:
        np.save(saved, as_matrix(data, "vectors"))
    content = saved.getvalue()
    return Part(
        "DataFrame" if is_frame(data) else "Array", len(content), lambda: io.BytesIO(content), OWN_FILES
    )
