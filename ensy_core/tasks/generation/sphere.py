"""Shape a sphere by the probabilities of the next token."""

from collections.abc import Iterator

from pydantic import Field
from pydantic_core import to_json

from ensy_core.base.packing import plain
from ensy_core.base.progress import Progress
from ensy_core.generation.sphere import EXAGGERATIONS, EXPONENT, WIDTH, Sphere, thought_sphere
from ensy_core.geometry.mesh import MESH_SUFFIXES, mesh_bytes
from ensy_core.tasks.generation._prompted import Exponent, Layer, Sampled, Step, Width


class SphereRequest(Sampled[Sphere]):
    result = Sphere

    width: Width = WIDTH
    exponent: Exponent = EXPONENT
    exaggeration: float = Field(
        default=1.0, ge=EXAGGERATIONS[0], le=EXAGGERATIONS[1], description="Draw this root of each height."
    )
    relax: bool = Field(default=False, description="Pin only the peaks and relax the rest (mesh extra).")
    step: Step = None
    layer: Layer = None

    def steps(self, progress: Progress) -> Iterator[Sphere]:
        yield thought_sphere(**dict(self), progress=progress)

    def remarks(self, result: Sphere) -> list[str]:
        other = max(0, 1 - result.probabilities[result.peak_ids].sum())
        return [f"All other tokens hold {other:.1%}.", str(result.quality), *result.notes]

    def json_bytes(self, result: Sphere) -> bytes:
        """Writing 340,000 numbers takes longer than the model, so places get only the digits they have."""
        short = {name: getattr(result, name).astype(float).round(7) for name in ("vertices", "directions")}
        return to_json(plain(result) | short, fallback=plain)

    def export(self, result: Sphere, suffix: str) -> bytes:
        if suffix in MESH_SUFFIXES:
            return mesh_bytes(result.vertices, result.faces, suffix)
        return super().export(result, suffix)
