"""Thought Sphere: a surface that reaches toward the tokens that the model may say next."""

from importlib.util import find_spec
from typing import Any

from ensy_core.generation.sphere import EXAGGERATIONS, EXPONENT, EXPONENTS, WIDTH, WIDTHS
from ensy_core.tasks.generation.sphere import SphereRequest
from ensy_core.tasks.generation.sphere_frames import SphereFramesRequest
from ensy_core.ui.exports import export_menu
from ensy_core.ui.fetching import OnPage
from ensy_core.ui.generation.method import SPHERE
from ensy_core.ui.generation.pictures import sphere_picture
from ensy_core.ui.generation.prompt import REMEMBERED, prompt_controls, scrubbed
from ensy_core.ui.generation.showing import chosen_step, downloads, wait_for_each
from ensy_core.ui.scenes import scene
from ensy_core.ui.shell import heading, how_it_works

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
    shape: dict[str, Any] = bump | {
        "relax": relax,
        "exaggeration": scrubbed("exaggeration", 2, *EXAGGERATIONS),
    }
    surfaces = [
        SphereRequest(**side.fields, **shape, temperature=side.temperature, step=chosen_step(sphere))
        for side, sphere in zip(sides, spheres, strict=True)
    ]
    sentence, data = sphere_picture(surfaces, spheres, OnPage())
    say(sentence)
    view = scene("sphere", data, remember=(*REMEMBERED, "exaggeration", "arrows"))

    meshes = {"Mesh (PLY)": ".ply", "Mesh for printing (STL)": ".stl"} if HAS_MESH else {}
    export_menu(
        downloads("sphere", surfaces, {"Peaks (CSV)": ".csv", "Everything (JSON)": ".json"} | meshes),
        view,
        surfaces,
    )


main()
