"""The parts of a causal model that go by different names in different architectures."""

from typing import Any

from torch import Tensor, nn

_FINAL_NORMS = ("norm", "ln_f", "norm_f", "final_norm", "final_layer_norm", "final_layernorm", "ln_out")
# Past any of these lengths a token no longer sees all of its past, or sees it at other angles.
_WINDOWS = ("sliding_window", "attention_chunk_size", "window_size", "original_max_position_embeddings")


class Anatomy:
    def __init__(self, model: Any) -> None:
        self.config = model.config.get_text_config()
        self.stack = model.base_model
        self.unembedding = model.get_output_embeddings()
        self.layers: int = self.config.num_hidden_layers
        self.window: float = min((self._setting(name) or float("inf")) for name in _WINDOWS)
        ends = (model.generation_config.eos_token_id, self._setting("eos_token_id"))
        self.end_ids = {id for end in ends for id in (end if isinstance(end, list) else [end])} - {None}
        self.blocks, self.final_norm = self._find_blocks(model.get_decoder())

    def logits(self, normed: Tensor) -> Tensor:
        """The model's own last step, with Cohere's or Granite's scale and Gemma's soft cap."""
        logits = self.unembedding(normed)
        if (scale := (self._setting("logit_scale") or 1) / (self._setting("logits_scaling") or 1)) != 1:
            logits *= scale
        if cap := self._setting("final_logit_softcapping") or self._setting("logits_soft_cap"):
            logits.div_(cap).tanh_().mul_(cap)
        return logits

    def _setting(self, name: str) -> Any:
        return getattr(self.config, name, None)

    def _find_blocks(self, decoder: nn.Module) -> tuple[list[nn.Module], Any]:
        for owner in decoder.modules():
            parts = dict(owner.named_children())
            for part in parts.values():
                if isinstance(part, nn.ModuleList) and len(part) == self.layers:
                    return list(part), next((parts[name] for name in _FINAL_NORMS if name in parts), None)
        return [], None
