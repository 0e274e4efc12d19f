"""A model's files, on the Hugging Face hub or in a folder."""

import io
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PureWindowsPath
from typing import Any

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError
from ensy_core.base.job import shared
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import for_visitor, local_path
from ensy_core.models.hub_errors import Offline, patiently
from ensy_core.models.menu import MENU, host_menu, offered, short_name, title_of


@dataclass(frozen=True)
class Repo:
    name: str  # short name, hub id or folder
    id: str
    revision: str  # a commit, or for a folder a digest of its files' sizes and times
    folder: Path | None = None
    kind: str = "model"  # or "dataset"

    @property
    def title(self) -> str:
        return title_of(self.name)

    def files(self) -> list[str]:
        if self.folder:
            return [path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*")]

        def ask() -> list[str]:
            from huggingface_hub import repo_info

            info: Any = patiently(self.name, lambda: repo_info(self.id, **self._where))
            return [file.rfilename for file in info.siblings or []]

        return disk.remember(disk.key("files", 1, self.id, self.revision), list[str], ask)

    def first_of(self, *files: str) -> str | None:
        """The first of these that it holds. The disk is tried first, so what is here needs no network."""
        here = next(filter(self.on_disk, files), None)
        return here or next(filter(self.files().__contains__, files), None)

    def on_disk(self, file: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if (named := PureWindowsPath(file)).anchor or ".." in named.parts:  # an index may name any file
            raise EnsyError(f"{self.title} names a file outside itself. Choose another model.")
        if self.folder:
            return self.folder / file if (self.folder / file).is_file() else None
        found = try_to_load_from_cache(self.id, file, revision=self.revision, repo_type=self.kind)
        return Path(found) if isinstance(found, str) else None

    def fetch(self, file: str, progress: Progress = silent) -> Path:
        """The file on this disk, downloaded if need be."""
        if path := self.on_disk(file):
            return path
        if file not in self.files():
            raise EnsyError(f"{self.title} has no file {file}. Choose a model in the Transformers format.")
        return shared((self, file), lambda report: self._download(file, report), progress, "download")

    def fetch_optional(self, files: Iterable[str], progress: Progress = silent) -> None:
        """Those that it has. Without a network, what is on this disk is taken to be all."""
        for file in files:
            with suppress(Offline):
                if self.first_of(file):
                    self.fetch(file, progress)

    def url(self, file: str) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.id, file, revision=self.revision, repo_type=self.kind)

    def metadata(self, file: str) -> Any:
        """The file's `size`, and its `location` in the hub's storage."""
        from huggingface_hub import get_hf_file_metadata

        plain = {"Accept": "*/*"}  # else, with Xet on, the hub describes the file and gives no location
        return patiently(
            self.name, lambda: get_hf_file_metadata(self.url(file), token(self.name), headers=plain)
        )

    def json(self, file: str) -> Any:
        try:
            return json.loads(self.fetch(file).read_bytes())
        except ValueError as error:
            raise EnsyError(f"{file} of {self.title} is not valid JSON: {error}.") from error

    def optional_json(self, file: str) -> Any:
        """Empty if it has no such file."""
        self.fetch_optional([file])
        return self.json(file) if self.on_disk(file) else {}

    @property
    def _where(self) -> dict[str, Any]:
        return {"revision": self.revision, "repo_type": self.kind, "token": token(self.name)}

    def _download(self, file: str, progress: Progress) -> Path:
        from huggingface_hub import hf_hub_download

        from ensy_core.base.bars import Bar

        stage = f"Downloading {file} of {self.title}"

        class Reporter(Bar):
            def __init__(self, **options: Any) -> None:
                super().__init__(
                    total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
                )

            def update(self, count: float = 1) -> None:
                super().update(count)
                progress(stage, self.n / self.total if self.total else 0)

        progress(stage, 0)
        return Path(
            patiently(self.name, lambda: hf_hub_download(self.id, file, tqdm_class=Reporter, **self._where))
        )


def locate(model: str | Path, kind: str = "model") -> Repo:
    """Fix the revision of a short name or hub id, with or without `@revision`, or of the owner's folder."""
    name = short_name(str(model))
    if not name:
        raise EnsyError(f"Name a model: {', '.join(MENU)} or a hub id such as roberta-base.")
    if name not in MENU and (folder := local_path(name)) and folder.is_dir():
        stats = [(path.name, path.stat()) for path in sorted(folder.iterdir())]
        revision = digest([(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats])
        return Repo(name, str(folder.resolve()), revision, folder.resolve())
    if for_visitor.get() and kind == "model" and host_menu() and name not in host_menu():
        raise EnsyError(
            f"{title_of(name)} is not on this server's menu. Choose {', '.join(map(title_of, host_menu()))}, "
            "or run ENSy on your own machine."
        )
    source, _, asked = name.partition("@")
    listing = MENU.get(short_name(source))
    hub_id, pinned = (listing.hub_id, listing.revision) if listing else (source, None)
    revision = (not asked and pinned) or _commit(name, hub_id, asked or None, kind, token(name))
    return Repo(name, hub_id, revision, kind=kind)


def token(name: str) -> bool | None:
    """The hub client's `token=`: visitors borrow the host's token for the menu's models only."""
    return False if for_visitor.get() and name not in offered() else None


@cache
def _commit(name: str, hub_id: str, revision: str | None, kind: str, credentials: bool | None) -> str:
    from huggingface_hub import resolve_revision

    ask = partial(resolve_revision, hub_id, repo_type=kind, revision=revision, token=credentials)
    return patiently(name, ask).resolved
