"""Autoencoders that the tests write, read back by ENSy and by the sae-lens library."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import save_file
from support.published import FEATURES, WIDTH, weights, write_early
from support.tiny_models import tokenizer_for

import ensy_core as ensy
from ensy_core.semantics.features import read_features
from ensy_core.semantics.lens_names import hub_id_of
from ensy_core.semantics.published import describe

TEXT = "market price"


@pytest.fixture(scope="module")
def sae_lens():
    return pytest.importorskip("sae_lens")


@pytest.fixture(scope="module")
def tiny_gpt2(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("tiny") / "gpt2", tokenizer_for("gpt2")
    shape = {"n_embd": WIDTH, "n_layer": 3, "n_head": 4, "initializer_range": 0.2, "bos_token_id": 0}
    torch.manual_seed(0)
    transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=len(tokenizer), **shape)).save_pretrained(
        folder
    )
    tokenizer.save_pretrained(folder)
    return folder


def states(folder, layer):
    ids = transformers.AutoTokenizer.from_pretrained(folder)(f" {TEXT}", add_special_tokens=False).input_ids
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32).requires_grad_(False)
    return model(torch.tensor([[0, *ids]]), output_hidden_states=True).hidden_states[layer][0, 1:]


def assert_read(model, sae, expected):
    found = np.zeros(FEATURES)
    for feature in ensy.word_features(model, TEXT, sae=sae):
        found[feature.index] = feature.activation
    assert 0 < np.count_nonzero(found) < FEATURES
    assert found == pytest.approx(np.asarray(expected).max(axis=0), abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("Standard", {"apply_b_dec_to_input": False, "normalize_activations": "constant_norm_rescale"}),
        ("TopK", {"k": 7, "normalize_activations": "layer_norm"}),
        ("TopK", {"k": 7, "rescale_acts_by_decoder_norm": True}),
        ("JumpReLU", {}),
        ("Gated", {}),
    ],
)
def test_sae_lens_kinds(sae_lens, tiny_gpt2, tmp_path, kind, options):
    metadata = sae_lens.saes.sae.SAEMetadata(hook_name="blocks.0.hook_resid_post", model_name="gpt2")
    config = getattr(sae_lens, f"{kind}SAEConfig")(d_in=WIDTH, d_sae=FEATURES, metadata=metadata, **options)
    sae = getattr(sae_lens, f"{kind}SAE")(config).requires_grad_(False)
    torch.manual_seed(0)
    for parameter in sae.parameters():
        parameter.normal_()
    sae.save_model(tmp_path)
    seen = states(tiny_gpt2, 1)
    assert_read(tiny_gpt2, tmp_path, sae.encode(seen))
    if "normalize_activations" not in options:
        ours = describe(tmp_path).load(True)
        assert ours.encode(seen.numpy()) @ ours.decoder + ours.decoder_bias == pytest.approx(
            sae(seen).numpy(), abs=1e-2
        )


def test_an_early_release_agrees_with_sae_lens_on_the_centred_stream(sae_lens, tiny_gpt2, tmp_path):
    folder, seen = write_early(tmp_path / "early"), states(tiny_gpt2, 2)
    sae = sae_lens.SAE.load_from_disk(folder).requires_grad_(False)
    assert_read(tiny_gpt2, folder, sae.encode(seen - seen.mean(dim=1, keepdim=True)))


def test_an_early_release_from_the_hub(hub, tiny_gpt2, tmp_path):
    hub.repos["jbloom/GPT2-Small-SAEs-Reformatted"] = write_early(
        tmp_path / "repo" / "blocks.2.hook_resid_pre"
    ).parent
    name, w = "jbloom/GPT2-Small-SAEs-Reformatted/blocks.2.hook_resid_pre", weights()
    seen = states(tiny_gpt2, 2).numpy()
    centred = seen - seen.mean(axis=1, keepdims=True)
    assert_read(tiny_gpt2, name, np.maximum((centred - w["b_dec"]) @ w["W_enc"] + w["b_enc"], 0))
    assert (describe(name).model, describe(name).neuronpedia) == ("gpt2", "gpt2-small/2-res-jb")
    with pytest.raises(ensy.EnsyError, match=f"such as {name}"):
        describe("jbloom/GPT2-Small-SAEs-Reformatted")


def test_gemma_scope_agrees_with_sae_lens(sae_lens, hub, tiny_model, tmp_path):
    repo, inside = "google/gemma-scope-2b-pt-res", "layer_1/width_16k/average_l0_102"
    hub.repos[repo] = tmp_path / "scope"
    (folder := tmp_path / "scope" / inside).mkdir(parents=True)
    np.savez(folder / "params.npz", **weights(), threshold=np.full(FEATURES, 2, "f4"))
    loader = sae_lens.loading.pretrained_sae_loaders.gemma_2_sae_huggingface_loader
    config, tensors, _ = loader(repo, inside, cfg_overrides={"d_in": WIDTH, "d_sae": FEATURES})
    sae = sae_lens.SAE.from_dict(sae_lens.loading.pretrained_sae_loaders.handle_config_defaulting(config))
    sae.requires_grad_(False).load_state_dict(tensors)
    assert config["hook_name"] == "blocks.1.hook_resid_post"
    for name in (f"{repo}/{inside}", folder / "params.npz"):
        assert_read(tiny_model("gemma2"), name, sae.encode(states(tiny_model("gemma2"), 2)))
    published = describe(f"{repo}/{inside}")
    assert (published.model, published.neuronpedia) == (
        "google/gemma-2-2b",
        "gemma-2-2b/1-gemmascope-res-16k",
    )
    assert (
        "trained on google/gemma-2-2b"
        in read_features(tiny_model("gemma2"), [TEXT], sae=published.name).notes[0]
    )


def test_only_the_described_gemma_scope_width_links_to_neuronpedia(tmp_path):
    (folder := tmp_path / "gemma-scope-2b-pt-res/layer_20/width_16k/average_l0_22").mkdir(parents=True)
    np.savez(folder / "params.npz", **weights())
    assert (describe(folder).layer, describe(folder).neuronpedia) == (21, None)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"width": 48}, "states of 48 numbers"),
        ({"hook_point": "blocks.1.hook_mlp_out"}, "hook_mlp_out"),
        ({"hook_point": "blocks.9.hook_resid_pre"}, "layers 0 to 3"),
        ({"hook_point": None}, "which layer"),
        ({"architecture": "temporal"}, "temporal"),
        ({"architecture": "jumprelu"}, "threshold"),
        ({"normalize_activations": "expected_average_only_in"}, "scaling"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused(tiny_gpt2, tmp_path, changes, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        ensy.word_features(tiny_gpt2, TEXT, sae=write_early(tmp_path / "sae", **changes))


def test_damaged_weights_are_refused(tiny_gpt2, tmp_path):
    file = write_early(tmp_path / "sae") / "sae_weights.safetensors"
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(ensy.EnsyError, match="does not hold an autoencoder"):
        ensy.word_features(tiny_gpt2, TEXT, sae=file)


@pytest.mark.parametrize("described", [True, False])
def test_gemma_scope_2_agrees_with_sae_lens(sae_lens, hub, tiny_model, tmp_path, monkeypatch, described):
    repo, inside = "google/gemma-scope-2-270m-pt", "resid_post/layer_1_width_16k_l0_medium"
    hub.repos[repo] = tmp_path / "scope"
    (folder := tmp_path / "scope" / inside).mkdir(parents=True)
    tensors = {name.lower(): value for name, value in weights().items()}
    save_file(tensors | {"threshold": np.full(FEATURES, 2, "f4")}, folder / "params.safetensors")
    if described:
        stated = {"model_name": "gemma-v3-270m-pt", "hf_hook_point_in": "model.layers.1.output"}
        (folder / "config.json").write_text(json.dumps(stated | {"architecture": "jump_relu"}))
    loaders = sae_lens.loading.pretrained_sae_loaders
    monkeypatch.setattr(loaders, "get_safetensors_tensor_shapes", lambda *_: {"w_enc": (WIDTH, FEATURES)})
    config, tensors, _ = loaders.gemma_3_sae_huggingface_loader(repo, inside)
    sae = sae_lens.SAE.from_dict(loaders.handle_config_defaulting(config))
    sae.requires_grad_(False).load_state_dict(tensors)
    assert_read(model := tiny_model("gemma3_text"), f"{repo}/{inside}", sae.encode(states(model, 2)))
    assert describe(f"{repo}/{inside}").model == config["model_name"] == "google/gemma-3-270m"

    other = shutil.copytree(folder, tmp_path / "mlp_out" / folder.name, ignore=lambda *_: ["config.json"])
    with pytest.raises(ensy.EnsyError, match="Choose from resid_post"):
        describe(other)


def test_transformer_lens_names_become_its_own_hub_ids(sae_lens):
    from transformer_lens.supported_models import MODEL_ALIASES

    official = {aliases[0]: id for id, aliases in MODEL_ALIASES.items()}
    found = {name: hub_id_of(name) for name in official if hub_id_of(name) != name}
    assert {name: id.lower() for name, id in found.items()} == {n: official[n].lower() for n in found}
    released = sae_lens.loading.pretrained_saes_directory.get_pretrained_saes_directory().values()
    assert {release.model for release in released if "/" not in release.model} <= set(found)
