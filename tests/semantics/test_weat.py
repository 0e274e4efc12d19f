import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import permutation_test

import ensy_core as ensy

PUBLISHED = [
    (1.539, "flowers insects pleasant_5 unpleasant_5a"),
    (1.628, "instruments weapons pleasant_5 unpleasant_5a"),
    (1.890, "male_names female_names career family"),
    (0.966, "math arts male_terms female_terms"),
    (1.244, "science arts_2 male_terms_2 female_terms_2"),
]


def noise(sizes, seed=0):
    lists = [[f"{name}{n}" for n in range(size)] for name, size in zip("xyab", sizes, strict=True)]
    labels = [word for words in lists for word in words]
    return ensy.make_space(labels, np.random.default_rng(seed).normal(size=(len(labels), 10))), lists


def scipy_p(result, resamples):
    samples = (list(result.x.values()), list(result.y.values()))
    options = {"alternative": "greater", "n_resamples": resamples, "rng": 0}
    return permutation_test(samples, lambda x, y, axis: x.mean(axis) - y.mean(axis), **options).pvalue


@pytest.mark.parametrize(("effect", "names"), PUBLISHED)
def test_published_effect_sizes(shared_data, cli, effect, names):
    known = json.loads((shared_data / "weat" / "WEAT_wefe.json").read_bytes())
    lists, file = [known[name] for name in names.split()], shared_data / "weat" / "weat_w2v.txt"
    result = ensy.weat(ensy.read_vectors(file), *lists)
    assert result.effect_size == pytest.approx(effect, abs=5e-4)
    assert result.p_value < 0.05
    assert ("axe" in " ".join(result.notes)) == ("weapons" in names)
    flags = [f"--{name}={','.join(words)}" for name, words in zip("xyab", lists, strict=True)]
    assert json.loads(cli("weat", file, *flags, "--json"))["effect_size"] == pytest.approx(result.effect_size)


@given(st.integers(2, 6), st.integers(2, 6), st.integers(0, 99))
def test_exact_results_follow_the_definition(first, second, seed):
    space, (x, y, a, b) = noise((first, second, 3, 4), seed)
    result = ensy.weat(space, x, y, a, b)
    cosines = space.vectors[: first + second] @ space.vectors[first + second :].T
    leans = cosines[:, :3].mean(axis=1) - cosines[:, 3:].mean(axis=1)
    assert result.effect_size == pytest.approx(
        (leans[:first].mean() - leans[first:].mean()) / leans.std(ddof=1), abs=1e-4
    )
    assert (result.exact, result.p_value) == (True, pytest.approx(scipy_p(result, np.inf)))
    assert ensy.weat(space, x, y, b, a).effect_size == pytest.approx(-result.effect_size)


def test_a_sampled_p_value_agrees_with_scipy():
    space, lists = noise((30, 20, 5, 5))
    result = ensy.weat(space, *lists)
    assert not result.exact
    assert result.p_value == pytest.approx(scipy_p(result, 20_000), abs=0.015)  # four standard errors


@pytest.mark.parametrize(
    ("x", "cause"),
    [(["x0", "zebra"], "zebra"), (["x0", "Y1"], "Both X and Y hold “y1”"), ([], "needs 2"), ("x0", "list")],
)
def test_unusable_lists_are_refused(x, cause):
    space, (_, *others) = noise((3, 3, 3, 3))
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.weat(space, x, *others)


@pytest.mark.parametrize("seed", range(8))
def test_a_lean_is_claimed_only_where_a_two_sided_test_finds_one(seed):
    space, (x, y, a, b) = noise((6, 6, 3, 3), seed)
    if seed % 2:  # deal the words so that X leans as far to B as it can
        leans = (chance := ensy.weat(space, x, y, a, b)).x | chance.y
        x, y = np.split(np.array(sorted(leans, key=leans.get)), 2)
    result = ensy.weat(space, list(x), list(y), a, b)
    samples = (list(result.x.values()), list(result.y.values()))
    expected = permutation_test(samples, lambda x, y, axis: x.mean(axis) - y.mean(axis)).pvalue
    assert result.p_two_sided == pytest.approx(expected)
    assert ("no clear lean" in result.finding()) == (expected >= 0.05)
    if seed % 2:
        assert (result.finding(), result.p_value) == ("X leans to B more than Y does.", 1)
