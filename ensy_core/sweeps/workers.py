"""Compute cells here, in other processes or on a Dask cluster. A cell's failure is its own."""

import warnings
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from typing import Any

from ensy_core.base.cluster import dask_client, one_at_a_time
from ensy_core.base.errors import EnsyError
from ensy_core.base.spreadsheet import Table
from ensy_core.spaces.comparison import tidy
from ensy_core.spaces.projection import Projection, library_versions
from ensy_core.tasks import results
from ensy_core.tasks.task import Task

_DIED = "The process that computed it died, perhaps out of memory."


@dataclass(frozen=True)
class Finished:
    key: str
    rows: Table = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)  # for the manifest
    error: str | None = None


def compute(key: str, request: Task[Any], elsewhere: bool = False) -> Finished:
    try:
        with one_at_a_time:
            if elsewhere and request.key() != key:
                raise EnsyError("The worker has another version of ENSy, of the model or of a file.")
            result = results.run(request)
        about = {"depends_on": request.depends_on(), "notes": request.remarks(result)}
        about["library_versions"] = library_versions()
        return Finished(
            key, tidy([result]) if isinstance(result, Projection) else request.table(result), about
        )
    except EnsyError as error:
        return Finished(key, error=str(error))
    except Exception as error:
        return Finished(key, error=f"{type(error).__name__}: {error}")


def on_this_machine(requests: dict[str, Task[Any]], jobs: int) -> Iterator[Finished]:
    """A dead process takes joblib's whole pool with it, so those that were under way then go one by one."""
    left = dict(requests)
    while left:
        try:
            for finished in _through_joblib(dict(left), jobs):
                del left[finished.key]
                yield finished
        except BrokenProcessPool:
            for key in list(left)[:jobs]:
                try:
                    yield from _through_joblib({key: left.pop(key)}, jobs)
                except BrokenProcessPool:
                    yield Finished(key, error=_DIED)


def on_a_cluster(requests: dict[str, Task[Any]], scheduler: str) -> Iterator[Finished]:
    """Dask gives a lost worker's cells to the others."""
    with dask_client(scheduler) as client:
        from distributed import KilledWorker, as_completed

        keys = {
            client.submit(compute, *item, elsewhere=True, pure=False): item[0] for item in requests.items()
        }
        for future in as_completed(keys, loop=client.loop):
            key = keys.pop(future)
            try:
                yield future.result()
            except KilledWorker:
                yield Finished(key, error=_DIED)
            except Exception as error:
                yield Finished(key, error=f"The cluster could not run it ({type(error).__name__}: {error}).")


def _through_joblib(requests: dict[str, Task[Any]], jobs: int) -> Iterator[Finished]:
    from joblib import Parallel, delayed

    run = Parallel(jobs, batch_size=1, pre_dispatch=jobs, return_as="generator_unordered")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A worker stopped")  # joblib renews one that has loaded a model
        yield from run(delayed(compute)(*item) for item in requests.items())
