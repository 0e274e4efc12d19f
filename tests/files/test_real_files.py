"""Files that other programs wrote."""

import json

import numpy as np
import pytest
from support.files import unit
from support.gensim_reference import KeyedVectors, datapath

import ensy_core as ensy
from ensy_core.files.layouts import placed


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("test_glove.txt", {"no_header": True}),
        ("lee_fasttext.vec", {}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("pang_lee_polarity_fasttext.vec", {"unicode_errors": "backslashreplace"}),
    ],
)
def test_gensims_files_read_as_gensim_reads_them(name, options):
    space, theirs = (
        ensy.read_vectors(datapath(name)),
        KeyedVectors.load_word2vec_format(datapath(name), **options),
    )
    assert space.labels == theirs.index_to_key
    np.testing.assert_allclose(space.vectors, unit(theirs.vectors), atol=2e-6)


def test_fasttexts_own_binary_is_told_from_word2vecs():
    with pytest.raises(ensy.EnsyError, match="whole fastText model"):
        ensy.read_vectors(datapath("crime-and-punishment.bin"))


def test_word2vec_with_crlf(shared_data):
    space = ensy.read_vectors(shared_data / "weat" / "weat_w2v.txt")
    assert (space.vectors.shape, space.labels[0], space.notes) == ((347, 300), "management", [])


def test_the_projectors_iris(shared_data):
    space = ensy.read_vectors(shared_data / "vector-files" / "oss_demo_projector_config.json")
    kinds, *measures = space.columns.values()
    assert (len(space), kinds.count("Iris-setosa")) == (150, 50)
    np.testing.assert_allclose(space.vectors, unit(np.array(measures, float).T), atol=1e-6)


def test_the_projectors_bookmark_of_a_filtered_view(shared_data):
    file = shared_data / "vector-files" / "word2vec_full_bookmarks.txt"
    (bookmark,) = json.loads(file.read_text())
    space, layout = placed(ensy.add_layout(ensy.make_space(range(71_291), np.ones((71_291, 2))), file))
    first = space.labels.index(str(bookmark["filteredPoints"][0]))
    assert len(space) == 101
    assert layout.coords[first] == pytest.approx(
        [bookmark["projections"][0][f"linear-{a}"] for a in "xy"] + [0]
    )


def test_a_checkpoint(shared_data):
    file = shared_data / "vector-files" / "embeddings_epoch10.json"
    space, stored = ensy.read_vectors(file), json.loads(file.read_text())
    assert (space.labels, space.origin.epoch) == (stored["words"], 10)
    np.testing.assert_allclose(space.vectors[1], stored["embeddings"]["of"], atol=1e-6)
    assert space.layouts["coords_2d"][1].tolist() == stored["coords_2d"]["of"]
