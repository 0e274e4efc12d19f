"""What Open3D does with a triangle mesh: relax it, and write it to a file."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError

MESH_SUFFIXES = (".ply", ".obj", ".stl", ".glb")
_ITERATIONS = 20


def relaxed(rest: Floats, faces: Ints, pins: Ints, pinned_at: Floats) -> Floats:
    """The vertices that keep `rest` as rigid as possible (Sorkine and Alexa 2007) with a few pinned."""
    utility = _open3d().utility
    constraints = utility.IntVector(pins.tolist()), utility.Vector3dVector(pinned_at.astype(float))
    return np.array(_mesh(rest, faces).deform_as_rigid_as_possible(*constraints, _ITERATIONS).vertices)


def mesh_bytes(vertices: Floats, faces: Ints, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"mesh{suffix}"
        _open3d().io.write_triangle_mesh(file, _mesh(vertices, faces).compute_vertex_normals())
        return file.read_bytes()


def _mesh(vertices: Floats, faces: Ints) -> Any:
    open3d = _open3d()
    points, triangles = vertices.astype(float), faces.astype(np.int32)
    return open3d.geometry.TriangleMesh(
        open3d.utility.Vector3dVector(points), open3d.utility.Vector3iVector(triangles)
    )


def _open3d() -> Any:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise EnsyError(
            f'This needs Open3D ({error}). In the project\'s folder, run: pip install ".[mesh]"'
        ) from error
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)  # it would print into --json
    return open3d
