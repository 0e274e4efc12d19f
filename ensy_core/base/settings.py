"""Where things are, and what the host may change: in the environment, or in Streamlit's secrets."""

import math
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ensy_core.base.errors import EnsyError

PACKAGE = Path(__file__).parents[1]
DATA = PACKAGE / "data"
BORROWED = DATA / "borrowed"  # others' data files, which the build fetches
INSTALLED = (PACKAGE / "app").is_dir()  # a wheel carries the pages inside the package
APP = (PACKAGE / "app" if INSTALLED else PACKAGE.parent) / "streamlit_app.py"
DTYPES = {"float32": 4, "bfloat16": 2, "float16": 2}  # with their bytes

_SECRETS = Path(".streamlit/secrets.toml")
_CLOUD, _CLOUD_BYTES = "/mount/src", 2.7e9  # where Community Cloud clones an app, and its most memory
_CGROUPS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def adopt(secrets: Mapping[str, Any]) -> None:
    """Put ENSy's secrets into the environment. Streamlit's own copying passes over lists and booleans."""
    for name, value in secrets.items():
        if (name := name.upper()).startswith("ENSY_") or name in ("HF_TOKEN", "NEURONPEDIA_API_KEY"):
            os.environ[name] = ",".join(map(str, value)) if isinstance(value, list) else str(value)


def adopt_file() -> None:
    """The secrets that Streamlit would read in this folder, so that every command has the app's settings."""
    try:
        adopt(tomllib.loads(_SECRETS.read_text("utf-8-sig")) if _SECRETS.is_file() else {})
    except (ValueError, OSError, RecursionError) as error:
        raise EnsyError(f"{_SECRETS} cannot be read: {error}.") from error


def check() -> None:
    """Refuse a mistyped limit at once, and not in the middle of a job."""
    cache_limit(), store_limit(), store_days(), memory_limit(), job_seconds(), upload_megabytes(), dtype()


def cache_dir() -> Path:
    from platformdirs import user_cache_path

    default = user_cache_path("ensy") if INSTALLED else PACKAGE.parent / "cache"
    return Path(os.environ.get("ENSY_CACHE_DIR") or default).expanduser()


def cache_limit() -> int:
    return _size("ENSY_CACHE_LIMIT", "2G")


def store_dir() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("ENSY_STORE_DIR") or user_data_path("ensy")).expanduser()


def store_limit() -> int:
    return _size("ENSY_STORE_LIMIT", "4G")


def store_days() -> float:
    """How long what a visitor brought is kept after its last use."""
    return _number("ENSY_STORE_DAYS", 7)


def sidecar_url() -> str | None:
    return os.environ.get("ENSY_SIDECAR_URL") or None


def sidecar_token() -> str | None:
    return os.environ.get("ENSY_SIDECAR_TOKEN") or None


def host_models() -> list[str]:
    """The only hub repositories that visitors may use; empty if the host has not fixed the menu."""
    return [name.strip() for name in os.environ.get("ENSY_MODELS", "").split(",") if name.strip()]


def dtype(asked: str | None = None) -> str | None:
    """The precision that was asked for, else the host's choice, if any."""
    chosen = (asked or os.environ.get("ENSY_DTYPE", "")).strip().lower()
    if chosen and chosen not in DTYPES:
        raise EnsyError(f"{'dtype' if asked else 'ENSY_DTYPE'} must be {', '.join(DTYPES)}; got “{chosen}”.")
    return chosen or None


def device() -> str | None:
    return os.environ.get("ENSY_DEVICE", "").strip().lower() or None


def warm_at_start() -> bool:
    return os.environ.get("ENSY_WARM", "").lower() in ("1", "true", "yes")


def job_seconds() -> float:
    """How long one visitor's job may compute."""
    return 60 * _number("ENSY_JOB_MINUTES", math.inf)


def upload_megabytes() -> int:
    """The largest upload. Reading one takes several times its size, and a class may upload at once."""
    usual = 400 if (memory := memory_limit()) > 6e9 else memory / 100e6
    return math.ceil(_number("ENSY_UPLOAD_MB", usual))


def memory_limit() -> float:
    """Bytes that app and sidecar may use together: the setting, else the container's or machine's memory."""
    import psutil

    if chosen := _number("ENSY_MEMORY_GB", 0):
        return chosen * 1e9
    limits = [
        int(text) for file in _CGROUPS if file.is_file() and (text := file.read_text().strip()).isdigit()
    ]
    return min([psutil.virtual_memory().total, *limits, *[_CLOUD_BYTES] * PACKAGE.is_relative_to(_CLOUD)])


def _number(name: str, default: float) -> float:
    if not (text := os.environ.get(name, "").strip()):
        return default
    if not re.fullmatch(r"\d*\.?\d+", text) or not float(text):
        raise EnsyError(f"{name} must be a number above 0, such as 2.5; got “{text}”.")
    return float(text)


def _size(name: str, default: str) -> int:
    """Bytes, from a setting such as `2G` or `500 MB`."""
    text = os.environ.get(name) or default
    if not (size := re.fullmatch(r"(\d+\.?\d*) ?([KMG])I?B?", text.strip().upper())):
        raise EnsyError(f"{name} must be a size such as 500M or 2G; got “{text}”.")
    return int(float(size[1]) * 1024 ** (1 + "KMG".index(size[2])))
