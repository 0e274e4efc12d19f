"""What can be chosen about a run, with its defaults and limits."""

from pydantic import BaseModel, ConfigDict, Field

from ensy_core.base.errors import EnsyError
from ensy_core.base.settings import memory_limit

_MEMORY_SHARE = 1 / 8  # for one run's checkpoints: storing them takes copies, and a model may be loaded too


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    dimensions: int = Field(default=100, ge=2, le=1000, description="Numbers in a word's vector.")
    window: int = Field(default=3, ge=1, le=20, description="Context words on each side.")
    negatives: int = Field(default=5, ge=1, le=30, description="Random words set against each pair.")
    epochs: int = Field(default=10, ge=1, le=100, description="Passes over the text.")
    min_count: int = Field(default=5, ge=1, le=100_000, description="Rarer words are removed.")
    subsample: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Words above this share of the text are thinned; 0 keeps all. Chosen by size if not set.",
    )
    learning_rate: float = Field(default=0.05, ge=1e-5, le=1, description="It falls to 0 over the run.")
    seed: int = Field(default=42, ge=0, le=2**32 - 1, description="The same seed gives the same vectors.")

    def threshold(self, words: int) -> float:
        """The subsampling threshold for a text of this length.

        By default a word is thinned once it has occurred 100 times. That reaches Mikolov's 1e-5 at ten
        million words; on a small text 1e-5 would throw away most of nearly every word.
        """
        return max(1e-5, 100 / words) if self.subsample is None else self.subsample

    def checked_size(self, vocabulary: int) -> int:
        """The bytes that a run takes at its peak. One that is too large for this machine is refused."""
        needed = 4 * vocabulary * self.dimensions * (self.epochs + 3)  # the checkpoints and two tables
        if needed > (allowed := memory_limit() * _MEMORY_SHARE):
            raise EnsyError(
                f"{self.epochs + 1} checkpoints of {vocabulary:,} words would take {needed / 1e6:,.0f} MB, "
                f"and this machine allows a run {allowed / 1e6:,.0f} MB. Choose fewer epochs or "
                "dimensions, or a higher minimum count."
            )
        return 3 * needed  # storing a run copies it twice
