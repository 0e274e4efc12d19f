"""Byte ranges of a model's safetensors files, from the disk or straight from the hub."""

import json
from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import Any

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError
from ensy_core.models.hub import Repo, explained, token

INDEX = "model.safetensors.index.json"
Reader = Callable[[int, int], bytes]  # start, length


def weight_files(repo: Repo) -> list[str]:
    if repo.on_disk("model.safetensors") or "model.safetensors" in repo.files():
        return ["model.safetensors"]
    if INDEX not in repo.files():
        raise EnsyError(
            f"{repo.title} has no model.safetensors. ENSy reads only safetensors, since other formats can "
            "run code. Choose another model, or convert this one."
        )
    return sorted(set(repo.json(INDEX)["weight_map"].values()))


def read_header(repo: Repo, file: str) -> tuple[int, dict[str, Any]]:
    """Where the tensors' bytes start, and each tensor's dtype, shape and offsets."""
    if not repo.on_disk(file) and file not in repo.files():
        raise EnsyError(f"{repo.title} lacks its file {file}. Download it again.")
    read = reader(repo, file)
    size = int.from_bytes(read(0, 8), "little")
    if not 2 <= size <= 100_000_000:  # the format's own limit
        raise EnsyError(f"{file} of {repo.title} is not a safetensors file. Download it again.")
    return 8 + size, {name: entry for name, entry in json.loads(read(8, size)).items() if "shape" in entry}


def parameter_count(repo: Repo) -> int:
    """From the headers alone, so that a model can be refused before it is downloaded."""

    def count() -> int:
        headers = (read_header(repo, file)[1] for file in weight_files(repo))
        return sum(prod(entry["shape"]) for header in headers for entry in header.values())

    return disk.remember(("parameters", repo.id, repo.revision), int, count)


def reader(repo: Repo, file: str) -> Reader:
    path = repo.on_disk(file)
    read = _from_disk(path) if path else _from_hub(repo, file)

    def checked(start: int, length: int) -> bytes:
        if len(data := read(start, length)) != length:
            raise EnsyError(f"{file} of {repo.title} is cut short. Download it again.")
        return data

    return checked


def _from_disk(path: Path) -> Reader:
    def read(start: int, length: int) -> bytes:
        with path.open("rb") as stream:
            stream.seek(start)
            return stream.read(length)

    return read


def _from_hub(repo: Repo, file: str) -> Reader:
    from huggingface_hub import get_hf_file_metadata, get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

    url = hf_hub_url(repo.id, file, revision=repo.revision)
    with explained(repo.name):  # follow the redirect once: the hub rations those, and its CDN needs no token
        location = get_hf_file_metadata(url, token=token(repo.name)).location
    on_hub = location.split("/")[2] == url.split("/")[2]
    headers = build_hf_headers(token=token(repo.name) if on_hub else False)

    def read(start: int, length: int) -> bytes:
        span = {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
        with (
            explained(repo.name),
            get_session().stream("GET", location, headers=headers | span, timeout=60) as reply,
        ):
            hf_raise_for_status(reply)
            if reply.status_code != 206:
                raise EnsyError(f"This hub cannot send part of a file. Run: hf download {repo.id}")
            return reply.read()

    return read
