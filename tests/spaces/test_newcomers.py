import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import ensy_core as ensy
from ensy_core.spaces.word_sets import word_sets


def place(words, **of):
    return ensy.run(ensy.request("place", of=of, words=words))


@pytest.mark.parametrize("engine", ["tsne", "pca"])
def test_an_added_word_has_its_exact_neighbours(engine):
    space, projection = ensy.load_space("bert"), ensy.run(ensy.request("project", engine=engine))
    (dog,) = place(["dog", "Dog", "bank"], engine=engine).newcomers  # the last is in the lexicon

    def ten(points, point):
        rows = NearestNeighbors(n_neighbors=10).fit(points).kneighbors([point], return_distance=False)[0]
        return {space.labels[row] for row in rows}

    original = ten(space.vectors, ensy.load_space("bert", ["dog"]).vectors[0])
    seen = ten(projection.layout.coords, dog.coords)
    assert {kind: set(words) for kind, words in dog.neighbours.items()} == {
        "true": original & seen,
        "false": seen - original,
        "missing": original - seen,
    }
    assert original & seen


def test_a_word_put_back_keeps_as_many_neighbours_as_the_others_do():
    words = ensy.load_space("bert").labels[::20]
    of = {"engine": "tsne", "without": words}
    kept = np.mean([len(word.neighbours["true"]) for word in place(words, **of).newcomers]) / 10
    assert kept > 0.8 * ensy.run(ensy.request("project", **of)).quality.q_nx[10]


def test_what_cannot_be_added_is_named(tmp_path):
    assert "Left out" in place(["🦒"]).notes[0]
    ensy.write_vectors(ensy.load_space("bert"), tmp_path / "own.npz")
    with pytest.raises(ensy.EnsyError, match="only its own rows"):
        place(["dog"], model=str(tmp_path / "own.npz"))


@pytest.mark.parametrize("name", word_sets())
def test_a_word_set_ships_whole_with_its_classes(name):
    projection = ensy.run(ensy.request("project", words=name))
    assert [label.lstrip("≈").lower() for label in projection.labels] == [*map(str.lower, word_sets()[name])]
    assert projection.silhouette > 0
