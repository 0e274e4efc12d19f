from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

import ensy_core as ensy
from ensy_core.geometry import sphere_surface as surface
from ensy_core.geometry.vectors import unit_rows
from ensy_core.models.hub import locate
from ensy_core.models.table import read_rows
from ensy_core.tasks import results
from ensy_core.tasks.generation.contrast import ContrastRequest
from ensy_core.tasks.generation.sphere import SphereRequest


def summed_directly(vertices, centres, masses, width, exponent):
    degrees = np.degrees(
        2 * np.arcsin(np.minimum(np.linalg.norm(vertices[:, None] - centres, axis=2) / 2, 1))
    )
    return np.exp(-((degrees / width) ** exponent)) @ masses


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.floats(3, 60), st.floats(0.5, 4))
def test_heights_are_the_plain_sum_in_any_order(seed, width, exponent):
    rng = np.random.default_rng(seed)
    directions = unit_rows(np.vstack([rng.normal(size=(28, 3)), [[0, 1, 0], [1e-3, -1, 0]]]))
    masses, order, globe = rng.dirichlet(np.ones(30)), rng.permutation(30), surface.globe()
    cells = surface.nearest_cells(directions)
    np.testing.assert_allclose(globe[cells], globe[KDTree(globe).query(directions)[1]], atol=1e-9)
    heights = surface.heights(cells, masses, width, exponent)
    np.testing.assert_allclose(
        heights, summed_directly(globe, globe[cells], masses, width, exponent), atol=1e-6
    )
    np.testing.assert_allclose(
        heights, surface.heights(cells[order], masses[order], width, exponent), atol=1e-12
    )


def test_a_lone_peak_is_as_high_as_its_probability():
    heights = surface.heights(np.array([5000, 12_000]), np.array([0.7, 0.3]), 6, 2)
    assert heights[[5000, 12_000]] == pytest.approx([0.7, 0.3])


def test_the_mesh_is_closed_and_faces_outward():
    faces, vertices = surface.faces(), surface.globe()[surface.DISTINCT]
    edges = Counter((face[i], face[i - 1]) for face in faces.tolist() for i in range(3))
    assert all(count == edges[b, a] == 1 for (a, b), count in edges.items())
    assert np.linalg.det(vertices[faces]).sum() / 6 == pytest.approx(4 / 3 * np.pi, rel=2e-3)


@pytest.mark.parametrize("model", ["smollm2", "distilgpt2"])  # shipped, and computed here
def test_the_layout_keeps_neighbours_and_spreads_the_commonest(model):
    sphere = ensy.thought_sphere(model, "the")
    rows, places = read_rows(locate(model), np.arange(256, 2256)), sphere.directions[256:2256]
    true, shown = (
        NearestNeighbors(n_neighbors=10, metric="cosine").fit(x).kneighbors()[1] for x in (rows, places)
    )
    kept = (true[:, :, None] == shown[:, None]).sum() / true.size
    spread = np.degrees(np.arccos(np.median((places[:200] @ places[:200].T)[np.triu_indices(200, 1)])))
    assert kept > 0.25
    assert spread > 60
    assert (sphere.quality.q_nx, sphere.quality.spread) == pytest.approx((kept, spread), rel=5e-3)
    assert sphere.quality.q_nx_sample > 0.03  # chance is 0.005
    np.testing.assert_allclose(np.linalg.norm(sphere.directions, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("name", ["smollm2", "qwen2", "gemma", "gemma2"])
def test_the_sphere_is_shaped_by_the_models_probabilities(model_named, plain, passes, name):
    model = model_named(name)
    sphere = ensy.thought_sphere(model, "the the the", 1.7)
    expected = (plain(model, [sphere.prompt_ids]).logits[0, -1] / 1.7).softmax(0)[: len(sphere.directions)]
    np.testing.assert_allclose(sphere.probabilities, expected, rtol=1e-3)
    radii = np.linalg.norm(sphere.vertices, axis=1)
    assert 1 - 1e-6 <= radii.min() < radii.max() <= 2
    passes.clear()
    greedy = ensy.thought_sphere(model, "the the the", 0)
    assert passes == []
    tip = greedy.vertices[np.linalg.norm(greedy.vertices, axis=1).argmax()]
    assert np.linalg.norm(tip) == pytest.approx(2)
    assert (
        np.degrees(np.arccos(tip @ greedy.directions[expected.argmax()] / 2)) < 1.5
    )  # half a cell's diagonal


def test_relaxing_keeps_the_peaks_and_moves_the_rest(tmp_path):
    open3d = pytest.importorskip("open3d")
    summed = ensy.thought_sphere("smollm2", "The capital of France is")
    request = SphereRequest(prompt="The capital of France is", relax=True)
    relaxed = results.run(request)
    moved = np.linalg.norm(relaxed.vertices - summed.vertices, axis=1)
    pins = surface.vertex_numbers(surface.nearest_cells(summed.directions[summed.peak_ids]))
    assert moved[pins].max() < 1e-5 < 0.02 < moved.max() < 0.5
    (file := tmp_path / "sphere.ply").write_bytes(request.export(relaxed, ".ply"))
    np.testing.assert_allclose(open3d.io.read_triangle_mesh(file).vertices, relaxed.vertices, atol=1e-6)


def test_a_contrast_searches_the_whole_vocabulary():
    prompts = {"prompt": "The capital of France is", "prompt2": "The capital of Italy is"}
    found = results.run(ContrastRequest(**prompts))
    first, second = (ensy.thought_sphere("smollm2", prompt).probabilities for prompt in prompts.values())
    assert {change.token for change in found.changes[:2]} == {"␣Paris", "␣Rome"}
    assert found.distance == pytest.approx(np.abs(first - second).sum() / 2, rel=1e-4)
