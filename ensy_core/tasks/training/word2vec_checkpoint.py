"""Give one epoch's vectors of a Word2Vec run: as checkpoint JSON, or with --out in any vector format."""

from collections.abc import Iterator

from pydantic import Field

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.spreadsheet import Table
from ensy_core.spaces.space import Space
from ensy_core.tasks.training._word2vec import CheckpointsTask


class CheckpointRequest(CheckpointsTask[Space]):
    result = Space
    lane = "quick"
    cached = False  # the run is
    positional = ("corpus",)

    epoch: int | None = Field(default=None, description="0 is the random start. The last if not set.")

    def steps(self, progress: Progress) -> Iterator[Space]:
        checkpoints = self.checkpoints(progress)
        epoch = max(checkpoints) if self.epoch is None else self.epoch
        if epoch not in checkpoints:
            raise EnsyError(f"There is no epoch {epoch}. Choose from {', '.join(map(str, checkpoints))}.")
        yield checkpoints[epoch]

    def table(self, result: Space) -> Table:
        return []

    def remarks(self, result: Space) -> list[str]:
        return [f"{result.origin.name}: {len(result):,} words, {result.vectors.shape[1]} dimensions."]

    def json_bytes(self, result: Space) -> bytes:
        return self.export(result, ".json")

    def export(self, result: Space, suffix: str) -> bytes:
        from ensy_core.files import vector_bytes

        return vector_bytes(result, suffix)
