import json

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score, silhouette_score
from support.gensim_reference import KeyedVectors, datapath
from support.topics import TOPIC_OF, topic_lines

import ensy_core as ensy
from ensy_core.base import disk
from ensy_core.base.progress import silent
from ensy_core.tasks import results
from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_ask import OPENING, AskRequest
from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.training.atlas import chart


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    (file := tmp_path_factory.mktemp("text") / "topics.txt").write_text("\n".join(topic_lines()))
    return str(file)


@pytest.fixture(scope="module")
def run(corpus):
    return ensy.train_word2vec(corpus)


def keyed(space):

    vectors = KeyedVectors(space.vectors.shape[1])
    vectors.add_vectors(space.labels, space.vectors)
    return vectors


def test_the_shipped_run_is_what_training_gives():

    assert all(disk.shipped_file(task.key()).is_file() for task in (TrainRequest(), MapRequest()))
    shipped, fresh = results.run(TrainRequest()), TrainRequest().run(silent)
    assert (fresh.report.pairs, fresh.report.example.targets) == (shipped.pairs, shipped.example.targets)
    assert fresh.losses == pytest.approx(shipped.losses, abs=1e-4)  # other processors sum in another order
    last = fresh.checkpoints[10]
    reference = keyed(last).evaluate_word_pairs(datapath("wordsim353.tsv"))[1].statistic
    assert shipped.wordsim[-1].spearman == pytest.approx(reference, abs=2e-3)
    assert reference > 0.4 > 0.15 > abs(shipped.wordsim[0].spearman)

    atlas = results.run(MapRequest())
    assert (atlas.coords.shape, atlas.words[:2]) == ((11, 5000, 2), ["other", "first"])
    scored = ensy.coranking(atlas.cut_from(last).vectors, atlas.coords[10], [10]).trustworthiness[10]
    assert scored == pytest.approx(atlas.trust[10], abs=1e-3)
    assert scored > 0.9 > 0.7 > atlas.trust[0]
    (question,) = AskRequest.shipped()
    listed = results.run(question).history.rankings[10]
    assert [word for word, _ in listed] == [word for word, _ in ensy.neighbors(last, *question.words)]
    assert all(word in atlas.words for words in OPENING.values() for word in words)


@pytest.mark.parametrize("engine", ["tsne", "pca"])
def test_maps_show_groups_only_once_they_are_learned(run, engine):
    *partial, atlas = chart(dict(enumerate(run.checkpoints)), "nouns", engine)
    assert sorted(atlas.words) == sorted(TOPIC_OF)
    topics = [TOPIC_OF[word] for word in atlas.words]
    assert silhouette_score(atlas.coords[0], topics) < 0.1 < 0.6 < silhouette_score(atlas.coords[10], topics)
    assert adjusted_rand_score(topics, atlas.clusters) > 0.6  # eight clusters split the four topics
    assert all(len({TOPIC_OF[word] for word in words}) == 1 for words in atlas.cluster_words)
    for epoch, early in enumerate(partial):
        np.testing.assert_array_equal(early.coords, atlas.coords[: epoch + 1])
        turn = orthogonal_procrustes(atlas.coords[epoch + 1], atlas.coords[epoch])[0]
        np.testing.assert_allclose(turn, np.eye(2), atol=1e-3)
    vectors = atlas.cut_from(run.checkpoints[0]).vectors
    reference = trustworthiness(vectors, atlas.coords[0], n_neighbors=10, metric="cosine")
    assert atlas.trust[0] == pytest.approx(reference, abs=1e-3)


