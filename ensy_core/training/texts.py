"""Where a corpus comes from: the Wikipedia sample, WikiText-2, a visitor's kept text, or a file."""

from pathlib import Path
from typing import Any

from ensy_core.base import store
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.settings import BORROWED
from ensy_core.base.trust import own_path
from ensy_core.files.parts import file_digest, read_text
from ensy_core.models.hub import locate

CORPORA = {"wikipedia": "Wikipedia sample", "wikitext-2": "WikiText-2"}
KEPT = "text:"
MOST_CHARACTERS = 50_000_000  # of a visitor's text: four times WikiText-2

_WIKITEXT = "Salesforce/wikitext"
_SPLITS = [f"wikitext-2-raw-v1/{split}-00000-of-00001.parquet" for split in ("train", "validation", "test")]


def keep_text(text: str) -> str:
    """Store a visitor's text and return its name."""
    return store.keep(KEPT, text.encode(errors="replace"))


def title_of(corpus: str) -> str:
    return CORPORA.get(corpus) or ("Your text" if corpus.startswith(KEPT) else Path(corpus).name)


def revision_of(corpus: str) -> Any:
    """What a cache key needs to know of a corpus, besides its name."""
    if corpus == "wikitext-2":
        return locate(_WIKITEXT, "dataset").revision
    if corpus.startswith(KEPT):
        store.renew(corpus)
    if corpus == "wikipedia" or corpus.startswith(KEPT):
        return None
    return file_digest(_file(corpus)).hex()


def open_text(corpus: str, progress: Progress = silent) -> str:
    if corpus == "wikipedia":
        return (BORROWED / "wikipedia.txt").read_text("utf-8")
    if corpus == "wikitext-2":
        return _wikitext(progress)
    if not corpus.startswith(KEPT):
        return read_text(_file(corpus))
    return store.read(corpus, "This text is", "Paste or upload it again").decode()


def _file(name: str) -> Path:
    if not (path := own_path(name)).is_file():
        raise EnsyError(f"There is no file {name[:200]}. Name a text file, or one of {', '.join(CORPORA)}.")
    return path


def _wikitext(progress: Progress) -> str:
    from pyarrow.parquet import read_table

    repo = locate(_WIKITEXT, "dataset")
    tables = [read_table(repo.fetch(split, progress)) for split in _SPLITS]
    return "\n".join(line for table in tables for line in table["text"].to_pylist())
