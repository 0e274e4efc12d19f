"""Shapes of data that users' files have and a model's lexicon has not."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.files import glove, read, unit

import ensy_core as ensy
from ensy_core.geometry.engines import ENGINES
from ensy_core.spaces.projection import score


def space_of(rows):
    return read(glove([f"w{row}" for row in range(len(rows))], rows))


def measure(space, engine):
    return score(space, ensy.project(space, engine))


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_rows_left_out_change_no_metric():
    rows = normal(25, 6)
    labels = [f"w{row}" for row in range(25)]
    text = "zero 0 0 0 0 0 0\n" + glove(labels, rows) + "hole 1 nan 1 1 1 1\nfar 1 1 inf 1 1 1\n"
    dirty, clean = measure(read(text), "pca"), measure(space_of(rows), "pca")
    assert dirty.quality.n == dirty.manifest()["total_tokens"] == 25
    assert dirty.scores() == clean.scores()


@pytest.mark.parametrize("engine", ENGINES)
def test_copies_coincide_and_two_runs_agree(engine):
    rows = normal(30, 40)
    first, second = (ensy.project(space_of([*rows, *[rows[3]] * 20]), engine).coords for _ in range(2))
    assert (first[30:] == first[3]).all()
    assert len(np.unique(first, axis=0)) == 30
    np.testing.assert_array_equal(first, second)


def test_a_layout_identical_to_its_data_is_perfect_despite_ties_and_a_duplicate():
    corners = [[x, y, z] for x in (-1, 0, 1) for y in (-1, 0, 1) for z in (-1, 0, 1) if x or y or z]
    space = space_of([*corners, corners[0]])
    quality = ensy.coranking(space.vectors, space.vectors, range(1, 26))
    assert (set(quality.q_nx.values()), set(quality.b_nx.values())) == ({1}, {0})
    for side in (quality.original, quality.layout):
        assert not (side.indices == np.arange(27)[:, None]).any()


def test_seven_points_at_k_5_use_the_second_normaliser():
    space, coords = space_of(normal(7, 5)), np.random.default_rng(1).normal(size=(7, 3))
    high, low = (cdist(points, points).argsort().argsort() for points in (space.vectors, coords))
    penalty = np.maximum(high - 5, 0)[low <= 5].sum()
    quality = ensy.coranking(space.vectors, coords, [5])
    assert penalty > 0
    assert quality.trustworthiness[5] == pytest.approx(1 - 2 * penalty / (7 * (7 - 5) * (7 - 5 - 1)))
    assert all(0 <= scores[5] <= 1 for scores in (quality.trustworthiness, quality.continuity, quality.q_nx))


@pytest.mark.parametrize(
    ("engine", "name"), [("tsne", "perplexity"), ("umap", "n_neighbors"), ("isomap", "n_neighbors")]
)
def test_parameters_are_lowered_for_five_points(engine, name):
    layout = ensy.project(space_of(normal(5, 6)), engine)
    assert np.isfinite(layout.coords).all()
    assert any(note.startswith(f"{name} was lowered") for note in layout.notes)


@pytest.mark.parametrize("engine", ENGINES)
def test_one_or_two_points_or_dimensions(engine):
    for count in (1, 2):
        with pytest.raises(ensy.EnsyError, match="or more different points"):
            measure(space_of(normal(count, 4)), engine)
    flat = measure(space_of(normal(20, 2)), engine)
    assert np.isfinite(flat.layout.coords).all()
    assert flat.quality.trustworthiness[3] > 0.8  # a random layout scores 0.5
    line = read("20 1\n" + glove(range(20), normal(20, 1)))  # as directions, these are two points
    if ENGINES[engine].linear:
        assert len(np.unique(measure(line, engine).layout.coords, axis=0)) == 2
    else:
        with pytest.raises(ensy.EnsyError, match="different points"):
            measure(line, engine)


def test_isomap_keeps_far_clusters_apart_and_reports_the_bridge():
    layout = ensy.project(space_of(0.02 * normal(40, 10) + np.repeat(np.eye(10)[:2], 20, axis=0)), "isomap")
    distances = cdist(layout.coords, layout.coords)
    assert distances[:20, 20:].min() > max(distances[:20, :20].max(), distances[20:, 20:].max())
    assert any("bridg" in note for note in layout.notes)


def test_umap_keeps_an_outlier():
    coords = ensy.project(space_of([*(0.02 * normal(40, 10) + np.eye(10)[0]), -np.eye(10)[0]]), "umap").coords
    assert coords.shape == (41, 3)
    assert np.isfinite(coords).all()


def test_nearness_is_by_direction_and_scaling_a_row_changes_nothing():
    plain, scaled = read("a 1 0\nb 0.9 0.1\nc 10 10\n"), read("a 1e-9 0\nb 900 100\nc 10 10\n")
    for space in (plain, scaled):
        assert [label for label, _ in ensy.neighbors(space, "a", k=2)] == ["b", "c"]
        np.testing.assert_allclose(space.vectors, unit([[1, 0], [0.9, 0.1], [1, 1]]), atol=1e-7)
