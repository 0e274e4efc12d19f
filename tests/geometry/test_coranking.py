import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score

import ensy_core as ensy
from ensy_core.geometry import distances
from ensy_core.geometry.coranking import rank_matrix
from ensy_core.geometry.neighbours import Cloud
from ensy_core.geometry.silhouette import cosine_silhouette
from ensy_core.geometry.vectors import unit_rows


def sample(n=300, d=40, seed=0):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(n, d)) * np.linspace(3, 0.3, d)
    return vectors, (vectors[:, :3] + rng.normal(size=(n, 3))).astype(np.float32)


def ranks(matrix):
    np.fill_diagonal(matrix, -1)
    return matrix.argsort(axis=1, kind="stable").argsort(axis=1)


def textbook_matrix(high, low):
    matrix = np.zeros((len(high), len(high)), int)
    np.add.at(matrix, (ranks(high), ranks(low)), 1)
    return matrix[1:, 1:]


def textbook_scores(q, k):
    """Straight from the blocks of the co-ranking matrix, as Lee and Verleysen write them."""
    n = len(q) + 1
    excess = np.arange(1, n - k)
    worst = n * k * (2 * n - 3 * k - 1) if k < n / 2 else n * (n - k) * (n - k - 1)
    return {
        "trustworthiness": 1 - 2 / worst * (excess @ q[k:, :k]).sum(),
        "continuity": 1 - 2 / worst * (q[:k, k:] @ excess).sum(),
        "q_nx": q[:k, :k].sum() / (k * n),
        "b_nx": (np.triu(q[:k, :k], 1).sum() - np.tril(q[:k, :k], -1).sum()) / (k * n),
    }


@given(n=st.integers(3, 40), seed=st.integers(0, 10_000))
def test_every_score_equals_the_textbook_at_every_k_with_ties(n, seed):
    rng = np.random.default_rng(seed)
    # Four entries of one half make exact unit rows, so ties are ties in any arithmetic.
    vectors = rng.permuted(np.tile([0.5] * 4 + [0.0] * 20, (n, 1)), axis=1)
    coords = rng.integers(0, 4, (n, 3))
    quality = ensy.coranking(vectors, coords, ks=range(1, n - 1))
    q = textbook_matrix(cdist(vectors, vectors, "cosine"), cdist(coords, coords))
    for k in quality.ks:
        assert {name: curve[k] for name, curve in quality.curves().items()} == pytest.approx(
            textbook_scores(q, k)
        )
        assert 0 <= quality.trustworthiness[k] <= 1
    np.testing.assert_array_equal(rank_matrix(vectors, coords).counts, q)


def test_agrees_with_scikit_learn():
    vectors, coords = sample()
    quality = ensy.coranking(vectors, coords, ks=(1, 10, 50))
    for k in quality.ks:
        # A near-tie can swap in float32, which moves a score by about 1e-6.
        expected = trustworthiness(vectors, coords, n_neighbors=k, metric="cosine")
        assert quality.trustworthiness[k] == pytest.approx(expected, abs=1e-5)


def test_agrees_with_zadu_globally_and_for_each_point():
    from zadu.measures import local_continuity_meta_criteria, trustworthiness_continuity

    vectors, coords = sample()
    unit, quality = unit_rows(vectors), ensy.coranking(vectors, coords)
    for k in (5, 20):
        scores = trustworthiness_continuity.measure(unit, coords, k)
        assert quality.trustworthiness[k] == pytest.approx(scores["trustworthiness"], abs=1e-5)
        assert quality.continuity[k] == pytest.approx(scores["continuity"], abs=1e-5)
        _, local = local_continuity_meta_criteria.measure(unit, coords, k, return_local=True)
        np.testing.assert_allclose(quality.qnx_local[k] - k / (len(unit) - 1), local["local_lcmc"], atol=1e-6)


