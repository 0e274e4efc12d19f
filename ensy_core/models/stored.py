"""A model on the hub or in a folder."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from ensy_core.base import devices, memo, memory, settings
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.progress import Progress, silent
from ensy_core.models import checkpoint
from ensy_core.models.handle import Model
from ensy_core.models.hub import Repo
from ensy_core.models.menu import MENU, with_options
from ensy_core.models.table import find_table, read_rows
from ensy_core.models.vocabulary import Vocabulary, load_vocabulary
from ensy_core.models.weights import loaded_size

if TYPE_CHECKING:
    from ensy_core.models.network import Network

_CHAT_FILES = ("tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja")
_SMALLER = "Choose a smaller model"


class StoredModel(Model):
    def __init__(self, repo: Repo, dtype: str | None = None, device: str | None = None) -> None:
        self.repo, self.id, self.name = repo, repo.id, with_options(repo.name, dtype=dtype, device=device)
        self._dtype, self._device = settings.dtype(dtype), device

    @property
    def revision(self) -> str:
        return self.repo.revision

    @property
    def _weights_key(self) -> str:
        return f"{self.id}@{self.revision} {self.dtype}"

    @cached_property
    def dtype(self) -> str:
        """The checkpoint's own on a GPU. On a CPU float32, unless only bfloat16 fits."""
        if self._dtype:
            return self._dtype
        if devices.is_cuda(self._device):
            saved = self.config.get("dtype") or self.config.get("torch_dtype")
            return saved if saved in settings.DTYPES else "float32"
        only_half_fits = (
            loaded_size(self.repo, "bfloat16") <= memory.budget() < loaded_size(self.repo, "float32")
        )
        return "bfloat16" if only_half_fits else "float32"

    @property
    def device(self) -> str:
        return devices.resolve(self._device)

    @property
    def encodes_sentences(self) -> bool:
        listing = MENU.get(self.repo.name)
        return (
            listing.kind == "sentence encoder" if listing else bool(self.repo.optional_json("modules.json"))
        )

    def vocabulary(self, progress: Progress = silent) -> Vocabulary:
        return load_vocabulary(self.repo, progress)

    def table_shape(self) -> tuple[int, int]:
        table = find_table(self.repo)
        return table.rows, table.dimensions

    def embeddings(self, ids: Ints, progress: Progress = silent) -> Floats:
        return read_rows(self.repo, ids, progress)

    def check(self) -> None:
        self._check_one_stack()
        devices.check(loaded_size(self.repo, self.dtype), self._device, self.title, _SMALLER)

    def _plain_network(self, progress: Progress) -> Network:
        return memo.load(
            ("network", self._weights_key, self._device or settings.device()), self._load, progress
        )

    def _load(self, progress: Progress) -> Network:
        self.check()
        progress(f"Loading {self.title}", 0)
        checkpoint.import_libraries()  # before room is made, so that they count
        loader, device = checkpoint.loader_for(self.repo, self.architecture == "decoder-only"), self.device
        mapped = checkpoint.download(self.repo, progress)  # bytes of files that are in memory while it loads
        progress(f"Loading {self.title}", 0.5)
        size = loaded_size(self.repo, self.dtype)
        if devices.is_cuda(device):
            devices.need(size, device, self.title, _SMALLER)
        else:
            memory.make_room(size + max(0, mapped - memory.WORKING))
        return self._prepared(checkpoint.load(loader, self.repo, self.dtype, device))

    @property
    def generation_config(self) -> dict[str, Any]:
        return self.repo.optional_json("generation_config.json")

    def _settings(self) -> dict[str, Any]:
        return self.repo.json("config.json")

    def _chat_tokenizer(self) -> Any:
        return _chat_tokenizer(self.repo)


@lru_cache(1)
def _chat_tokenizer(repo: Repo) -> Any:
    from transformers import AutoTokenizer

    repo.fetch_optional(_CHAT_FILES)
    with checkpoint.quietly():
        return AutoTokenizer.from_pretrained(repo.fetch("config.json").parent, trust_remote_code=False)
