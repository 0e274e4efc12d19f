from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gensim_reference import KeyedVectors, datapath

import ensy_core as ensy
from ensy_core.semantics.compact import compact
from ensy_core.semantics.similarity import similarity
from ensy_core.spaces.judgements import RATINGS, rated_pairs, similarity_scores
from ensy_core.spaces.lookup import AbsentWord, look_up, word_of


def random_space(labels, width=24, seed=0):
    return ensy.make_space(labels, np.random.default_rng(seed).normal(size=(len(labels), width)))


def peer_of(space):
    peer = KeyedVectors(space.vectors.shape[1])
    peer.add_vectors(space.labels, space.vectors)
    return peer


def assert_same(ours, theirs, tolerance=1e-5):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [cosine for _, cosine in ours] == pytest.approx([cosine for _, cosine in theirs], abs=tolerance)


def test_agrees_with_gensim():
    space = random_space([f"w{n}" for n in range(3000)])
    peer = peer_of(space)
    assert_same(ensy.neighbors(space, "w7", 25), peer.most_similar("w7", topn=25))
    assert_same(ensy.analogy(space, "w1", "w2", "w3"), peer.most_similar(["w1", "w3"], ["w2"]))
    assert similarity(space, "w1", "w2") == pytest.approx(peer.similarity("w1", "w2"), abs=1e-6)


def test_analogy_leaves_out_every_spelling_of_its_inputs():
    space = ensy.make_space(["a", "A", "b", "c", "d"], [[1, 0], [1, 0.01], [0, 1], [0.1, 1], [1, 0.5]])
    assert [word for word, _ in ensy.analogy(space, "a", "b", "c")] == ["d"]
    assert ensy.analogy(space, "a", "b", "c", keep_inputs=True)[0][0] == "a"


def test_case_and_spacing_matter_only_where_the_space_tells_them_apart():
    space = random_space(["Apple", "apple", "Paris", "New_York", "café", "_"])
    typed = {
        "Apple": 0,
        " apple ": 1,
        "APPLE": 1,
        " Apple": 0,
        "paris": 2,
        "new  york": 3,
        "CAFE\u0301": 4,
        "_": 5,
    }
    assert {word: word_of(space, word).row for word in typed} == typed
    found, absent = look_up(space, ["paris", "", "Paris", "rome"])
    assert ([word.row for word in found.values()], absent) == ([2, 2], ["rome"])


def test_an_absent_word_gets_suggestions():
    space = random_space(["king", "kind", "ice", "cream", "table"])
    for word, expected in {"kingg": "king", "ice cream": "ice", "Cable": "table"}.items():
        with pytest.raises(AbsentWord, match=f"Try “{expected}”") as refusal:
            ensy.neighbors(space, word)
        assert refusal.value.suggestions[0] == expected


@pytest.mark.parametrize(("word", "k"), [("", 3), (7, 3), ("a", 0), ("a", 1.5)])
def test_bad_arguments_are_refused(word, k):
    with pytest.raises(ensy.EnsyError):
        ensy.neighbors(random_space(["a", "b"]), word, k)


@given(st.integers(1, 400), st.integers(1, 41), st.integers(1, 30), st.integers(0, 99))
def test_a_compact_search_misses_nothing(count, width, k, seed):
    space = random_space([f"w{n}" for n in range(count)], width, seed)
    rows = compact(np.array_split(space.vectors, min(3, count)), space.vectors.shape)
    assert np.abs(np.asarray(rows) - space.vectors).max() < 1 / 4000  # half of one of 2 x 2032 levels
    found = [cosine for _, cosine in ensy.neighbors(replace(space, vectors=rows), "w0", k)]
    every = np.sort(np.clip(np.asarray(rows)[1:] @ rows[0], -1, 1))[::-1]
    assert found == pytest.approx(every[:k], abs=1e-6)


def test_scores_agree_with_gensim():
    words = sorted({word.lower() for name in RATINGS for pair in rated_pairs(name) for word in pair[:2]})
    space = random_space(words[::2] + words[1::4])
    for name, score in similarity_scores(space).items():
        _, spearman, absent = peer_of(space).evaluate_word_pairs(datapath(RATINGS[name]))
        assert score.spearman == pytest.approx(spearman.statistic, abs=1e-4)
        assert score.pairs / score.total == pytest.approx(1 - absent / 100)
    assert similarity_scores(random_space(["old", "new"]))["SimLex-999"].spearman is None
