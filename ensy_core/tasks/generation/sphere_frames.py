"""For a page: compute a thought sphere for every temperature, along a response."""

from collections.abc import Iterator
from typing import Self

from ensy_core.base.progress import Progress
from ensy_core.generation.sphere import EXPONENT, WIDTH, SphereFrames, sphere_frames
from ensy_core.tasks.generation._prompted import OPENING, Exponent, Layer, Penalty, Prompted, Width


class SphereFramesRequest(Prompted[SphereFrames]):
    result = SphereFrames

    width: Width = WIDTH
    exponent: Exponent = EXPONENT
    repetition_penalty: Penalty = 1.0
    layer: Layer = None

    def steps(self, progress: Progress) -> Iterator[SphereFrames]:
        yield sphere_frames(**dict(self), progress=progress)

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(**OPENING)]
