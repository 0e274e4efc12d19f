import re
import zipfile
from contextvars import copy_context

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from support.tiny_models import held_words

import ensy_core as ensy
from ensy_core.base.trust import for_visitor
from ensy_core.files.kept import keep
from ensy_core.semantics import cleaning, words
from ensy_core.semantics.compact import CompactRows
from ensy_core.spaces.judgements import similarity_scores


def scores(space):
    """On the pairs of lower-case words."""
    rows = [row for row, label in enumerate(space.labels) if re.fullmatch("[a-z]{2,}", label)]
    lower = ensy.make_space([space.labels[row] for row in rows], space.vectors[rows])
    return [score.spearman for score in similarity_scores(lower).values()]


def cloud(count=300, width=20):
    return ensy.make_space(
        [f"w{n}" for n in range(count)], np.random.default_rng(0).normal(1, 1, (count, width))
    )


def test_the_default_space():
    space = ensy.word_space("gpt2")
    assert len(space) == 32_254
    assert scores(space) == pytest.approx([0.484, 0.710], abs=3e-3)
    assert ensy.analogy(space, " king", "man", "woman ")[0][0] == "queen"


def test_smollm2_needs_its_leading_components_removed():
    assert scores(ensy.word_space("smollm2", remove=0)) == pytest.approx([0.244, 0.373], abs=3e-3)
    assert scores(ensy.word_space("smollm2")) == pytest.approx([0.532, 0.627], abs=3e-3)


@pytest.mark.parametrize("kind", ["qwen2", "gemma2"])
def test_other_tokenizers_give_their_whole_words(tiny_model, kind):
    space = ensy.word_space(tiny_model(kind), centre=False)
    assert {word for word in held_words() if len(word) > 1} <= set(space.labels)
    assert space.vectors == pytest.approx(ensy.load_space(tiny_model(kind), space.labels).vectors)


def test_cleaning_agrees_with_scikit_learn():
    space = cloud()
    pca = PCA(2).fit(space.vectors)
    expected = normalize(space.vectors - pca.inverse_transform(pca.transform(space.vectors)))
    assert ensy.word_space(space, remove=2).vectors == pytest.approx(expected, abs=1e-4)


def test_own_vectors_stay_as_they_are(tmp_path):
    space = cloud()
    ensy.write_vectors(space, tmp_path / "own.npz")
    for source in (space, tmp_path / "own.npz", keep(space)):
        assert ensy.word_space(source).vectors == pytest.approx(space.vectors)
    assert np.abs(ensy.word_space(keep(space), centre=True).vectors.mean(axis=0)).max() < 0.02


@pytest.mark.parametrize("options", [{"remove": 20}, {"remove": -1}, {"remove": 1, "centre": False}])
def test_impossible_cleaning_is_refused(options):
    with pytest.raises(ensy.EnsyError):
        ensy.word_space(cloud(), **options)


def test_a_large_table_is_compact_and_still_a_space(monkeypatch, tmp_path):
    monkeypatch.setattr(cleaning, "_LARGE", 1000)
    space, large = cloud(), ensy.word_space(cloud())
    assert large.vectors.nbytes < 0.45 * space.vectors.nbytes
    assert dict(ensy.neighbors(large, "w1")) == pytest.approx(dict(ensy.neighbors(space, "w1")), abs=3e-4)
    assert ensy.project(large, "pca").coords == pytest.approx(ensy.project(space, "pca").coords, abs=1e-2)
    ensy.write_vectors(large, tmp_path / "large.txt")
    assert ensy.read_vectors(tmp_path / "large.txt").vectors == pytest.approx(space.vectors, abs=3e-4)
    assert large.vectors @ large.vectors[0] == pytest.approx(space.vectors @ space.vectors[0], abs=3e-4)


def test_glove_comes_from_the_hub_once(hub, tmp_path, monkeypatch, forget):
    monkeypatch.setattr(cleaning, "_LARGE", 1000)
    space, stages = cloud(width=300), set()
    hub.repos["stanfordnlp/glove"] = folder = tmp_path / "glove"
    folder.mkdir()
    with zipfile.ZipFile(folder / "glove.6B.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for width in (50, 300):
            rows = zip(space.labels, space.vectors[:, :width], strict=True)
            archive.writestr(
                f"glove.6B.{width}d.txt", "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in rows)
            )
    visitor = copy_context()
    visitor.run(for_visitor.set, True)
    visitor.run(words._glove, True, 0, lambda stage, _: stages.add(stage))
    assert stages

    monkeypatch.setattr(words, "read_vectors", None)  # a restart finds the compact table in the cache
    forget()
    glove = visitor.run(ensy.word_space, "GloVe 6B")
    assert isinstance(glove.vectors, CompactRows)
    assert np.asarray(glove.vectors) == pytest.approx(
        normalize(space.vectors - space.vectors.mean(0)), abs=1e-4
    )
    assert hub.sent == {"glove.6B.zip": (folder / "glove.6B.zip").stat().st_size}
