"""A Transformers model that the caller holds in memory, and may change between any two calls."""

import hashlib
import secrets
import weakref
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
from tokenizers import Tokenizer

from ensy_core.base import memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.models.handle import Model
from ensy_core.models.menu import MENU, short_name, title_of, with_options
from ensy_core.models.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ensy_core.models.network import Network

_ROWS = 4096  # of the embedding table, at once

_modules: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()  # by name
_tokenizers: dict[str, Any] = {}


def adopt(module: Any, tokenizer: Any) -> str:
    """A name that requests can carry. It holds for as long as the model lives, and keeps nothing alive."""
    if not all(hasattr(module, part) for part in ("config", "get_input_embeddings", "named_modules")):
        raise EnsyError(f"A model is a name, a folder or a Transformers model; got {type(module).__name__}.")
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise EnsyError(
            "A live model needs its tokenizer: load_model(model, AutoTokenizer.from_pretrained(…))."
        )
    module = getattr(module, "_orig_mod", module)  # inside torch.compile
    source = short_name(module.config.name_or_path or module.config.model_type)
    name = with_options(source if source in MENU else PurePath(source).name, live=secrets.token_hex(4))
    _modules[name], _tokenizers[name] = module, tokenizer
    weakref.finalize(module, _tokenizers.pop, name)
    return name


class LiveModel(Model):
    """The model as it is during one call. Hooks can hide any state, so no two calls share a fingerprint."""

    def __init__(self, name: str) -> None:
        if (module := _modules.get(name)) is None:
            raise EnsyError(f"{title_of(name)} is not in this process's memory. Pass it to load_model again.")
        self.name, self.id, self._module, self._tokenizer = name, title_of(name), module, _tokenizers[name]
        self._call = secrets.token_hex(16)
        self._network: Network | None = None

    @cached_property
    def revision(self) -> str:
        digest, rows = hashlib.sha256(self._copied_tokenizer()[0]), self.table_shape()[0]
        for start in range(0, rows, _ROWS):
            digest.update(self.embeddings(np.arange(start, min(start + _ROWS, rows))).data)
        return digest.hexdigest()

    @property
    def _weights_key(self) -> str:
        return f"{self.name} {self._call}"

    @property
    def dtype(self) -> str:
        return str(self._module.dtype).removeprefix("torch.")

    @property
    def device(self) -> str:
        return str(self._module.device)

    def vocabulary(self, progress: Progress = silent) -> Vocabulary:
        return self._copied_tokenizer()[1]

    def table_shape(self) -> tuple[int, int]:
        rows, dimensions = self._module.get_input_embeddings().weight.shape
        return rows, dimensions

    def embeddings(self, ids: Ints, progress: Progress = silent) -> Floats:
        """As its embedding layer gives them, with any adapter. Hooks expect texts, and do not run."""
        import torch

        layer = self._module.get_input_embeddings()
        with torch.no_grad():
            rows = layer.forward(torch.tensor(ids, dtype=torch.long, device=layer.weight.device))
        return rows.cpu().float().numpy()

    def check(self) -> None:
        self._check_one_stack()

    def _plain_network(self, progress: Progress) -> Network:
        self.check()
        self._network = self._network or self._prepared(self._module)
        return self._network

    @property
    def generation_config(self) -> dict[str, Any]:
        own = getattr(self._module, "generation_config", None)
        return own.to_diff_dict() if own else {}

    def _settings(self) -> dict[str, Any]:
        causal = any(getattr(part, "is_causal", False) for part in self._module.modules())
        return self._module.config.to_dict() | {"is_decoder": causal or self._module.can_generate()}

    def _chat_tokenizer(self) -> Any:
        return self._tokenizer

    def _copied_tokenizer(self) -> tuple[bytes, Vocabulary]:
        """Its digest, and a copy, which is made again when the caller adds tokens."""

        def copy() -> tuple[bytes, Vocabulary]:
            text = self._tokenizer.backend_tokenizer.to_str()
            return hashlib.sha256(text.encode()).digest(), Vocabulary(Tokenizer.from_str(text))

        return memo.get(("live vocabulary", self.name, len(self._tokenizer)), copy)
