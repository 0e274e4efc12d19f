"""Where things are, and what the environment may change."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
DATA = PACKAGE / "data"
INSTALLED = (PACKAGE / "app").is_dir()  # a wheel carries the pages inside the package
APP = (PACKAGE / "app" if INSTALLED else PACKAGE.parent) / "streamlit_app.py"


def cache_dir() -> Path:
    from platformdirs import user_cache_path

    default = user_cache_path("ensy") if INSTALLED else PACKAGE.parent / "cache"
    return Path(os.environ.get("ENSY_CACHE_DIR") or default)


def cache_limit() -> str:
    """The disk cache's bound, such as `2G` or `500M`."""
    return os.environ.get("ENSY_CACHE_LIMIT") or "2G"


def sidecar_url() -> str | None:
    return os.environ.get("ENSY_SIDECAR_URL") or None


def sidecar_token() -> str | None:
    return os.environ.get("ENSY_SIDECAR_TOKEN") or None


def memory_limit() -> float:
    """Bytes that app and sidecar may use together: the setting, else the container's or machine's memory."""
    import psutil

    if chosen := os.environ.get("ENSY_MEMORY_GB"):
        return float(chosen) * 1e9
    files = map(Path, ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"))
    limits = [text for file in files if file.is_file() and (text := file.read_text().strip()).isdigit()]
    return min([psutil.virtual_memory().total, *map(int, limits)])
