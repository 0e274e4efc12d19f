"""Where a job stands, as the sidecar tells its client."""

from dataclasses import dataclass

from ensy_core.base.errors import EnsyError, TemporaryError

HEADER = "X-ENSy-Status"


@dataclass(frozen=True)
class Status:
    done: bool
    stage: str = ""
    fraction: float = 1.0  # of the stage
    ahead: int = 0  # jobs that run before this one
    step: int = 0  # partial results so far
    error: str | None = None
    temporary: bool = False  # the error may pass

    def raise_error(self) -> None:
        if self.error:
            raise (TemporaryError if self.temporary else EnsyError)(self.error)
