"""Rebuild the lexicon from the Penn Treebank sample. The shipped one is left as it is."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.base.trust import own_path
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.spaces.lexicon import Lexicon, frozen_lexicon
from ensy_core.tasks.task import Many, ModelName, Task


class DatasetRequest(Task[Lexicon]):
    result = Lexicon
    cached = False  # asking for it means running the pipeline
    positional = ("models",)

    models: Many[ModelName] = Field(
        default=DEFAULT_MODELS,
        min_length=1,
        max_length=12,
        description="Each word must be one token in all of these.",
    )
    treebank: str | None = Field(
        default=None, description="NLTK's treebank.zip or its folder; else it is downloaded."
    )

    def steps(self, progress: Progress) -> Iterator[Lexicon]:
        from ensy_core.spaces.treebank import build_lexicon

        yield build_lexicon(
            self.models, own_path(self.treebank) if self.treebank else None, progress=progress
        )

    def remarks(self, result: Lexicon) -> list[str]:
        counts = ", ".join(f"{count} {name}" for name, count in Counter(result.words.values()).items())
        verdict = "the same as" if result == frozen_lexicon() else "not"
        return [
            f"{len(result.words)} words: {counts}.",
            f"SHA-256 {result.sha256}, {verdict} the shipped lexicon.",
        ]

    def as_json(self, result: Lexicon) -> Any:
        return {"dataset": result, "sha256": result.sha256}

    def export(self, result: Lexicon, suffix: str) -> bytes:
        return result.content if suffix == ".json" else super().export(result, suffix)
