"""A file of labels beside the vectors."""

import numpy as np
import pytest
from support.files import LOOK_ALIKES, read, upload, workbook

import ensy_core as ensy
from ensy_core.spaces.classes import classes_of

THREE = "1\t0\t0\n0\t1\t0\n0\t0\t1\n"


def test_the_row_count_decides_whether_there_is_a_header():
    headed = read(THREE, metadata="animal\ncat\ndog\ncow\n")
    assert (headed.labels, headed.columns) == (["cat", "dog", "cow"], {})
    assert "“animal”, was read as a header" in headed.notes[0]
    bare = read(THREE, metadata="cat\tpet\ndog\tpet\ncow\tfarm\n")
    assert (bare.labels, bare.columns) == (headed.labels, {"column 2": ["pet", "pet", "farm"]})
    assert "no header" in bare.notes[0]


@pytest.mark.parametrize(
    ("labels", "count"), [("a\nb\n", 2), ("word\tcategory\na\tx\nb\ty\n", 2), ("a\nb\nc\nd\ne\n", 5), ("", 0)]
)
def test_another_count_is_refused_naming_both(labels, count):
    with pytest.raises(ensy.EnsyError, match=f"3 vectors but {count} labels"):
        read(THREE, metadata=labels)


@pytest.mark.parametrize(
    "labels",
    [
        LOOK_ALIKES,
        ['"', "a", '"', "b", "c"],
        ['"Heroes"', "a, b", "c, d", "e, f", "g, h"],
        ["a", " ", "\u00a0", ",", "b"],
    ],
)
def test_labels_are_literal(labels):
    vectors = "".join("\t".join(map(str, row)) + "\n" for row in np.eye(5))
    assert [label or " " for label in read(vectors, metadata="\n".join(labels)).labels] == labels


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.tsv", "Category\tWord\r\npet\tcat \r\n\r\npet\tdog\r\nfarm\tcow\r\n\r\n".encode("utf-16")),
        ("m.csv", "My labels;\nWord;Category\ncat;pet\ndog;pet\n;\ncow;farm\n".encode("utf-8-sig")),
        ("m.txt", "Word, Category\ncat, pet\ndog, pet\ncow, farm"),
        ("m.xlsx", workbook([["Word", "Category"], ["cat", "pet"], ["dog", "pet"], ["cow", "farm"]])),
    ],
    ids=range(4),
)
def test_label_files_as_people_save_them(name, content):
    space = ensy.read_vectors(upload("v.tsv", THREE), upload(name, content))
    assert (space.labels, space.columns) == (["cat", "dog", "cow"], {"Category": ["pet", "pet", "farm"]})


def test_metadata_stays_in_step_when_a_row_is_left_out():
    space = read(THREE.replace("0\t1", "0\t0", 1), metadata="word\tkind\na\tx\nb\ty\nc\tz\n")
    assert (space.labels, space.columns) == (["a", "c"], {"kind": ["x", "z"]})


def test_metadata_for_labelled_vectors_is_matched_by_label():
    space = read("a 1 0\nb 0 1\nc 1 1\n", metadata="word\tkind\nc\tz\na\tx\nb\ty\n")
    assert (space.labels, space.columns) == (["a", "b", "c"], {"kind": ["x", "y", "z"]})


def test_metadata_about_other_words_is_refused():
    with pytest.raises(ensy.EnsyError, match="“d”"):
        read("a 1 0\nb 0 1\nc 1 1\n", metadata="word\tkind\nc\tz\na\tx\nd\ty\n")


def test_a_measurement_becomes_five_ranges_and_a_class_stays_itself():
    cells = [*map(str, range(20, 0, -1)), ""]
    found = classes_of("height", cells)
    assert found.values == ["1 to 4", "5 to 8", "9 to 12", "13 to 16", "17 to 20", "(blank)"]
    assert (found.ranges, found.codes[[0, 19, 20]].tolist()) == (5, [4, 0, 5])
    assert len(classes_of("cluster", cells).values) == 21