def test_local_balance_and_neighbour_lists_follow_the_ranks():
    vectors, coords = sample(120)
    high, low = ranks(cdist(vectors, vectors, "cosine")), ranks(cdist(coords, coords))
    quality = ensy.coranking(vectors, coords)
    near, seen = (high > 0) & (high <= 10), (low > 0) & (low <= 10)
    np.testing.assert_allclose(quality.bnx_local[10], (np.sign(low - high) * (near & seen)).sum(axis=1) / 10)
    found = quality.probe(7, 10)
    for kind, expected in {"true": near & seen, "false": seen & ~near, "missing": near & ~seen}.items():
        rows, cosines = zip(*found[kind], strict=True)
        assert set(rows) == set(np.flatnonzero(expected[7]))
        np.testing.assert_allclose(
            cosines, 1 - cdist(vectors[[7]], vectors[list(rows)], "cosine")[0], atol=1e-6
        )


def test_a_shuffled_layout_scores_as_chance():
    vectors, coords = sample()
    quality = ensy.coranking(vectors, np.random.default_rng(1).permutation(coords))
    assert quality.trustworthiness[10] == pytest.approx(0.5, abs=0.03)
    assert quality.q_nx[10] == pytest.approx(10 / 299, abs=0.015)


@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e30, 0), (1, 1e9)])
def test_a_layouts_units_do_not_matter(scale, shift):
    vectors, coords = sample(100)
    moved = ensy.coranking(vectors, coords.astype(float) * scale + shift)
    assert moved.q_nx == ensy.coranking(vectors, coords).q_nx


def test_no_square_matrix_is_held():
    vectors, coords = sample(8000, 24)
    tracemalloc.start()
    ensy.coranking(vectors, coords)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 8000 * 4 / 2


@pytest.mark.parametrize(
    ("vectors", "coords", "ks", "cause"),
    [
        (np.eye(5), np.eye(4), None, "5 vectors but 4"),
        (np.eye(5), np.eye(5), [4], "from 1 to 3"),
        (np.eye(5), np.eye(5), [1.5], "whole number"),
        (np.eye(2), np.eye(2), None, "3 or more"),
        (np.diag([1, 1, 0, 1]), np.eye(4), None, "Vector 2 is zero"),
        (np.eye(4), np.diag([1, np.nan, 1, 1]), None, "Position 1"),
        ([[1, 2], [3]], np.eye(2), None, "equal length"),
    ],
)
def test_bad_input_is_refused_by_its_cause(vectors, coords, ks, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.coranking(vectors, coords, ks)


@given(seed=st.integers(0, 1000), count=st.integers(2, 30))
def test_silhouettes_agree_with_scikit_learn(seed, count):
    vectors, coords = sample(60, 20, seed)
    classes = [f"c{value}" for value in np.random.default_rng(seed).integers(0, count, 60)]
    assert ensy.silhouette(coords, classes) == pytest.approx(silhouette_score(coords, classes), abs=1e-5)
    expected = silhouette_score(vectors, classes, metric="cosine")
    assert cosine_silhouette(unit_rows(vectors), classes) == pytest.approx(expected, abs=1e-5)


def test_one_class_has_no_silhouette():
    assert ensy.silhouette(np.eye(3), ["a"] * 3) is None


@given(st.integers(0, 2**32), st.integers(8, 90), st.sampled_from([4, 40]), st.booleans())
def test_the_gpus_code_ranks_as_the_cpus_does_ties_included(seed, n, d, tied):
    """Run on the CPU. With 16 ones a row, every distance is exact and most of them tie."""
    random = np.random.default_rng(seed)
    vectors, coords = sample(n, d, seed)
    if tied:
        vectors = random.permuted(np.tile(np.arange(40) < 16, (n, 1)), axis=1).astype(float)
        coords = random.integers(0, 3, (n, 3))

    def found():
        quality = ensy.coranking(vectors, coords, [1, n - 2])
        return quality.original, quality.layout, Cloud(unit_rows(vectors)).nearest(5)

    expected = found()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distances, "Distances", distances.DeviceDistances)
        patch.setattr(distances, "BLOCK_CELLS", 100)
        for ours, theirs in zip(found(), expected, strict=True):
            for name, values in vars(ours).items():
                np.testing.assert_allclose(values, getattr(theirs, name), atol=1e-5)
