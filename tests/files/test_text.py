"""GloVe, word2vec and fastText files."""

import gzip
import struct

import numpy as np
import pytest
from support.files import LOOK_ALIKES, assert_same, glove, read, unit

import ensy_core as ensy
from ensy_core.files import numbers, vector_bytes

CLEAN = "2 3\na 1 0 0.5\nb 0 1 -2e-1\n"
SPACED = ["new york", "\u00a0", ". . .", "apollo 11", "a  b", "\u2028", "\x85", "#", "{"]


def test_the_line_of_counts_is_optional_and_binding():
    headed, bare = read("2 3\na 1 0 0\nb 0 1 0\n"), read("a 1 0 0\nb 0 1 0\n")
    assert_same(headed, bare)
    assert (headed.labels, headed.vectors.tolist()) == (["a", "b"], [[1, 0, 0], [0, 1, 0]])
    assert (headed.origin.format, bare.origin.format, headed.notes) == ("word2vec text", "GloVe text", [])
    with pytest.raises(ensy.EnsyError, match="3 rows but it has 2: 1 row is missing"):
        read("3 3\na 1 0 0\nb 0 1 0\n")
    with pytest.raises(ensy.EnsyError, match="1 row is extra"):
        read("1 3\na 1 0 0\nb 0 1 0\n")


@pytest.mark.parametrize("counts", ["", f"{len(SPACED)} 3\n"])
@pytest.mark.parametrize("labels", [SPACED, SPACED[::-1]])
def test_tokens_with_spaces_survive_exactly(counts, labels):
    rows = np.random.default_rng(0).normal(size=(len(labels), 3))
    space = read(counts + glove(labels, rows))
    assert space.labels == labels
    np.testing.assert_allclose(space.vectors, unit(rows), atol=1e-6)
    assert_same(read(vector_bytes(space, ".txt")), space)


def test_labels_that_look_like_values_are_literal_and_searchable():
    space = read(glove(LOOK_ALIKES, np.eye(5) + 0.5))
    assert space.labels == LOOK_ALIKES
    for label in LOOK_ALIKES:
        assert {other for other, _ in ensy.neighbors(space, label, k=4)} == set(LOOK_ALIKES) - {label}


@pytest.mark.parametrize("binary", [False, True])
def test_bytes_that_are_not_utf8_stay_distinct(binary):
    numbers = struct.pack("<2f", 1, 0.5) if binary else b"1 0.5"
    space = read(
        b"3 2\n" + b"".join(b"%s %s\n" % (token, numbers) for token in (b"caf\xc3", b"caf\xc4", b"caf"))
    )
    assert space.labels == ["caf\\xc3", "caf\\xc4", "caf"]
    assert "shown escaped" in space.notes[0]


def test_rows_with_no_direction_are_left_out_by_name():
    space = read("zero 0 0\na 3 4\nhole nan 1\nfar 1 -inf\nb 0 1e-60\nc 1e200 0\n")
    assert space.labels == ["a", "b", "c"]
    np.testing.assert_allclose(space.vectors, [[0.6, 0.8], [0, 1], [1, 0]])
    assert space.notes == ["Left out, as zero or not finite: “zero”, “hole”, “far”."]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n"),
        "\n" + CLEAN.replace("\n", "\n\n  \n"),
        CLEAN.replace(" ", "   "),
        CLEAN.replace(".", ","),
        CLEAN.replace(" -", " −"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
        "a\t1 0 0.5\nb\t0 1 -0.2\n",
        "2 3\na\t1\t0\t0.5\nb\t0\t1\t-0.2\n",
    ],
)
def test_files_as_people_save_them(content):
    assert_same(read(content), read(CLEAN))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 0 0\n\nb 0 1\nc 1 1 1\n", r"Line 3 .*“b”.* 2 numbers where 3"),
        ("a 1 0 0\nb 0 1 0 5\nc 1 1 1\n", r"Line 2 .* 4 numbers where 3"),
        ("2 2\na 0.5 0.1 0.2\nb 0.5 0.1 0.2\n", r"Line 2 .* 3 numbers where 2"),
        ("a 1 0 0\nb 0 oops 0\nc 1 1 1\n", "Line 2 .*“oops” where a number"),
        ("My vectors\na 1 0 0\nb 0 1 0\n", "Line 1 .*“My”"),
        ("a 1,234 2,345\nb 3,456 4,567\n", "decimals or thousands"),
        ("", "is empty"),
        ("cat\ndog\n", "holds no vectors"),
    ],
)
def test_faults_are_named(content, message):
    with pytest.raises(ensy.EnsyError, match=message):
        read(content)


def test_a_bare_matrix_loses_no_column_to_labels():
    assert read("0.5 1.5 2\n1.5 0.5 1\n").vectors.shape == (2, 3)
    assert read("17 0.5 2\n4 0.5 1\n").labels == ["17", "4"]


def test_blocks_join_up_and_lines_are_counted_across_them(monkeypatch):
    rows = np.random.default_rng(1).normal(size=(300, 4)).round(5)
    labels = [f"\ufeffword {row}x" if row % 50 == 9 else f"\ufeffw{row}" for row in range(300)]
    text = "300 4\n" + glove(labels, rows)
    whole = read(text)
    monkeypatch.setattr(numbers, "BLOCK", 200)
    assert_same(read(text), whole)
    assert whole.labels == labels
    with pytest.raises(ensy.EnsyError, match="Line 302 "):
        read(text + "short 1.0\n")


def test_progress_can_cancel():
    class Stop(Exception):
        pass

    def progress(stage, fraction):
        raise Stop

    with pytest.raises(Stop):
        read(CLEAN, progress=progress)


def test_binary_that_is_cut_short_says_so():
    data = vector_bytes(read(CLEAN), ".bin")
    with pytest.raises(ensy.EnsyError, match="1 row is missing"):
        read(data[:-3], "v.bin")
    assert read(CLEAN, "text-in-disguise.bin").origin.format == "word2vec text"
