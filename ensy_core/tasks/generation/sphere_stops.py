"""For a page: compute a thought sphere at every layer, or at several strengths of a steering."""

from collections.abc import Iterator

from pydantic import Field

from ensy_core.base.progress import Progress
from ensy_core.generation.sphere import EXPONENT, WIDTH
from ensy_core.generation.sphere_stops import SphereStops, sphere_stops
from ensy_core.tasks.generation._prompted import Exponent, Layer, Penalty, Prompted, Step, Width, paced
from ensy_core.tasks.task import Many


class SphereStopsRequest(Prompted[SphereStops]):
    result = SphereStops

    width: Width = WIDTH
    exponent: Exponent = EXPONENT
    repetition_penalty: Penalty = 1.0
    step: Step = None
    layer: Layer = None
    strengths: Many[float] = Field(default=(), max_length=40, description="Without these, every layer.")

    def check(self, progress: Progress) -> None:
        if not self.strengths:
            self.refuse_unused(["layer"], "without strengths, as every layer is read")
        if not self.steer:
            self.refuse_unused(["strengths"], "without a steering")
        super().check(progress)

    def steps(self, progress: Progress) -> Iterator[SphereStops]:
        yield from paced(sphere_stops(**dict(self), progress=progress))
