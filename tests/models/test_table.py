import shutil

import numpy as np
import pytest
import transformers
from support.tiny_models import PADDING, held_words

import ensy_core as ensy
from ensy_core.base.trust import for_visitor
from ensy_core.models.hub import locate
from ensy_core.models.loading import handle_of
from ensy_core.models.table import find_table, read_rows


def reference_rows(folder, ids):
    model = transformers.AutoModel.from_pretrained(folder)
    return model.get_input_embeddings().weight.detach().float().numpy()[ids]


@pytest.mark.parametrize("kind", ["qwen2", "gemma"])
def test_rows_from_the_hub_equal_the_models_and_no_other_weights_are_fetched(hub, tiny_model, kind):
    hub.repos["lab/tiny"] = folder = tiny_model(kind)
    ids = np.array([7, 3, 300, 3])
    repo = locate("lab/tiny")
    np.testing.assert_array_equal(read_rows(repo, ids), reference_rows(folder, ids))
    shards = [name for name in hub.sent if name.endswith(".safetensors")]
    assert len(list(folder.glob("*.safetensors"))) > 1
    assert shards == [find_table(repo).file]
    assert hub.sent[shards[0]] < (folder / shards[0]).stat().st_size / 2


@pytest.mark.parametrize("kind", ["qwen2", "gemma"])
def test_padding_rows_are_never_returned(tiny_model, kind):
    space = ensy.load_space(tiny_model(kind), words="all")
    assert len(space) == len(set(space.labels)) == find_table(locate(tiny_model(kind))).rows - PADDING


def test_split_words_are_left_out_by_name(tiny_model):
    space = ensy.load_space(tiny_model("gemma"))
    assert set(held_words()) <= set(space.labels)
    assert "action" not in space.labels
    assert "“action”" in space.notes[0]


def test_a_space_read_once_opens_without_the_hub(hub, tiny_model):
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    first = ensy.load_space("lab/tiny")
    hub.repos.clear()
    np.testing.assert_array_equal(ensy.load_space("lab/tiny").vectors, first.vectors)


def test_gated_missing_and_misspelt_models_say_what_to_do(hub, tiny_model):
    hub.repos["lab/gated"] = tiny_model("gemma")
    hub.gated.add("lab/gated")
    for model, remedy in {"lab/gated": "accept its licence", "lab/none": "spelling", "a b": "hub id"}.items():
        with pytest.raises(ensy.EnsyError, match=remedy):
            ensy.load_space(model)


def test_an_unreachable_hub_says_so(hub):
    hub.__exit__()
    with pytest.raises(ensy.EnsyError, match="could not be reached"):
        ensy.load_space("lab/tiny")


def test_a_cut_download_is_refused_and_the_next_try_works(hub, tiny_model):
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    hub.cut.add(find_table(locate("lab/tiny")).file)
    with pytest.raises(ensy.EnsyError, match="connection"):
        ensy.load_space("lab/tiny")
    hub.cut.clear()
    np.testing.assert_array_equal(
        ensy.load_space("lab/tiny").vectors, ensy.load_space(tiny_model("qwen2")).vectors
    )


def test_pickled_weights_are_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model("qwen2"), tmp_path / "old", ignore=shutil.ignore_patterns("model*"))
    (folder / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(ensy.EnsyError, match="only safetensors"):
        ensy.load_space(folder)


def test_visitors_get_neither_folders_nor_the_hosts_token(hub, tiny_model, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    undo = for_visitor.set(True)
    try:
        with pytest.raises(ensy.EnsyError, match="not a model name"):
            ensy.load_space(tiny_model("qwen2"))
        ensy.load_space("lab/tiny")
    finally:
        for_visitor.reset(undo)
    assert hub.tokens == {None}
    ensy.load_space("lab/tiny", words="all")
    assert "Bearer hf_secret" in hub.tokens


def test_a_model_too_large_is_refused_before_its_download(hub, tiny_model, monkeypatch):
    hub.repos["lab/tiny"] = folder = tiny_model("gemma2")
    monkeypatch.setenv("ENSY_MEMORY_GB", "1")
    with pytest.raises(ensy.EnsyError, match="smaller model"):
        ensy.load_model("lab/tiny")
    assert sum(hub.sent.values()) < sum(file.stat().st_size for file in folder.glob("*.safetensors")) / 4
    monkeypatch.delenv("ENSY_MEMORY_GB")
    assert handle_of("lab/tiny").network().module.config.model_type == "gemma2"
