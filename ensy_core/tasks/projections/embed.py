"""Embed texts with a sentence encoder; with --out, write them with their vectors.

The ending of --out chooses: .parquet, .csv, .tsv, .npz, or .zip for the Projector. Run it again to resume.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ensy_core.base import disk
from ensy_core.base.packing import pack
from ensy_core.base.progress import Progress
from ensy_core.base.trust import for_visitor
from ensy_core.files.limits import VISITORS
from ensy_core.files.sources import TextSource, open_texts
from ensy_core.files.texts import EXAMPLE, example, read_texts
from ensy_core.models.encoder import encode
from ensy_core.spaces.embedding import CHUNK, USUAL_ENCODER, Texts, chunk_key, embedded, encoder_for
from ensy_core.spaces.space import Space
from ensy_core.tasks.projections.convert import SpaceAnswer
from ensy_core.tasks.task import Many, ModelName


class EmbedRequest(SpaceAnswer):
    result = Space
    positional = ("texts", "model")

    texts: Annotated[str, Field(max_length=1000)] | Annotated[Many[str], Field(max_length=VISITORS.rows)] = (
        Field(description=f"A table, a file with a text on each line, a folder, {EXAMPLE}, or a JSON list.")
    )
    model: ModelName | None = Field(default=None, description="A sentence encoder; else by the language.")
    text: str | None = Field(default=None, description="The column of texts; else the wordiest.")
    classes: str | None = Field(default=None, description="The column to colour by.")
    scheduler: str | None = Field(default=None, description="A Dask scheduler's address.")

    def check(self, progress: Progress) -> None:
        encoder = encoder_for(self.model or self._texts(progress).usual_encoder())
        if for_visitor.get():
            VISITORS.check(
                "These vectors",
                rows=len(self._texts(progress)),
                dimensions=encoder.config.get("hidden_size", 1),
            )

    def steps(self, progress: Progress) -> Iterator[Space]:
        yield embedded(self._texts(progress), self.model, progress, self.scheduler)

    def _texts(self, progress: Progress) -> Texts:
        if isinstance(self.texts, str):
            return open_texts(TextSource(self.texts, self.text, self.classes), progress)
        return read_texts(self.texts, self.text, self.classes)

    def as_json(self, result: Space) -> Any:
        return super().as_json(result) | {"vectors": result.vectors}

    @classmethod
    def ship(cls, progress: Progress) -> list[Path]:
        """The example's vectors, as precise as float16, which halves their size. Its text is not ours."""
        model, texts, files = encoder_for(USUAL_ENCODER), [*dict.fromkeys(example().labels)], []
        for chunk in (texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK)):
            found = encode(model, chunk, progress)
            rounded = replace(found, vectors=found.vectors.astype(np.float16).astype(np.float32))
            files.append(disk.ship(chunk_key(model, chunk), pack(rounded)))
        return files
