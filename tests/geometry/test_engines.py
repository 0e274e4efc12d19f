import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ortho_group
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.manifold import Isomap
from sklearn.manifold._t_sne import _joint_probabilities_nn, _kl_divergence
from sklearn.neighbors import kneighbors_graph

import ensy_core as ensy
from ensy_core.base.progress import silent
from ensy_core.geometry import neighbours
from ensy_core.geometry.align import fitted, rotation
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.engines.tsne import affinities_of, descend, exact_gradient, start_of


def space_of(n=150, d=20, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(n, d)) * 0.75 ** np.arange(d) + 0.3
    return ensy.make_space([str(row) for row in range(n)], vectors)


@pytest.mark.parametrize("shape", [(150, 20), (15, 40)])
@pytest.mark.parametrize(
    ("engine", "reference"), [("pca", PCA(3)), ("pca_nc", TruncatedSVD(3, algorithm="arpack"))]
)
def test_linear_engines_equal_scikit_learn(engine, reference, shape):
    space = space_of(*shape)
    expected = reference.fit_transform(space.vectors.astype(float))
    np.testing.assert_allclose(np.abs(ensy.project(space, engine).coords), np.abs(expected), atol=1e-4)


def test_isomap_equals_scikit_learn():
    space = space_of()
    expected = Isomap(n_neighbors=15, n_components=3, metric="cosine").fit_transform(space.vectors)
    np.testing.assert_allclose(pdist(ensy.project(space, "isomap").coords), pdist(expected), atol=1e-3)


def test_the_tsne_gradient_is_the_slope_of_scikit_learns_divergence():
    rng = np.random.default_rng(0)
    layout, pairs = rng.normal(size=(40, 3)) * 3, rng.random(40 * 39 // 2)
    pairs /= 2 * pairs.sum()
    expected = approx_fprime(layout.ravel(), lambda flat: _kl_divergence(flat, pairs, 2, 40, 3)[0])
    quarter = exact_gradient(layout, sparse.csr_array(squareform(pairs)))
    np.testing.assert_allclose(4 * quarter.ravel(), expected, atol=1e-6)


@pytest.mark.parametrize("perplexity", [2, 5, 30])
def test_the_tsne_affinities_equal_scikit_learns(perplexity):
    space, k = space_of(), 3 * perplexity
    graph = kneighbors_graph(space.vectors.astype(float), k, mode="distance", metric="cosine")
    expected = _joint_probabilities_nn(graph.power(2), perplexity, 0).toarray()
    np.testing.assert_allclose(affinities_of(space.cloud, perplexity, silent).toarray(), expected, atol=2e-6)


def test_the_tsne_optimiser_takes_opentsnes_steps():
    reference = pytest.importorskip("openTSNE")
    cloud, phases = space_of().cloud, ((15, 12.0), (15, 1.0))
    affinities, start = affinities_of(cloud, 5, silent), start_of(cloud, 3)
    expected = reference.TSNEEmbedding(
        start.copy(),
        reference.affinity.PrecomputedAffinities(sparse.csr_matrix(affinities)),
        negative_gradient_method=lambda layout, P, **_: (0.0, exact_gradient(layout, P)),
    )
    for steps, exaggeration in phases:
        expected.optimize(steps, exaggeration=exaggeration, inplace=True)
    np.testing.assert_allclose(descend(start, affinities, phases, silent), expected, atol=1e-3)
    assert np.ptp(expected) > 1


@pytest.mark.parametrize("engine", [name for name, engine in ENGINES.items() if "seed" in engine.parameters])
def test_a_seed_fixes_the_layout_and_another_is_off_protocol(engine):
    first, again, other = (
        ensy.project(space_of(), engine, **seed) for seed in ({}, {"seed": 42}, {"seed": 1})
    )
    np.testing.assert_array_equal(first.coords, again.coords)
    assert not np.allclose(first.coords, other.coords)
    assert (first.protocol, again.protocol, other.protocol) == (True, True, False)
    assert ensy.coranking(space_of().vectors, first.coords).trustworthiness[10] > 0.9


def test_neighbours_are_found_once_for_all_engines(monkeypatch):
    searches = []
    search = neighbours._search
    monkeypatch.setattr(neighbours, "_search", lambda *given: searches.append(1) or search(*given))
    space = space_of()
    for engine in ENGINES:
        ensy.project(space, engine)
    assert len(searches) == 1


@pytest.mark.parametrize(
    ("engine", "stage"), [("tsne", "Running t-SNE"), ("isomap", "paths"), ("umap", "Running UMAP")]
)
def test_raising_from_progress_cancels(engine, stage):
    def cancel(now, fraction):
        if stage in now:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ensy.project(space_of(2000), engine, progress=cancel)


@pytest.mark.parametrize(
    ("engine", "parameters", "cause"),
    [
        ("mds", {}, "no engine"),
        ("pca", {"seed": 1}, "takes none"),
        ("umap", {"n_neighbors": 2.5}, "whole number"),
    ],
)
def test_bad_parameters_are_refused(engine, parameters, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.project(space_of(), engine, **parameters)


def test_alignment_undoes_a_rigid_move():
    rng = np.random.default_rng(0)
    target = fitted(rng.normal(size=(50, 3)), 14)
    moved = fitted(7 * target @ ortho_group.rvs(3, random_state=rng) + 100, 14)
    np.testing.assert_allclose(moved @ rotation(moved, target), target, atol=1e-3)