def test_answers_equal_gensim_at_each_epoch(corpus, run):
    def history(question, *words):
        return results.run(AskRequest(corpus=corpus, question=question, words=words)).history

    near, alike = history("neighbors", "Apple"), history("similarity", "apple", "iron")
    solved = history("analogy", "apple", "pear", "iron")
    for epoch in (0, 10):
        peer = keyed(run.checkpoints[epoch])
        assert dict(near.rankings[epoch]) == pytest.approx(dict(peer.most_similar("apple")), abs=1e-5)
        assert all(ranks[epoch] == peer.rank("apple", word) for word, ranks in near.ranks.items())
        assert alike.cosines[epoch] == pytest.approx(peer.similarity("apple", "iron"), abs=1e-5)
        cosines = peer.vectors @ peer.vectors.T
        assert alike.typical[epoch] == pytest.approx(cosines[np.triu_indices(42, 1)].mean(), abs=1e-5)
        expected = dict(peer.most_similar(["apple", "iron"], ["pear"]))
        assert dict(solved.rankings[epoch]) == pytest.approx(expected, abs=1e-5)


def test_exports_open_in_gensim_and_import_again(corpus, run, cli, tmp_path):

    cli("word2vec", corpus, "--out", tmp_path / "last.txt")
    written = KeyedVectors.load_word2vec_format(tmp_path / "last.txt")
    assert written.index_to_key == run.checkpoints[10].labels
    np.testing.assert_allclose(written.vectors, run.checkpoints[10].vectors, atol=1e-6)

    for epoch in (2, 5):
        cli("word2vec_checkpoint", corpus, "--epoch", epoch, "--out", tmp_path / f"{epoch}.json")
    saved = json.loads((tmp_path / "2.json").read_text())
    assert (saved["epoch"], saved["vocab_size"], len(saved["coords_2d"]["apple"])) == (2, 42, 2)
    files = ("--imported", tmp_path / "5.json", "--imported", tmp_path / "2.json")
    imported = json.loads(cli("word2vec_ask", "similarity", "apple", "iron", *files, "--json"))
    expected = [keyed(run.checkpoints[epoch]).similarity("apple", "iron") for epoch in (2, 5)]
    assert (imported["epochs"], imported["history"]["cosines"]) == ([2, 5], pytest.approx(expected, abs=1e-5))
    (tmp_path / "2.json").write_bytes((tmp_path / "5.json").read_bytes())
    with pytest.raises(ensy.EnsyError, match="both epoch 5"):
        cli("word2vec_map", *files)


def test_a_published_checkpoint_is_mapped(shared_data):
    atlas = results.run(MapRequest(imported=(str(shared_data / "vector-files/embeddings_epoch10.json"),)))
    assert (atlas.epochs, atlas.vocabulary) == ([10], 500)
    assert "the" not in atlas.words


def test_an_edited_file_is_trained_afresh(tmp_path):
    file, sizes = tmp_path / "corpus.txt", []
    for lines in (200, 300):
        file.write_text("\n".join(topic_lines(lines)))
        sizes.append(results.run(TrainRequest(corpus=str(file), epochs=1)).words_read)
    assert sizes == [2000, 3000]


def test_http_trains_on_a_sent_text_but_reads_no_file(api, corpus, run):
    kept = api.post("/api/word2vec_text", json={"text": "\n".join(topic_lines())}).json()
    assert api.post("/api/word2vec", json=kept).json()["losses"] == run.losses
    checkpoint = api.post("/api/word2vec_checkpoint", json=kept | {"epoch": 3}).json()
    np.testing.assert_allclose(checkpoint["embeddings"]["the"], run.checkpoints[3].vectors[0], atol=1e-6)
    for task, body, message in [
        ("word2vec", {"corpus": corpus}, "only from Python"),
        ("word2vec_map", {"imported": [corpus]}, "only from Python"),
        ("word2vec", {"corpus": "text:0"}, "not on the server"),
        ("word2vec_checkpoint", kept | {"epoch": 11}, "no epoch 11"),
        ("word2vec_ask", kept | {"question": "neighbors", "words": ["aple"]}, "Try “apple”"),
        ("word2vec_ask", kept | {"question": "analogy", "words": ["apple"]}, "is 3; got 1"),
    ]:
        assert message in api.post(f"/api/{task}", json=body).json()["error"]
