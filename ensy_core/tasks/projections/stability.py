"""Run an engine with several other seeds, and report the range of its scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.engines import BUILT_IN, ENGINES, engine_named
from ensy_core.geometry.quality import METRICS, PROTOCOL_KS
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.spaces.projection import every_k
from ensy_core.spaces.space import project
from ensy_core.tasks.projections.project import SpaceTask

SEEDED = [name for name, engine in ENGINES.items() if "seed" in engine.parameters]


@dataclass(frozen=True)
class Stability(Result):
    ks: list[int]
    scores: dict[str, Floats]  # by metric: [seeds so far, ks], for the seeds 1, 2, ...

    def table(self) -> Table:
        return [
            {
                "metric": name,
                "K": k,
                "lowest": float(at.min()),
                "mean": float(at.mean()),
                "highest": float(at.max()),
            }
            for name, scores in self.scores.items()
            for k, at in zip(self.ks, scores.T, strict=True)
            if k in PROTOCOL_KS or len(self.ks) < PROTOCOL_KS[0]
        ]


class StabilityRequest(SpaceTask[Stability]):
    result = Stability
    positional = ("model", "engine")

    engine: str = Field(default="umap", description=", ".join(SEEDED))
    seeds: int = Field(
        default=8, ge=2, le=40, description="The seeds from 1 to this; never the protocol's 42."
    )

    def depends_on(self) -> Any:
        return super().depends_on(), engine_named(self.engine).frozen

    def check(self, progress: Progress) -> None:
        if self.engine not in SEEDED:
            raise EnsyError(
                f"{engine_named(self.engine).title} has no seed: it always gives the same layout."
            )
        self.check_layout(self.engine, progress)

    def steps(self, progress: Progress) -> Iterator[Stability]:
        from ensy_core.geometry.coranking import coranking

        space = self.space(progress)
        runs: list[dict[str, dict[int, float]]] = []

        def report(stage: str, fraction: float) -> None:
            progress(f"Seed {len(runs) + 1} of {self.seeds}", len(runs) / self.seeds)

        for seed in range(1, self.seeds + 1):
            coords = project(space, self.engine, progress=report, seed=seed).coords
            runs.append(coranking(space.vectors, coords, every_k(space), progress=report).curves())
            scores = {name: np.array([[*run[name].values()] for run in runs], np.float32) for name in METRICS}
            yield Stability(list(every_k(space)), scores)

    @classmethod
    def shipped(cls) -> list[Self]:
        return [
            cls(model=model, engine=engine)
            for model in DEFAULT_MODELS
            for engine in SEEDED
            if engine in BUILT_IN
        ]
