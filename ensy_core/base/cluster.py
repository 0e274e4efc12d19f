"""The way to a Dask cluster."""

import threading
from typing import Any

from ensy_core.base.errors import EnsyError
from ensy_core.base.trust import for_visitor

one_at_a_time = threading.Lock()  # a Dask worker has threads, and Numba aborts if two enter its pool


def dask_client(scheduler: str) -> Any:
    if for_visitor.get():
        raise EnsyError("A scheduler can be named only from Python or the command line.")
    try:
        from distributed import Client
    except ImportError as error:
        raise EnsyError("--scheduler needs Dask. In ENSy's folder, run: pip install '.[cluster]'") from error
    try:
        return Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EnsyError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`."
        ) from error
