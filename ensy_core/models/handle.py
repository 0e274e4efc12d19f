"""The model handle: all that ENSy asks of a model, wherever it comes from."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.models.menu import title_of
from ensy_core.models.vocabulary import Vocabulary

if TYPE_CHECKING:
    from ensy_core.models.decoder import Decoder
    from ensy_core.models.network import Network

_DECODERS = ("ForCausalLM", "LMHeadModel")


@dataclass(frozen=True)
class Pushes:
    vectors: dict[int, Floats]  # by layer: what is added to its state
    notes: list[str]  # where each came from


class Model(ABC):
    """Only `network` and `decoder` import PyTorch or read more of the weights than the embedding table."""

    name: str  # what a request calls it
    id: str  # its hub id or folder
    pushes: Pushes | None = None

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Model {self.title}: {self.architecture}, {self.dtype} on {self.device}>"

    @property
    def title(self) -> str:
        return title_of(self.name)

    @property
    @abstractmethod
    def revision(self) -> str:
        """For the cache key of whatever depends only on the tokenizer and the embedding table."""

    @property
    def fingerprint(self) -> str:
        """For the cache key of whatever depends on a forward pass."""
        return self._weights_key + (f" {digest(self.pushes.vectors)}" if self.pushes else "")

    @property
    @abstractmethod
    def _weights_key(self) -> str: ...

    @property
    @abstractmethod
    def dtype(self) -> str: ...

    @property
    @abstractmethod
    def device(self) -> str: ...

    @abstractmethod
    def vocabulary(self, progress: Progress = silent) -> Vocabulary: ...

    @abstractmethod
    def table_shape(self) -> tuple[int, int]:
        """Rows and dimensions of the input embeddings. Some models have more rows than tokens."""

    @abstractmethod
    def embeddings(self, ids: Ints, progress: Progress = silent) -> Floats:
        """[len(ids), d] float32."""

    @abstractmethod
    def _plain_network(self, progress: Progress) -> Network: ...

    def network(self, progress: Progress = silent) -> Network:
        """Hold it only while a job runs, so that evicting it frees its memory."""
        network = self._plain_network(progress)
        return network.steered(self.pushes.vectors) if self.pushes else network

    def steered(self, pushes: Pushes) -> Self:
        twin = copy(self)
        twin.pushes = pushes
        return twin

    @abstractmethod
    def check(self) -> None:
        """Refuse a model that could never run here, before its download."""

    @property
    @abstractmethod
    def generation_config(self) -> dict[str, Any]:
        """As in generation_config.json."""

    @abstractmethod
    def _settings(self) -> dict[str, Any]:
        """As in config.json."""

    @abstractmethod
    def _chat_tokenizer(self) -> Any: ...

    @cached_property
    def config(self) -> dict[str, Any]:
        """Of a model that also reads images, the text model's settings take the place of the whole's."""
        settings = self._settings()
        return settings | (settings.get("text_config") or {})

    @property
    def architecture(self) -> str:
        """`decoder-only`, `encoder-only` or `encoder-decoder`."""
        if self.config.get("is_encoder_decoder"):
            return "encoder-decoder"
        named = any(name.endswith(_DECODERS) for name in self.config.get("architectures") or [])
        decoder = named or self.config.get("is_decoder") or "text_config" in self.config
        return "decoder-only" if decoder else "encoder-only"

    @property
    def encodes_sentences(self) -> bool:
        """A sentence encoder's vectors for words are its outputs, and not its table's rows."""
        return False

    @property
    def notes(self) -> list[str]:
        """What sets its numbers apart from the plain model's in float32."""
        rounded = f"{self.title} ran in {self.dtype}, so these numbers are less exact than float32's."
        return [rounded] * (self.dtype in ("bfloat16", "float16")) + (
            self.pushes.notes if self.pushes else []
        )

    def decoder(self, progress: Progress = silent) -> Decoder:
        network = self.network(progress)  # first, since it imports PyTorch its own way
        from ensy_core.models.decoder import Decoder

        if not isinstance(network, Decoder):
            raise EnsyError(f"{self.title} has no head to predict with. Load it with AutoModelForCausalLM.")
        return network

    def as_chat(self, message: str) -> str:
        """The text that the model reads when a user says `message`, up to where its own answer begins."""
        from jinja2 import TemplateError

        tokenizer = self._chat_tokenizer()
        if not tokenizer.chat_template:
            raise EnsyError(f"{self.title} has no chat template. Switch it off, or choose an instruct model.")
        turns = [{"role": "user", "content": message}]
        try:
            return tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        except TemplateError as error:
            raise EnsyError(f"{self.title}'s chat template failed: {error}. Switch it off.") from error

    def _prepared(self, module: Any) -> Network:
        """The Transformers model, made ready to run."""
        from ensy_core.models.decoder import Decoder
        from ensy_core.models.network import Network

        if self.architecture == "decoder-only" and module.get_output_embeddings() is not None:
            return Decoder(module, self.title, self.vocabulary().ids)
        return Network(module, self.title)

    def _check_one_stack(self) -> None:
        if self.architecture == "encoder-decoder":
            raise EnsyError(f"{self.title} is an encoder-decoder. Choose a model with one stack of layers.")


AnyModel = str | Path | Model
"""A short name, a hub id with an optional `@revision`, a folder, or a handle."""
