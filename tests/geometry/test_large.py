"""What scoring a sample, searching roughly and the faithful engine promise."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_samples
from sklearn.neighbors import NearestNeighbors

import ensy_core as ensy
from ensy_core.base.progress import silent
from ensy_core.geometry import neighbours
from ensy_core.geometry.approximate import approximate_neighbours
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.engines.faithful import _slopes
from ensy_core.geometry.repulsion import repulsion


def clusters(n=600, count=6, d=30, seed=0):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, count, n)
    vectors = 2 * rng.normal(size=(count, d))[groups] + rng.normal(size=(n, d))
    return ensy.make_space([str(group) for group in groups], vectors), groups


def test_a_sample_gets_the_same_local_values_and_honest_intervals():
    space, groups = clusters()
    coords = ensy.project(space, "pca").coords
    whole, rng = ensy.coranking(space.vectors, coords), np.random.default_rng(0)
    covered = []
    for _ in range(60):
        part = ensy.coranking(space.vectors, coords, [10], rows=rng.choice(600, 150, replace=False))
        np.testing.assert_array_equal(part.bnx_local[10], whole.bnx_local[10][part.rows])
        covered += [
            abs(curve[10] - whole.curves()[name][10]) <= part.margins(10)[name]
            for name, curve in part.curves().items()
        ]
    assert 0.9 < np.mean(covered) < 0.99
    assert part.probe(int(part.rows[3]), 10) == whole.about(int(part.rows[3])).probe(int(part.rows[3]), 10)
    expected = silhouette_samples(coords, groups)[part.rows].mean()
    assert ensy.silhouette(coords, space.labels, rows=part.rows) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("n", "dimensions", "scale"), [(5, 3, 1), (3000, 2, 20), (3000, 3, 5), (900, 2, 1e-3)]
)
def test_the_trees_repulsion_is_near_the_sum_over_all_pairs(n, dimensions, scale):
    rng = np.random.default_rng(0)
    coords = np.float32(scale * (rng.normal(size=(n, 3)) + 3 * rng.integers(0, 3, (n, 3))))
    coords[:, dimensions:], coords[: n // 20] = 0, coords[0, 0] * (np.arange(3) < dimensions)
    gaps = coords[:, None].astype(float) - coords
    kernel = 1 / (1 + (gaps**2).sum(axis=2))
    exact, (push, mass) = (kernel[..., None] ** 2 * gaps).sum(axis=1), repulsion(coords)
    assert np.linalg.norm(push - exact) < 0.08 * np.linalg.norm(exact)
    assert mass == pytest.approx(kernel.sum() - n, rel=0.05)


def test_the_approximate_search_finds_most_neighbours_and_scores_stay_exact(monkeypatch):
    space, _ = clusters(4000, 40)
    indices, cosines = approximate_neighbours(space.vectors, 15, silent)
    exact = NearestNeighbors(n_neighbors=15).fit(space.vectors).kneighbors(return_distance=False)
    assert np.mean([len({*a} & {*b}) for a, b in zip(indices, exact, strict=True)]) > 14.5
    assert all(len({*found, row}) == 16 for row, found in enumerate(indices.tolist()))
    np.testing.assert_allclose(cosines, (space.vectors[indices] * space.vectors[:, None]).sum(2), atol=1e-5)

    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 1000)
    layout = ensy.project(space, flat=True)
    assert (layout.engine, "approximate search" in layout.notes[0]) == ("faithful", True)
    scores = ensy.coranking(space, layout, [10])
    assert scores.trustworthiness[10] == pytest.approx(
        trustworthiness(space.vectors, layout.coords, n_neighbors=10), abs=1e-4
    )
    assert scores.q_nx[10] > 0.35


def test_the_faithful_gradient_is_the_slope_of_its_loss():
    rng = np.random.default_rng(0)
    n, k, sharpness, hardness = 12, 3, 2.0, 0.6
    coords, radii = rng.normal(size=(n, 3)), rng.normal(size=(n, 1)) / 3
    true = np.array([np.roll(np.arange(n), -i)[1 : k + 1] for i in range(n)], np.int32)
    wanted = np.zeros((n, n), bool)
    np.put_along_axis(wanted, true, True, axis=1)

    def loss(points):
        squared = ((points[:, None] - points) ** 2).sum(axis=2) + np.eye(n)
        inside = 1 / (1 + np.exp(sharpness * (np.log(squared) - radii)))
        right = np.where(wanted, inside, 1 - inside)[~np.eye(n, dtype=bool)]
        return ((1 - hardness) * -np.log(right) + hardness * 2 * (1 - right)).sum() / (2 * sharpness)

    moves, everyone = np.zeros((n, 3), np.float32), np.tile(np.arange(n, dtype=np.int32), (n, 1))
    settings = np.float32([sharpness, hardness, 1, 0])
    given = (np.float32(coords), np.float32(radii), true, everyone, everyone[:, :0].copy(), np.array([k]))
    _slopes(*given, np.ones(1, np.float32), settings, 0, n, moves, np.zeros((n, 1), np.float32))
    steps = 1e-6 * np.eye(3 * n).reshape(-1, n, 3)
    expected = [(loss(coords + step) - loss(coords - step)) / 2e-6 for step in steps]
    np.testing.assert_allclose(moves.ravel(), expected, atol=2e-3)


def test_faithful_beats_the_protocol_on_words_it_was_not_tuned_on():
    words = ensy.load_space("gpt2", words=6400)
    space = words.take(range(6000, 6400))
    scores = {
        e: ensy.coranking(space.vectors, ensy.project(space, e).coords) for e in ("faithful", "umap", "tsne")
    }
    assert scores["faithful"].q_nx[10] >= max(scores["umap"].q_nx[10], scores["tsne"].q_nx[10]) + 0.04
    assert scores["faithful"].continuity[10] >= scores["umap"].continuity[10] - 0.02


@pytest.mark.parametrize("engine", ENGINES)
def test_a_flat_layout_is_flat_and_off_protocol(engine):
    space, _ = clusters(120)
    layout = ensy.project(space, engine, flat=True)
    assert (layout.coords.any(axis=0).tolist(), layout.protocol) == ([True, True, False], False)
    assert ensy.coranking(space.vectors, layout.coords).trustworthiness[10] > 0.75


@pytest.mark.parametrize("shape", [(80, 10), (10, 80)])
def test_anisotropy_equals_its_definitions(shape):
    vectors = np.random.default_rng(0).normal(size=shape) + 1
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    found = ensy.anisotropy(vectors)
    squares = TruncatedSVD(10).fit(unit).singular_values_ ** 2
    assert found.raw.mean_cosine == pytest.approx(1 - pdist(vectors, "cosine").mean(), abs=1e-6)
    assert found.centred.mean_cosine == pytest.approx(
        1 - pdist(unit - unit.mean(0), "cosine").mean(), abs=1e-6
    )
    assert found.raw.effective_dimension == pytest.approx(squares.sum() ** 2 / (squares**2).sum(), rel=1e-4)
    np.testing.assert_allclose(found.raw.spectrum, squares / squares.sum(), atol=1e-5)
