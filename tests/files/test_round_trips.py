"""What ENSy writes, it reads back unchanged, and other programs read it too."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.files import LOOK_ALIKES, MARKUP, assert_same, read, unzipped, zipped
from support.gensim_reference import KeyedVectors

import ensy_core as ensy
from ensy_core.base.spreadsheet import to_csv
from ensy_core.files import vector_bytes
from ensy_core.files.formats import WRITERS
from ensy_core.spaces.space import Origin

WHOLE = [".npz", ".parquet", ".json", ".zip"]
AWKWARD = [
    *LOOK_ALIKES,
    *MARKUP,
    "new york",
    "\u00a0",
    ". . .",
    " king",
    "",
    "'",
    "''",
    "'=1",
    "a\tb",
    "a\r\nb",
    "e\u0301",
    "1.5",
    "word",
]


def space_of(labels, dimensions=4, **more):
    vectors = np.random.default_rng(0).normal(size=(len(labels), dimensions))
    return ensy.make_space(labels, vectors, Origin("Mine", epoch=3), **more)


def again(space, suffix):
    return read(vector_bytes(space, suffix), f"saved{suffix}")


@pytest.mark.parametrize("suffix", [*WHOLE, ".csv", ".tsv"])
def test_awkward_labels_and_columns(suffix):
    numbers = [str(row) for row in range(len(AWKWARD))]
    space = space_of(AWKWARD, columns={"d0": numbers, "=word": AWKWARD[::-1], "label": numbers})
    assert_same(again(space, suffix), space)


@pytest.mark.parametrize("suffix", WHOLE)
def test_origin_token_ids_and_layouts(suffix):
    coords = np.random.default_rng(1).normal(size=(5, 3))
    layouts = {"solid": coords, "partial": np.where(np.arange(5)[:, None] == 2, np.nan, coords[:, :2])}
    space = space_of(list("abcde"), token_ids=np.arange(5) * 7, layouts=layouts)
    back = again(space, suffix)
    assert replace(back.origin, format=None) == space.origin
    np.testing.assert_equal((back.token_ids, back.layouts), (space.token_ids, space.layouts))


@pytest.mark.parametrize("suffix", WRITERS)
@given(
    labels=st.lists(st.text(max_size=5) | st.sampled_from(AWKWARD), min_size=1, max_size=5),
    dimensions=st.integers(1, 4),
)
def test_any_space_comes_back_or_is_refused_when_written(suffix, labels, dimensions):
    space = space_of(labels, dimensions)
    try:
        data = vector_bytes(space, suffix)
    except ensy.EnsyError as error:
        assert suffix in (".txt", ".vec", ".bin", ".json") or "two or more" in str(error)  # noqa: PT017
    else:
        assert_same(read(data, f"saved{suffix}"), space)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.vec.gz"])
def test_gensim_reads_what_ensy_writes_and_the_reverse(tmp_path, name):

    space, binary = space_of(["king", "café", "堡"], 50), name.endswith(".bin")
    theirs = KeyedVectors.load_word2vec_format(ensy.write_vectors(space, tmp_path / name), binary=binary)
    assert theirs.index_to_key == space.labels
    np.testing.assert_array_equal(theirs.vectors, space.vectors)
    theirs.save_word2vec_format(str(tmp_path / name), binary=binary)
    assert_same(ensy.read_vectors(tmp_path / name), space)


def test_numpy_and_pandas_read_what_ensy_writes():
    space = space_of(["a", "b"], columns={"kind": ["x", "y"]})
    arrays = np.load(io.BytesIO(vector_bytes(space, ".npz")), allow_pickle=False)
    frame = pd.read_parquet(io.BytesIO(vector_bytes(space, ".parquet")))
    assert arrays["labels"].tolist() == frame["label"].tolist() == space.labels
    np.testing.assert_array_equal([arrays["vectors"], np.stack(frame["vector"])], [space.vectors] * 2)


def test_the_checkpoint_schema():
    from sklearn.decomposition import PCA

    space = space_of(list("abcdefgh"))
    written, pca = json.loads(vector_bytes(space, ".json")), PCA(2).fit(space.vectors)
    assert [written[key] for key in ("epoch", "vocab_size", "embed_dim")] == [3, 8, 4]
    np.testing.assert_allclose(written["pca_variance"], pca.explained_variance_ratio_, atol=1e-5)
    coords = [written["coords_2d"][word] for word in written["words"]]
    np.testing.assert_allclose(np.abs(coords), np.abs(pca.transform(space.vectors)), atol=1e-5)


def test_formulas_are_inert_in_csv():
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1"]
    for text in (vector_bytes(space_of(formulas), ".csv").decode(), to_csv([{"label": f} for f in formulas])):
        assert [row[0] for row in csv.reader(io.StringIO(text))][1:] == [f"'{f}" for f in formulas]


def test_labels_edited_in_a_bundle_outrank_its_record():
    files = unzipped(vector_bytes(space_of(["a", "b"]), ".zip"))
    assert read(zipped(files | {"metadata.tsv": "x\ny\n"}), "edited.zip").labels == ["x", "y"]


def test_version_1_files_open_and_later_ones_are_refused():
    record = '{"version":1,"origin":{"name":"Mine"},"labels":["a"],'
    record += '"columns":{"k":["x"]},"token_ids":[5],"layouts":{}}'
    stored = f'{{"words":["a"],"embeddings":{{"a":[1,0]}},"ensy":{record}}}'
    assert (
        read(stored, "v.json").columns
        == read('"label","k",ensy1_0,ensy1_1\r\n"a","x",1,0\r\n', "v.csv").columns
        == {"k": ["x"]}
    )
    with pytest.raises(ensy.EnsyError, match="later release"):
        read(stored.replace('"version":1', '"version":2'), "v.json")


def test_a_refused_write_leaves_the_old_file(tmp_path):
    (target := tmp_path / "v.txt").write_text("precious")
    with pytest.raises(ensy.EnsyError, match="cannot hold"):
        ensy.write_vectors(space_of(["fine", "two\nlines"]), target)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_a_version_1_parquet_file_opens_whole():
    record = {"version": 1, "origin": {"name": "Mine"}, "labels": ["a", "b"], "columns": {"label": ["x", ""]}}
    record |= {"token_ids": [5, 6], "layouts": {"xy": [[0, 1], [None, None]]}}
    cells = {"label": ["a", "b"], "label (metadata)": ["x", ""], "vector": [[1.0, 0], [0, 1.0]]}
    pq.write_table(pa.table(cells, metadata={"ensy": json.dumps(record)}), out := io.BytesIO())
    space = read(out.getvalue(), "v.parquet")
    assert (space.origin.name, space.columns, space.token_ids.tolist()) == (
        "Mine",
        {"label": ["x", ""]},
        [5, 6],
    )
    np.testing.assert_array_equal(space.layouts["xy"], [[0, 1], [np.nan, np.nan]])
