"""Published autoencoders in SAELens, Gemma Scope or Gemma Scope 2 form, on the hub or in a folder."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ensy_core.base import memory
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import local_path
from ensy_core.models.hub import Repo, locate
from ensy_core.semantics.lens_names import hub_id_of
from ensy_core.semantics.sae import Sae

EXAMPLES = {
    "GPT-2, layer 8 (SAELens)": "jbloom/GPT2-Small-SAEs-Reformatted/blocks.8.hook_resid_pre",
    "Gemma 2 2B, layer 20 (Gemma Scope)": "google/gemma-scope-2b-pt-res/layer_20/width_16k/average_l0_71",
}
_CONFIG = "cfg.json"
_WEIGHTS = _LENS_WEIGHTS, _SCOPE_WEIGHTS, _SCOPE_2_WEIGHTS = (
    "sae_weights.safetensors",
    "params.npz",
    "params.safetensors",
)
_SCOPE_CONFIG = {"architecture": "jumprelu", "apply_b_dec_to_input": False, "normalize_activations": "none"}
_ARCHITECTURES = ("standard", "topk", "jumprelu", "gated")

# By layer, the sparsity of the one 16k Gemma Scope autoencoder that Neuronpedia describes.
_DESCRIBED = "105 102 141 59 124 68 70 69 71 73 77 80 82 84 84 78 78 77 74 73 71 70 72 75 73 116".split()  # noqa: SIM905


@dataclass(frozen=True, eq=False)
class Published:
    """What is known of an autoencoder before its weights are read."""

    name: str
    repo: Repo
    file: str
    config: dict[str, Any]  # under SAELens's names, its metadata included
    model: str | None  # the model that it was trained on
    layer: int | None  # it reads the residual stream after this many blocks

    @property
    def neuronpedia(self) -> str | None:
        """Its source there, such as `gpt2-small/8-res-jb`."""
        if "gpt2-small-saes-reformatted" in self.name.lower():
            return f"gpt2-small/{self.layer}-res-jb"
        scope = re.search(r"gemma-scope-2b-pt-res\b.*/layer_(\d+)/width_16k/average_l0_(\d+)$", self.name)
        if scope and _DESCRIBED[int(scope[1]) :][:1] == [scope[2]]:
            return f"gemma-2-2b/{scope[1]}-gemmascope-res-16k"
        return self.config.get("neuronpedia_id")

    def load(self, layer_norm: bool, progress: Progress = silent) -> Sae:
        """The weights. `layer_norm` says that the model is one whose stream TransformerLens can centre."""
        self._check_size()
        path = self.repo.fetch(self.file, progress)
        options = self.config.get("model_from_pretrained_kwargs")
        # Early releases were trained on the centred stream, and their files do not say so.
        early = options is None and self.file.endswith(_LENS_WEIGHTS) and "metadata" not in self.config
        centred = layer_norm and (early or bool((options or {}).get("center_writing_weights")))
        try:
            return _assemble(_tensors(path), self.config, centred)
        except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise EnsyError(f"{self.name} does not hold an autoencoder's weights ({error}).") from error

    def _check_size(self) -> None:
        path = self.repo.on_disk(self.file)
        size = path.stat().st_size if path else self.repo.metadata(self.file).size or 0
        if 2 * size > memory.budget():
            raise EnsyError(
                f"{self.name} is {size / 1e9:.1f} GB, too large for this machine. Choose a narrower one."
            )


def describe(name: str | Path) -> Published:
    """`name` is a folder, or a hub repository followed by the folder within it."""
    name = re.sub(rf"/({_CONFIG}|{'|'.join(_WEIGHTS)})?$", "", Path(str(name).strip()).as_posix())
    if (folder := local_path(name)) and folder.is_dir():
        repo, inside = locate(folder.resolve()), ""
        name = folder.absolute().as_posix()  # its parents may name the layer
    else:
        parts = name.split("/")
        repo, inside = locate("/".join(parts[:2])), "".join(f"{part}/" for part in parts[2:])
    weights = repo.first_of(*(inside + file for file in _WEIGHTS))
    if weights == inside + _LENS_WEIGHTS and repo.first_of(inside + _CONFIG):
        return _sae_lens(name, repo, inside)
    if weights == inside + _SCOPE_WEIGHTS:
        return _gemma_scope(name, repo, inside)
    if weights == inside + _SCOPE_2_WEIGHTS:
        return _gemma_scope_2(name, repo, inside)
    folders = sorted(file.rpartition("/")[0] for file in repo.files() if file.endswith(_WEIGHTS))
    hint = f" Name one of its folders, such as {repo.name}/{folders[0]}." if folders else ""
    raise EnsyError(f"{name} holds neither {_CONFIG} with {' nor '.join(_WEIGHTS)}.{hint}")


def _sae_lens(name: str, repo: Repo, inside: str) -> Published:
    if not isinstance(stored := repo.json(inside + _CONFIG), dict):
        raise EnsyError(f"{_CONFIG} of {name} is not an SAELens configuration.")
    config = {"architecture": "standard", **stored, **(stored.get("metadata") or {})}
    activation = config.get("activation_fn_str") or config.get("activation_fn") or "relu"
    if activation == "topk":  # before version 6
        options = config.get("activation_fn_kwargs") or {}
        config |= {"architecture": "abstopk" if options.get("signed") else "topk", "k": options.get("k")}
    scaling = config["normalize_activations"] = config.get("normalize_activations") or "none"
    hook = config.get("hook_name") or config.get("hook_point")
    block = re.fullmatch(r"blocks\.(\d+)\.hook_resid_(pre|post)", str(hook))
    unsupported = {
        f"is of the kind “{config['architecture']}”": config["architecture"] not in _ARCHITECTURES,
        f"uses the activation “{activation}”": activation not in ("relu", "topk"),
        f"needs the scaling “{scaling}”": scaling not in ("none", "layer_norm", "constant_norm_rescale"),
        f"reads “{hook}”": hook and not block,
    }
    if fault := next((what for what, found in unsupported.items() if found), None):
        raise EnsyError(
            f"{name} {fault}. ENSy reads {', '.join(_ARCHITECTURES)} autoencoders of the residual stream."
        )
    model = config.get("model_name")
    model = hub_id_of(model) if isinstance(model, str) else None
    layer = int(block[1]) + (block[2] == "post") if block else None
    return Published(name, repo, inside + _LENS_WEIGHTS, config, model, layer)


def _gemma_scope(name: str, repo: Repo, inside: str) -> Published:
    """These have no configuration: the path says what they read."""
    release = re.search(r"gemma-scope-(\d+b)-(pt|it)-([a-z]+)", name)
    if (release and release[3] != "res") or "/embedding/" in name:
        raise EnsyError(f"{name} does not read a layer's residual stream. Choose from a -res release.")
    model = f"google/gemma-2-{release[1]}{'-it' * (release[2] == 'it')}" if release else None
    layer = int(found[-1]) + 1 if (found := re.findall(r"layer_(\d+)", name)) else None
    return Published(name, repo, inside + _SCOPE_WEIGHTS, _SCOPE_CONFIG, model, layer)


def _gemma_scope_2(name: str, repo: Repo, inside: str) -> Published:
    """For Gemma 3. Its config.json says what it reads; where that is missing, the path does."""
    stored = repo.json(inside + "config.json") if repo.first_of(inside + "config.json") else {}
    release = re.search(r"gemma-scope-2-(\w+-(?:pt|it))", name)
    site = re.search(r"model\.layers\.(\d+)\.output$", str(stored.get("hf_hook_point_in")))
    site = (
        site if "hf_hook_point_in" in stored else re.search(r"resid_post(?:_all)?/layer_(\d+)_[^/]*$", name)
    )
    if not site or stored.get("architecture", "jump_relu") != "jump_relu":
        raise EnsyError(f"{name} is no JumpReLU autoencoder of the residual stream. Choose from resid_post.")
    named = stored.get("model_name") or (release and f"gemma-3-{release[1]}")
    model = hub_id_of(named.replace("-v3", "-3").replace("270m-pt", "270m")) if named else None
    return Published(name, repo, inside + _SCOPE_2_WEIGHTS, _SCOPE_CONFIG, model, int(site[1]) + 1)


def _tensors(path: Path) -> dict[str, np.ndarray]:
    if path.name == _SCOPE_WEIGHTS:
        with np.load(path) as arrays:
            return {name.lower(): arrays[name].astype(np.float32, copy=False) for name in arrays}
    from safetensors import SafetensorError
    from safetensors.torch import load_file  # NumPy has no bfloat16

    try:
        return {name.lower(): tensor.float().numpy() for name, tensor in load_file(path).items()}
    except SafetensorError as error:
        raise ValueError(error) from error


def _assemble(tensors: dict[str, np.ndarray], config: dict[str, Any], centred: bool) -> Sae:
    encoder, decoder, offset, kind = (
        tensors["w_enc"],
        tensors["w_dec"],
        tensors["b_dec"],
        config["architecture"],
    )
    if encoder.ndim != 2 or encoder.shape != decoder.shape[::-1]:
        raise ValueError("the encoder and decoder differ in shape")
    threshold = tensors["threshold"] if kind == "jumprelu" else None
    if kind == "gated":  # a JumpReLU with other names (Rajamanoharan et al. 2024)
        gain, bias = np.exp(tensors["r_mag"]), tensors["b_mag"]
        encoder, threshold = encoder * gain, bias - gain * tensors["b_gate"]
    else:
        bias = tensors["b_enc"]
    if config.get("rescale_acts_by_decoder_norm"):
        norms = np.linalg.norm(decoder, axis=1)
        encoder, bias, decoder = encoder * norms, bias * norms, decoder / norms[:, None]
    if "scaling_factor" in tensors:
        decoder = decoder * tensors["scaling_factor"][:, None]
    if config.get("apply_b_dec_to_input", True):
        bias = bias - offset @ encoder
    k = min(int(config["k"]), len(bias)) if kind == "topk" else None
    return Sae(encoder, bias, decoder, offset, threshold, k, centred, config["normalize_activations"])
