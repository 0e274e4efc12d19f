import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine
from sklearn.decomposition import PCA

import ensy_core as ensy
from ensy_core.semantics import views
from ensy_core.semantics.axes import fit_bank
from ensy_core.semantics.bank import Bank, axis_between, built_in_bank, parse_bank

SIZE = [("large", "small"), ("big", "tiny")]


@pytest.fixture(scope="module")
def space():
    return ensy.word_space("gpt2")


def vector(space, word):
    return space.vectors[space.labels.index(word)].astype(float)


def test_scores_are_cosines_with_the_mean_difference(space):
    axis = np.mean([vector(space, high) - vector(space, low) for high, low in SIZE], axis=0)
    scores = ensy.axis_scores(space, SIZE, [" whale", "mouse"])
    assert scores == pytest.approx([1 - cosine(vector(space, w), axis) for w in ("whale", "mouse")], abs=1e-6)
    assert scores[0] > scores[1]
    assert ensy.axis_scores(space, [pair[::-1] for pair in SIZE], ["whale", "mouse"]) == pytest.approx(
        -scores
    )


@pytest.mark.parametrize(
    ("pairs", "words"),
    [([], ["cat"]), (["up", "down"], ["cat"]), (SIZE, "cat"), (SIZE, [" "]), ([("up", "up")], ["cat"])],
)
def test_bad_axes_are_refused(space, pairs, words):
    with pytest.raises(ensy.EnsyError):
        ensy.axis_scores(space, pairs, words)


def test_the_built_in_bank_fits_the_default_space(space):
    fitted = fit_bank(space, built_in_bank()).fitted
    assert len(fitted) >= 40
    assert "odel-labelled" in built_in_bank().about
    assert [word for axis in fitted for word in axis.absent] == []
    gender = next(axis for axis in fitted if axis.name == "gender")
    differences = [vector(space, high) - vector(space, low) for high, low in gender.pairs]
    left_out = [1 - cosine(own, sum(differences) - own) for own in differences]
    assert (gender.agreement, gender.weak) == (pytest.approx(np.mean(left_out), abs=1e-5), False)


def test_unrelated_anchors_make_a_weak_axis_even_when_they_repeat(space):
    words = np.random.default_rng(0).choice(space.labels, 16).tolist()
    axes = [
        axis_between(words[:8], words[8:]),
        axis_between(words[1:4], words[4:9]),
        axis_between(["up"], words),
    ]
    paired, crossed, lone = fit_bank(space, Bank(axes=axes)).fitted
    assert max(abs(paired.agreement), abs(crossed.agreement)) < 0.06
    assert (paired.weak, crossed.weak, lone.weak, lone.agreement) == (True, True, True, None)


def test_discovery_agrees_with_scikit_learn(space):
    found = views.wander(space, built_in_bank(), "king", 50)
    assert found.axes[found.salient[0]].name == "royalty"
    assert found.labels[1:11] == [word for word, _ in ensy.neighbors(space, "king")]
    pca = PCA(3, svd_solver="full")
    expected = pca.fit_transform([vector(space, word) for word in found.labels[1:]])
    assert np.abs(found.along[1:]) == pytest.approx(np.abs(expected), abs=1e-4)
    assert [direction.share for direction in found.directions] == pytest.approx(
        pca.explained_variance_ratio_, abs=1e-5
    )
    assert [direction.high[0] for direction in found.directions] == [
        found.labels[1 + row] for row in found.along[1:].argmax(0)
    ]
    assert [direction.resembles for direction in found.directions] == ["royalty", None, None]


def test_nothing_is_named_by_chance(space):
    anchors = sorted({word for axis in built_in_bank().axes for pair in axis.pairs for word in pair})
    noise = ensy.make_space(anchors, np.random.default_rng(0).normal(size=(len(anchors), 12)))
    found = [views.wander(noise, built_in_bank(), word, 50) for word in anchors[::40]]
    assert {direction.resembles for view in found for direction in view.directions} == {None}
    assert all(axis.weak for axis in found[0].axes)


def test_the_analogy_says_what_it_hides(space):
    worked = views.worked_analogy(space, "king", "man", "woman", 5)
    assert (worked.answers[0][0], worked.hidden[0][0]) == ("queen", "king")
    assert "“king” itself" in worked.caveat()
    assert np.linalg.norm(worked.plane[0] - worked.plane[2]) == pytest.approx(
        np.linalg.norm(vector(space, "king") - vector(space, "woman")), abs=1e-5
    )


@given(st.integers(2, 12), st.integers(1, 6), st.integers(0, 99))
def test_small_spaces_with_equal_rows_give_finite_views(count, width, seed):
    vectors = np.random.default_rng(seed).choice([-1.0, 1.0], (count, width))
    space = ensy.make_space(["large", "small", *"abcdefghij"][:count], vectors)
    found = views.wander(space, built_in_bank(), "large", 50)
    assert sorted(found.labels) == sorted(space.labels)
    assert len(set(found.angles[1:].tolist())) == count - 1
    pair = views.pair(space, built_in_bank(), "large", "small", 5)
    assert all(np.isfinite(part).all() for part in (found.along, found.positions, pair.cosines))


def test_a_saved_bank_opens_whole():
    bank = built_in_bank().with_axes([axis_between(["“hôt”", "<b>"], ["cold"])])
    assert parse_bank(bank.content()) == bank
    assert parse_bank('[{"pairs": [[" hot", "cold"]]}]').axes[0].name == "cold–hot"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ({"version": 2, "axes": [{"pairs": SIZE}]}, "version"),
        ([{"pairs": SIZE}, {"name": "x", "pairs": [["a", "b"], ["c"]]}], "axes 2 pairs 2"),
        ([{"pairs": SIZE}] * 2, "two axes are named"),
    ],
)
def test_a_faulty_bank_is_explained(content, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        parse_bank(content if isinstance(content, str) else json.dumps(content))
