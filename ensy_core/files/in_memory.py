"""An array, a tensor or a DataFrame, read as its file would be."""

from typing import TYPE_CHECKING, Any, Union

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ensy_core.base.errors import EnsyError
from ensy_core.files.limits import OWN_FILES
from ensy_core.files.parts import in_memory
from ensy_core.files.rows import Rows
from ensy_core.files.sheet import Sheet, table_sheet
from ensy_core.geometry.vectors import as_matrix

if TYPE_CHECKING:
    import pandas
    import torch

Tabular = Union[ArrayLike, "torch.Tensor", "pandas.DataFrame"]


def is_frame(data: Any) -> bool:
    return hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")


def frame_sheet(frame: Any) -> Sheet:
    try:
        table = pa.table(frame)
    except (pa.ArrowException, ValueError) as error:
        raise EnsyError(f"The DataFrame cannot be read as a table: {error}.") from error
    return table_sheet(in_memory("DataFrame", b"", OWN_FILES), "a table", table)


def array_rows(data: Tabular) -> Rows:
    """A copy, since its rows are scaled in place."""
    return Rows("an array", np.array(as_matrix(data, "vectors")))
