"""Thought Sphere: a surface that reaches toward the tokens that the model may say next."""

from importlib.util import find_spec
from typing import Any

import streamlit as st

from ensy_core.generation.sphere import EXAGGERATIONS, EXPONENT, EXPONENTS, WIDTH, WIDTHS
from ensy_core.sidecar.tasks.sphere import SphereRequest
from ensy_core.sidecar.tasks.sphere_frames import SphereFramesRequest
from ensy_core.sidecar.tasks.sphere_layout import SphereLayoutRequest
from ensy_core.ui.exports import export_menu
from ensy_core.ui.generation.method import SPHERE
from ensy_core.ui.generation.prompt import REMEMBERED, prompt_controls, scrubbed
from ensy_core.ui.generation.showing import chosen_step, contrast_of, downloads, wait_for_each
from ensy_core.ui.scenes import scene
from ensy_core.ui.shell import heading, how_it_works
from ensy_core.ui.waiting import ask, wait_for

HAS_MESH = find_spec("open3d") is not None
RELAX = "Pin only the peaks, and keep the rest as rigid as possible. Needs the mesh extra."


def main() -> None:
    say = heading("Thought Sphere")
    sides, more = prompt_controls("sphere")
    bump: dict[str, Any] = {
        "width": more.slider("Bump width, degrees", *WIDTHS, WIDTH, 1.0, key="width", bind="query-params"),
        "exponent": more.slider(
            "Bump exponent", *EXPONENTS, EXPONENT, 0.1, key="exponent", bind="query-params"
        ),
    }
    relax = more.toggle(
        "Relax the surface", key="relax", bind="query-params", help=RELAX, disabled=not HAS_MESH
    )
    how_it_works(SPHERE)

    spheres = wait_for_each([SphereFramesRequest(**side.fields | bump) for side in sides])
    layout = wait_for(SphereLayoutRequest(model=spheres[0].model), "layout")
    shape: dict[str, Any] = bump | {
        "relax": relax,
        "exaggeration": scrubbed("exaggeration", 2, *EXAGGERATIONS),
    }
    surfaces = [
        SphereRequest(**side.fields, **shape, temperature=side.temperature, step=chosen_step(sphere))
        for side, sphere in zip(sides, spheres, strict=True)
    ]
    say(f"The surface reaches toward the tokens that {spheres[0].title} may say next.")
    data = {
        "name": "sphere",
        "title": spheres[0].title,
        "results": spheres,
        "directions": layout.directions,
        "quality": str(layout.quality),
        "relaxed": [relaxed(surface, number) for number, surface in enumerate(surfaces)],
        "contrast": contrast_of(sides, spheres, "of the probability moved."),
    }
    view = scene("sphere", data, remember=(*REMEMBERED, "exaggeration", "arrows"))

    meshes = {"Mesh (PLY)": ".ply", "Mesh for printing (STL)": ".stl"} if HAS_MESH else {}
    export_menu(
        downloads("sphere", surfaces, {"Peaks (CSV)": ".csv", "Everything (JSON)": ".json"} | meshes),
        view,
        surfaces,
    )


def relaxed(request: SphereRequest, number: int) -> dict[str, Any] | None:
    with st.sidebar:
        sphere = ask(request, f"relaxed-{number}").result if request.relax else None
    view = request.model_dump(include={"temperature", "step", "exaggeration"})
    return {"vertices": sphere.vertices} | view if sphere else None


main()
