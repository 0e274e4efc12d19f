"""Byte ranges of a model's safetensors files, from the disk or straight from the hub."""

import json
from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import Any

from ensy_core.base import disk, settings
from ensy_core.base.errors import EnsyError
from ensy_core.models.hub import Repo, token
from ensy_core.models.hub_errors import asking
from ensy_core.models.menu import MENU

INDEX = "model.safetensors.index.json"
_CONVERTED = ("F64", "F32", "F16", "BF16")  # to the dtype that a model is loaded in
Reader = Callable[[int, int], bytes]  # start, length


def weight_files(repo: Repo) -> list[str]:
    if (file := repo.first_of("model.safetensors", INDEX)) is None:
        raise EnsyError(
            f"{repo.title} has no model.safetensors. ENSy reads only safetensors, since other formats can "
            "run code. Choose another model, or convert this one."
        )
    return sorted(set(repo.json(INDEX)["weight_map"].values())) if file == INDEX else [file]


def read_header(repo: Repo, file: str) -> tuple[int, dict[str, Any]]:
    """Where the tensors' bytes start, and each tensor's dtype, shape and offsets."""
    if not repo.first_of(file):
        raise EnsyError(f"{repo.title} lacks its file {file}. Download it again.")
    read = reader(repo, file)
    size = int.from_bytes(read(0, 8), "little")
    if not 2 <= size <= 100_000_000:  # the format's own limit
        raise EnsyError(f"{file} of {repo.title} is not a safetensors file. Download it again.")
    return 8 + size, {name: entry for name, entry in json.loads(read(8, size)).items() if "shape" in entry}


def loaded_size(repo: Repo, dtype: str) -> int:
    """Its bytes in memory, from the headers alone, so that a model can be refused before it is downloaded."""

    def count() -> tuple[int, int]:
        entries = [entry for file in weight_files(repo) for entry in read_header(repo, file)[1].values()]
        quantised = (entry["data_offsets"] for entry in entries if entry["dtype"] not in _CONVERTED)
        floats = sum(prod(entry["shape"]) for entry in entries if entry["dtype"] in _CONVERTED)
        return floats, sum(end - start for start, end in quantised)

    listing, key = MENU.get(repo.name), disk.key("weights", 1, repo.id, repo.revision)
    known = (listing.parameters, 0) if listing and listing.parameters else None
    floats, fixed = known or disk.remember(key, tuple[int, int], count)
    return floats * settings.DTYPES[dtype] + fixed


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
    from huggingface_hub.utils import (  # type: ignore[attr-defined]
        build_hf_headers,
        hf_raise_for_status,
        http_stream_backoff,
    )

    url, location = repo.url(file), repo.metadata(file).location  # asked once: the hub rations its redirects
    on_hub = location.split("/")[2] == url.split("/")[2]  # its storage needs no token
    headers = build_hf_headers(token=token(repo.name) if on_hub else False)

    def read(start: int, length: int) -> bytes:
        span = {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
        with (
            asking(repo.name),
            http_stream_backoff("GET", location, headers=headers | span, timeout=60) as reply,
        ):
            hf_raise_for_status(reply)
            if reply.status_code != 206:
                raise EnsyError(f"This hub cannot send part of a file. Run: hf download {repo.id}")
            return reply.read()

    return read
