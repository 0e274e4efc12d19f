"""The scores and vectors behind a layout, as files."""

from dataclasses import replace
from typing import Any

from ensy_core.files import vector_bytes
from ensy_core.geometry.engines import ENGINES
from ensy_core.spaces.projection import Projection
from ensy_core.spaces.topics import Topics
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.subset import SubsetRequest
from ensy_core.ui.exports import Export, csv_export
from ensy_core.ui.manifold.payload import k_for
from ensy_core.ui.own.sources import source_title
from ensy_core.ui.waiting import asked_in, sidecar


def projection_exports(projection: Projection, wanted: int) -> dict[str, Export]:
    name, k = f"{projection.origin.name}-{projection.layout.engine}", k_for(projection, wanted)
    return {
        "Points and local scores (CSV)": csv_export(f"{name}-points", lambda: projection.points(k)),
        **(
            {"Topics (CSV)": csv_export(f"{name}-topics", Topics(projection.topics).table)}
            if projection.topics
            else {}
        ),
        "Scores at every K (CSV)": csv_export(f"{name}-scores", projection.scores),
        "Everything, with the manifest (JSON)": (
            f"{name}.json",
            lambda: ProjectRequest().json_bytes(projection),
        ),
    }


def selection_exports(projection: Projection) -> dict[str, Export]:
    select: Any = asked_in("selection")
    name = f"{projection.origin.name}-selection"
    return {
        "The selected rows (CSV)": csv_export(
            name, lambda: sidecar().run(select).with_rows(projection.row_table)
        ),
        "The same with their vectors (Parquet)": (
            f"{name}.parquet",
            lambda: vector_bytes(sidecar().run(select.recast(SubsetRequest)), ".parquet"),
        ),
    }


def vector_exports(request: ConvertRequest, shown: Projection) -> dict[str, Export]:
    """The bundle has the layout on screen and every other that is ready, so that a click computes none."""

    def bundle() -> bytes:
        space = sidecar().run(request.model_copy(update={"engines": tuple(ENGINES), "ready_only": True}))
        if shown.layout.engine in ENGINES and (shown.origin, shown.labels) == (space.origin, space.labels):
            space = replace(space, layouts={shown.engine_title: shown.layout.coords} | space.layouts)
        return vector_bytes(space, ".zip")

    name = source_title(request.model).rpartition(": ")[2]
    return {
        "Vectors and metadata (CSV)": (
            f"{name}-vectors.csv",
            lambda: vector_bytes(sidecar().run(request), ".csv"),
        ),
        "Projector bundle with layouts (zip)": (f"{name}-projector.zip", bundle),
    }
