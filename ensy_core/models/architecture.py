"""What kind of model a repository holds, from its configuration alone."""

from ensy_core.models.hub import Repo

_DECODERS = ("ForCausalLM", "LMHeadModel")


def architecture(repo: Repo) -> str:
    """`decoder-only`, `encoder-only` or `encoder-decoder`."""
    config = repo.json("config.json")
    if config.get("is_encoder_decoder"):
        return "encoder-decoder"
    names = config.get("architectures") or []
    decoder = config.get("is_decoder") or "text_config" in config or any(n.endswith(_DECODERS) for n in names)
    return "decoder-only" if decoder else "encoder-only"
