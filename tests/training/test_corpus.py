import gzip
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow.parquet import write_table
from support.topics import topic_lines

import ensy_core as ensy
from ensy_core.spaces.english import is_noun_or_adjective
from ensy_core.training.corpus import prepare

TEXT = "\n".join(topic_lines(200))


def words_of(corpus):
    return [corpus.vocabulary[id] for id in corpus.ids]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("The well-known, “Quoted” (word)!", "the well known quoted word"),
        ("Don’t touch the kings' ''crown''", "don't touch the kings crown"),
        (" = = A heading = = ", ""),
        ("x = y <unk> @-@ 1999", "x y 1999"),
        ("Cafe\u0301 café ﬁne", "café café fine"),
        ("हिन्दी भाषा Привет", "हिन्दी भाषा привет"),
    ],
)
def test_cleaning(line, words):
    assert words_of(prepare(f"{TEXT}\n{line}", 1))[2000:] == words.split()


@given(
    st.lists(st.lists(st.sampled_from(["aa", "b", "ccc", "d1"]), max_size=6), max_size=8), st.integers(1, 6)
)
def test_counts_and_lines_equal_a_plain_count(extra, min_count):
    lines = [line.split() for line in TEXT.splitlines()] + extra
    counts = Counter(word for line in lines for word in line)
    corpus = prepare("\n".join(map(" ".join, lines)), min_count)
    common = [(word, count) for word, count in counts.most_common() if count >= min_count]
    assert list(zip(corpus.vocabulary, corpus.counts, strict=True)) == common
    expected = [(n, word) for n, line in enumerate(lines) for word in line if counts[word] >= min_count]
    assert list(zip(corpus.lines, words_of(corpus), strict=True)) == expected
    assert (corpus.words_read, corpus.distinct_read) == (counts.total(), len(counts))


def test_a_text_on_one_long_line_is_not_cut_inside_words():
    line = TEXT.replace("\n", " ") + " "
    np.testing.assert_array_equal(prepare(line * 200, 1).counts, 200 * prepare(line, 1).counts)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        TEXT.upper().encode("utf-16"),
        gzip.compress(TEXT.replace(" ", "\t").encode()),
    ],
    ids=["windows", "utf-16", "gzip"],
)
def test_a_file_however_saved_gives_the_same_vectors(data, tmp_path):
    (file := tmp_path / "corpus.txt").write_bytes(data)
    saved, clean = (ensy.train_word2vec(corpus, epochs=1) for corpus in (file, topic_lines(200)))
    np.testing.assert_array_equal(saved.checkpoints[1].vectors, clean.checkpoints[1].vectors)


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        ([], {}, "too small to learn from: it has 0 words"),
        (["the cat sat on the mat"] * 20, {}, "too small to learn from"),
        (["one two"] * 2000, {}, "2 different"),
        (TEXT.split(), {}, "not one word a line"),
        ([TEXT], {"subsample": 1e-12}, "raise the subsampling threshold"),
        ([TEXT], {"epochs": 0}, "epochs: .* 1"),
        ([TEXT], {"vector_size": 50}, "vector_size"),
        ("absent.txt", {}, "no file absent.txt"),
    ],
)
def test_refusals_name_their_cause(corpus, settings, message):
    with pytest.raises(ensy.EnsyError, match=message):
        ensy.train_word2vec(corpus, **settings)


def test_nouns_and_adjectives():
    kept, left = "king paris blue larger aardwolf", "the went quickly 1999 king's may x"
    assert list(filter(is_noun_or_adjective, f"{kept} {left}".split())) == kept.split()


def serve_wikitext(hub, folder, splits):
    (folder / "wikitext-2-raw-v1").mkdir()
    for split, lines in zip(("train", "validation", "test"), splits, strict=True):
        write_table(pa.table({"text": lines}), folder / f"wikitext-2-raw-v1/{split}-00000-of-00001.parquet")
    hub.repos["Salesforce/wikitext"] = folder


def test_wikitext_joins_the_three_splits(hub, tmp_path, api):
    serve_wikitext(hub, tmp_path, [[" = Title = \n", "", *topic_lines(100, seed)] for seed in range(3)])
    report = api.post("/api/word2vec", json={"corpus": "wikitext-2", "epochs": 1}).json()
    assert (report["corpus"], report["words_read"]) == ("WikiText-2", 3000)


def test_the_default_threshold_suits_real_wikitext(hub, tmp_path, shared_data):
    valid, test = ((shared_data / f"wikitext-2/{n}.txt").read_text().splitlines() for n in ("valid", "test"))
    serve_wikitext(hub, tmp_path, [valid[:100], valid[100:], test])
    chosen, fixed = (ensy.train_word2vec("wikitext-2", subsample=value) for value in (None, 1e-5))
    assert not {"unk", "@", "="} & set(chosen.checkpoints[0].labels)
    assert chosen.report.wordsim[-1].spearman > 0.28  # 0.34 to 0.38 over seeds
    assert fixed.report.wordsim[-1].spearman < 0.15
