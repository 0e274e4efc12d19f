"""Thought Sphere: a surface that reaches toward the tokens that the model may say next."""

from importlib.util import find_spec

from ensy_core.ui.address import controls
from ensy_core.ui.address.current import open_view
from ensy_core.ui.exports import export_menu
from ensy_core.ui.fetching import OnPage
from ensy_core.ui.generation.downloads import downloads
from ensy_core.ui.generation.method import SPHERE
from ensy_core.ui.generation.pictures import sphere_picture
from ensy_core.ui.generation.prompt import prompt_controls
from ensy_core.ui.generation.reading import show_reading
from ensy_core.ui.generation.views import SphereView
from ensy_core.ui.shell import Heading, how_it_works

HAS_MESH = find_spec("open3d") is not None
RELAX = "Pin only the peaks, and keep the rest as rigid as possible. Needs the mesh extra."


def main() -> None:
    view, heading = open_view(SphereView), Heading("Thought Sphere")
    more = prompt_controls(view)
    if view.reads:
        show_reading(view, heading)
        return
    with more:
        controls.slider("width")
        controls.slider("exponent")
        controls.switch("relax", help=RELAX, disabled=not (HAS_MESH or view.relax))
    how_it_works(SPHERE)

    picture = sphere_picture(view.requests(), OnPage())
    heading.tell(picture)
    picture.drawing.show()

    formats = {"Peaks (CSV)": ".csv", "Everything (JSON)": ".json"}
    meshes = {"Mesh (PLY)": ".ply", "Mesh for printing (STL)": ".stl"} if HAS_MESH else {}
    export_menu(downloads("sphere", picture, formats | meshes), picture)


main()
