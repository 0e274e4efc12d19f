"""The vectors behind a picture, as files for other programs."""

from dataclasses import replace

from ensy_core.files import vector_bytes
from ensy_core.geometry.engines import ENGINES
from ensy_core.spaces.projection import Projection
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.ui.exports import Export
from ensy_core.ui.pickers import source_title
from ensy_core.ui.waiting import sidecar


def vector_exports(request: ConvertRequest, shown: Projection) -> dict[str, Export]:
    """The bundle has the layout on screen and every other that is ready, so that a click computes none."""

    def bundle() -> bytes:
        space = sidecar().run(request.model_copy(update={"engines": tuple(ENGINES), "ready_only": True}))
        if shown.layout.engine in ENGINES and (shown.origin, shown.labels) == (space.origin, space.labels):
            space = replace(space, layouts={shown.engine_title: shown.layout.coords} | space.layouts)
        return vector_bytes(space, ".zip")

    name = source_title(request.model).rpartition(": ")[2]  # the picture may still be of the previous source
    return {
        "Vectors and metadata (CSV)": (
            f"{name}-vectors.csv",
            lambda: vector_bytes(sidecar().run(request), ".csv"),
        ),
        "Projector bundle with layouts (zip)": (f"{name}-projector.zip", bundle),
    }
