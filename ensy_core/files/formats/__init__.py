"""The table of file formats. To add one, write its module with a `FORMAT` and name it here."""

from importlib import import_module

from ensy_core.files.rows import Format

# A file goes to the first that recognises it, so those with a signature come before the texts.
_MODULES = ("projector", "arrays", "parquet", "records", "binary", "text", "table")

FORMATS: list[Format] = [import_module(f"{__name__}.{name}").FORMAT for name in _MODULES]
SUFFIXES = sorted({suffix for format in FORMATS for suffix in format.suffixes} | {".gz", ".zip"})
WRITERS = {suffix: write for format in FORMATS for suffix, write in format.writers.items()}
WITH_LAYOUTS = (".json", ".npz", ".parquet", ".zip")
