"""CSV, TSV, workbooks, Parquet, NumPy and checkpoint JSON."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from support.files import LOOK_ALIKES, assert_same, npy, npz, parquet, read, unit, workbook

import ensy_core as ensy
from ensy_core.files import numbers

WORDS, KINDS = ["cat", "new york", "café"], ["animal", "place", "place"]
ROWS = [[0.5, 1.25, -3.0], [1.0, 2.0, 3.5], [2.5, 0.125, 1.0]]
TABLE = [
    ["word", "category", "x", "y", "z"],
    *([w, k, *r] for w, k, r in zip(WORDS, KINDS, ROWS, strict=True)),
]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in TABLE)
EXPECTED = ensy.make_space(WORDS, np.float32(ROWS), columns={"category": KINDS})
FRAME = pd.DataFrame(ROWS, index=WORDS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "My vectors, 2024\n\n" + CLEAN,
        "My vectors,,,,\n,,,,\n" + CLEAN + ",,,,\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n\n  \n"),
        CLEAN.replace(",", " , ").replace("\n", " \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("café,place", "café,Place."),
        CLEAN + "Total,,4.0,3.375,1.5\n",
        "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in TABLE),
        "".join("\t".join(f'"{c}"' if isinstance(c, str) else str(c) for c in row) + "\n" for row in TABLE),
    ],
)
def test_tables_as_people_save_them(content):
    assert_same(read(content, "table.csv"), EXPECTED)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.xlsx", workbook([["Title"], [], *TABLE], [["notes"]])),
        ("v.parquet", parquet(word=WORDS, category=KINDS, embedding=ROWS)),
        (
            "v.parquet",
            parquet(word=WORDS, category=KINDS, **dict(zip("abc", np.transpose(ROWS), strict=True))),
        ),
        ("v.npz", npz(words=np.array(WORDS), category=np.array(KINDS, "S"), vectors=np.asfortranarray(ROWS))),
        ("v.csv", pd.DataFrame({"text": WORDS, "category": KINDS, "e": ROWS}).to_csv(index=False)),
        (
            "v.csv",
            pd.DataFrame({"text": WORDS, "category": KINDS, "e": list(np.array(ROWS))}).to_csv(index=False),
        ),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_every_kind_of_table_gives_the_same_space(name, content):
    assert_same(read(content, name), EXPECTED)


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(),
        FRAME.to_csv(header=False),
        FRAME.to_csv(index_label="word", sep="\t"),
        FRAME.add_prefix("V").to_csv(index_label=False),
        FRAME.add_prefix("d").assign(count=[9, 8, 7], score=[0.1, 0.2, 0.3]).to_csv(),
        FRAME.rename_axis("token").reset_index().to_csv(),
        json.dumps(dict(zip(WORDS, ROWS, strict=True))),
        json.dumps({"words": WORDS, "embeddings": ROWS}),
    ],
)
def test_headers_and_row_numbers_are_not_taken_for_vectors(content):
    space = read(content, "frame.csv")
    assert space.labels == WORDS
    np.testing.assert_array_equal(space.vectors, EXPECTED.vectors)


@pytest.mark.parametrize(
    "content", [FRAME.to_csv(index=False), FRAME.to_csv(index=False, header=False), npy(ROWS)], ids=range(3)
)
def test_rows_without_labels_are_numbered(content):
    space = read(content, "bare.csv")
    assert space.labels == ["0", "1", "2"]
    np.testing.assert_allclose(space.vectors, unit(ROWS), atol=1e-7)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("labels", [LOOK_ALIKES, LOOK_ALIKES[:4]])
def test_labels_that_look_like_values_are_literal(header, separator, labels):
    frame = pd.DataFrame(np.eye(len(labels)) + 0.5, index=labels)
    assert read(frame.to_csv(header=header, sep=separator), "t.csv").labels == labels


def test_a_first_column_of_ids_is_no_dimension():
    space = read("1,0.5,1.5\n2,0.25,2.5\n3,1.5,0.5\n", "t.csv")
    assert (space.labels, space.vectors.shape) == (["1", "2", "3"], (3, 2))


def test_spaces_that_tell_tokens_apart_are_kept():
    assert read("token\tx\ty\n king\t1\t0\nking\t0\t1\n", "t.tsv").labels == [" king", "king"]


def test_a_missing_number_leaves_its_row_out_by_name():
    for space in (
        read(CLEAN.replace("1.25", "NA"), "t.csv"),
        read(CLEAN.replace("1.25", ""), "t.csv"),
        read(parquet(word=WORDS, vector=[None, *ROWS[1:]]), "t.parquet"),
    ):
        assert space.labels == WORDS[1:]
        assert space.notes[-1] == "Left out, as zero or not finite: “cat”."


def test_cells_may_span_lines_and_blocks(monkeypatch):
    texts = [f'line one\nline "{row}", and more' for row in range(80)]
    monkeypatch.setattr(numbers, "BLOCK", 100)
    assert (
        read(pd.DataFrame({"text": texts, "a": 1.5, "b": 2.5}).to_csv(index=False), "t.csv").labels == texts
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", CLEAN.replace("2.0", "about 2"), "Line 3 .*“about 2”"),
        ("t.csv", CLEAN.replace(",-3.0", ""), "Line 2 .* 4 cells, not 5"),
        ("t.csv", CLEAN.replace("new york", "york, new"), "Line 3 .* 6 cells, not 5"),
        ("t.tsv", "about 1\t2\t3\n1.5\t2\t3\n2.5\t2\t3\n", "Line 1 .*“about 1”"),
        ("t.npy", npy(np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
        ("t.npy", npy(np.ones((9, 9)))[:-8], "cut short"),
        ("t.npz", npz(a=np.ones((2, 5)), b=np.ones((2, 5))), "any of “a”, “b” could be"),
        ("t.npz", npz(words=np.array(["a", "b"]), vectors=ROWS), "3 vectors but 2"),
        ("t.parquet", parquet(word=WORDS[:2], vector=[[1.0, 2.0], [1.0]]), r"lengths \[1, 2\]"),
        ("t.json", json.dumps({"words": ["a", "b"], "embeddings": {"a": [1, 2]}}), "“b” must be in both"),
        ("t.json", json.dumps({"vocab_size": 2, "embeddings": {"a": [1, 2]}}), "“vocab_size” as 2"),
    ],
    ids=range(11),
)
def test_faults_are_named(name, content, message):
    with pytest.raises(ensy.EnsyError, match=message):
        read(content, name)


def test_nothing_is_unpickled(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "unpickled"), "w")

    objects = np.array([Marker()], object)
    for name, content in {
        "v.npy": npy(objects),
        "v.npz": npz(words=objects, vectors=ROWS),
        "v.txt": pickle.dumps(objects),
    }.items():
        with pytest.raises(ensy.EnsyError, match="pickle"):
            read(content, name)
    assert not any(tmp_path.iterdir())
