"""A model's files, on the Hugging Face hub or in a folder, with failures put into words."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from ensy_core.base import disk
from ensy_core.base.background import in_background
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import for_visitor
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

            with explained(self.name):
                info: Any = repo_info(
                    self.id, revision=self.revision, repo_type=self.kind, token=token(self.name)
                )
            return [file.rfilename for file in info.siblings or []]

        return disk.remember(("files", self.id, self.revision), list[str], ask)

    def on_disk(self, file: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if (named := PureWindowsPath(file)).anchor or ".." in named.parts:  # an index may name any file
            raise EnsyError(f"{self.title} names a file outside itself. Choose another model.")
        if self.folder:
            return self.folder / file if (self.folder / file).is_file() else None
        found = try_to_load_from_cache(self.id, file, revision=self.revision, repo_type=self.kind)
        return Path(found) if isinstance(found, str) else None

    def fetch(self, file: str, progress: Progress = silent) -> Path:
        """The file on this disk, downloaded in the background if need be."""
        if path := self.on_disk(file):
            return path
        if file not in self.files():
            raise EnsyError(f"{self.title} has no file {file}. Choose a model in the Transformers format.")
        stage = f"Downloading {file} of {self.title}"
        return in_background(
            (self, file), stage, lambda report: self._download(file, stage, report), progress
        )

    def json(self, file: str) -> Any:
        try:
            return json.loads(self.fetch(file).read_bytes())
        except ValueError as error:
            raise EnsyError(f"{file} of {self.title} is not valid JSON: {error}.") from error

    def _download(self, file: str, stage: str, progress: Progress) -> Path:
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(
                    total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
                )

            def display(self, *_: Any, **__: Any) -> None:
                progress(stage, self.n / self.total if self.total else 0)

        where: dict[str, Any] = {"revision": self.revision, "repo_type": self.kind, "token": token(self.name)}
        with explained(self.name):
            return Path(hf_hub_download(self.id, file, tqdm_class=Bar, **where))


def locate(model: str | Path, kind: str = "model") -> Repo:
    """Resolve a short name, a hub id or (for the machine's owner) a folder to one fixed revision."""
    name = short_name(str(model))
    if not name:
        raise EnsyError(f"Name a model: {', '.join(MENU)} or a hub id such as roberta-base.")
    if name not in MENU and not for_visitor.get() and (folder := Path(name).expanduser()).is_dir():
        stats = [(path.name, path.stat()) for path in sorted(folder.iterdir())]
        revision = digest([(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats])
        return Repo(name, str(folder.resolve()), revision, folder.resolve())
    if for_visitor.get() and kind == "model" and host_menu() and name not in host_menu():
        raise EnsyError(
            f"{title_of(name)} is not on this server's menu. Choose {', '.join(map(title_of, host_menu()))}, "
            "or run ENSy on your own machine."
        )
    listing = MENU.get(name)
    hub_id = listing.hub_id if listing else name
    revision = (listing and listing.revision) or _latest(name, hub_id, kind, token(name))
    return Repo(name, hub_id, revision, kind=kind)


def token(name: str) -> bool | None:
    """The hub client's `token=`: visitors borrow the host's token for the menu's models only."""
    return False if for_visitor.get() and name not in offered() else None


@cache
def _latest(name: str, hub_id: str, kind: str, credentials: bool | None) -> str:
    from huggingface_hub import resolve_revision

    with explained(name):
        return resolve_revision(hub_id, repo_type=kind, token=credentials).resolved


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn the hub client's failures into a sentence that says what to do."""
    from huggingface_hub import errors
    from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]

    try:
        yield
    except errors.HFValidationError as error:
        raise EnsyError(
            f"“{name}” is not a model name. Use {', '.join(MENU)} or a hub id such as "
            "FacebookAI/roberta-base. Folders work from Python and the command line."
        ) from error
    except (HTTPError, errors.RevisionResolutionError, OSError) as error:
        raise EnsyError(_diagnosis(name, error)) from error


def _diagnosis(name: str, error: BaseException) -> str:
    from huggingface_hub import errors

    title, hub_id = title_of(name), MENU[name].hub_id if name in MENU else name
    cause: Any = error
    while cause and not isinstance(cause, errors.HfHubHTTPError):
        cause = cause.__cause__
    status = cause.response.status_code if cause else None
    if isinstance(cause, errors.RepositoryNotFoundError) and not isinstance(cause, errors.GatedRepoError):
        status = 404  # the hub answers 401 for a name that it does not know
    if status == 404:
        return f"The hub has no “{hub_id}”. Check the spelling; if it is private, set HF_TOKEN."
    if status in (401, 403):
        return (
            f"The hub refused access to {title}. If it is gated, accept its licence at "
            f"huggingface.co/{hub_id}, set HF_TOKEN and start ENSy again."
        )
    if isinstance(error, OSError) and error.filename:
        return f"{title} could not be saved: {error.strerror}. Free some space, or set HF_HOME elsewhere."
    answer = f"answered {status}" if status else "could not be reached"
    return f"{title} is not on this machine, and the hub {answer}. Check the connection and try again."
