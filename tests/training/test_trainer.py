import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.topics import TOPIC_OF, topic_lines

import ensy_core as ensy
from ensy_core.training.corpus import prepare
from ensy_core.training.pairs import batches
from ensy_core.training.settings import Settings
from ensy_core.training.skipgram import SkipGram

LINES = topic_lines()


@pytest.fixture(scope="module")
def run():
    return ensy.train_word2vec(LINES)


def drawn(corpus, **settings):
    return list(batches(corpus, Settings(**settings), np.random.default_rng(0)))


@pytest.mark.parametrize(("dimensions", "negatives"), [(100, 5), (7, 2), (300, 11)])
def test_steps_equal_autograd(dimensions, negatives):
    import torch

    random = np.random.default_rng(0)
    model = SkipGram(12, dimensions, random)
    model.vectors *= 20  # far enough from zero for the sigmoid to bend
    model.contexts *= 20
    centres = random.integers(12, size=40, dtype=np.uint32)
    targets = np.array([random.permutation(12)[: 1 + negatives] for _ in centres], np.uint32)
    v, u = (torch.tensor(table, requires_grad=True) for table in (model.vectors, model.contexts))
    optimiser, expected = torch.optim.SGD([v, u], lr=0.1), 0
    for centre, row in zip(centres.tolist(), targets.tolist(), strict=True):
        truth = torch.eye(1 + negatives)[0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            u[row] @ v[centre], truth, reduction="sum"
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        expected += loss.item()
    assert model.learn(centres, targets, 0.1) == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(model.vectors, v.detach(), atol=1e-5)  # float32 sums in another order
    np.testing.assert_allclose(model.contexts, u.detach(), atol=1e-5)
    np.testing.assert_allclose(
        model.beliefs(3, targets[0]), (u[targets[0].tolist()] @ v[3]).sigmoid().detach(), atol=1e-5
    )


@given(st.integers(1, 20), st.sampled_from([0, 0.01, None]))
def test_pairs_are_every_two_survivors_of_a_line_within_the_window(window, subsample):
    corpus = prepare("\n".join(LINES[:110]), 1)
    found = drawn(corpus, window=window, epochs=1, subsample=subsample, negatives=30)
    ids, lines = corpus.ids[found[0].survivors].tolist(), corpus.lines[found[0].survivors].tolist()
    expected = Counter(
        (ids[i], ids[j])
        for i in range(len(ids))
        for j in range(max(0, i - window), min(len(ids), i + window + 1))
        if i != j and lines[i] == lines[j]
    )
    pairs = (pair for b in found for pair in zip(b.centres.tolist(), b.targets[:, 0].tolist(), strict=True))
    assert Counter(pairs) == expected
    assert (len(ids) == len(corpus.ids)) == (subsample == 0)


def test_subsampling_and_negatives_follow_their_formulas():
    corpus = prepare("\n".join(LINES), 1)
    found = drawn(corpus, subsample=0.005, epochs=40)
    epochs = {batch.epoch: batch.survivors for batch in found}
    assert not np.array_equal(epochs[1], epochs[2])
    kept = np.bincount(corpus.ids[np.concatenate(list(epochs.values()))])
    shares = corpus.counts / corpus.counts.sum()
    np.testing.assert_allclose(kept / (40 * corpus.counts), np.sqrt(0.005 / shares), rtol=0.06)  # 4 sigma
    negatives = np.bincount(np.concatenate([batch.targets[:, 1:].ravel() for batch in found]))
    np.testing.assert_allclose(negatives / negatives.sum(), shares**0.75 / sum(shares**0.75), rtol=0.03)
    assert negatives[0] / negatives.sum() > 1.3 * kept[0] ** 0.75 / sum(kept**0.75)  # not the thinned counts


def test_topics_emerge_from_a_random_start(run):
    def share_in_topic(space):
        found = [(word, near) for word in TOPIC_OF for near, _ in ensy.neighbors(space, word, 5)]
        return np.mean([TOPIC_OF[word] == TOPIC_OF.get(near) for word, near in found])

    assert share_in_topic(run.checkpoints[0]) < 0.4
    assert share_in_topic(run.checkpoints[10]) == 1
    assert len(run.losses) == 10
    assert 6 * np.log(2) > run.losses[0] > run.losses[-1]  # a coin toss on each of six targets
    assert "too small to learn dependable meanings" in run.checkpoints[10].notes[0]


def test_checkpoints_are_true_copies_and_a_seed_fixes_them(run):
    assert [space.origin.epoch for space in run.checkpoints] == list(range(11))
    assert len({space.vectors.tobytes() for space in run.checkpoints}) == 11
    same, other = ensy.train_word2vec(map(str.split, LINES)), ensy.train_word2vec(LINES, seed=43)
    for mine, again in zip(run.checkpoints, same.checkpoints, strict=True):
        np.testing.assert_array_equal(mine.vectors, again.vectors)
    assert same.losses == run.losses != other.losses


def test_the_report_counts_this_run_and_quotes_a_real_pair():
    report = ensy.train_word2vec([*LINES, "rare words"], subsample=0, epochs=2).report
    assert (report.words_read, report.distinct_read, report.words, report.vocabulary) == (8002, 44, 8000, 42)
    assert report.pairs == [800 * 2 * (9 + 8 + 7)] * 2
    example = report.example
    assert " ".join(word for word, _ in example.passage) in "\n".join(LINES)
    assert (example.centre, "centre") in example.passage
    assert (example.targets[0], "window") in example.passage
    assert np.shape(example.beliefs) == (3, 6)
    np.testing.assert_allclose(example.beliefs[0], 0.5, atol=0.01)


def test_raising_from_progress_cancels():
    stages = []

    def stop(stage, fraction):
        stages.append(stage)
        if "epoch 3" in stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ensy.train_word2vec(LINES, progress=stop)
    assert stages[-1] == "Training, epoch 3 of 10"


def test_the_pairs_are_never_all_in_memory(run):
    lines = [" ".join(LINES)] * 12
    tracemalloc.start()
    pairs = ensy.train_word2vec(lines, window=20, subsample=0, epochs=1).report.pairs[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < pairs * 7 * 4 / 5  # a fifth of their ids


def test_runs_that_cannot_fit_or_blow_up_are_refused(monkeypatch):
    with pytest.raises(ensy.EnsyError, match="Lower the learning rate"):
        ensy.train_word2vec(LINES, learning_rate=1)
    monkeypatch.setenv("ENSY_MEMORY_GB", "0.1")
    with pytest.raises(ensy.EnsyError, match="101 checkpoints of 42 words would take 17 MB"):
        ensy.train_word2vec(LINES, epochs=100, dimensions=1000)
