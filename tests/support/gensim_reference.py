"""gensim's KeyedVectors and its test files. It has no build for this Python, so this is its plain part."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from unittest.mock import MagicMock

_FOLDER = Path(sys.prefix) / "gensim/gensim"  # where `make` unpacks it

for _package in ("gensim", "gensim.corpora", "gensim.models"):  # their __init__ imports the compiled parts
    sys.modules[_package] = _module = ModuleType(_package)
    vars(_module).update(__path__=[str(_FOLDER.parent / _package.replace(".", "/"))], __version__="4.4.0")
sys.modules["gensim.corpora._mmreader"] = MagicMock()

KeyedVectors = import_module("gensim.models.keyedvectors").KeyedVectors


def datapath(name):
    return str(_FOLDER / "test/test_data" / name)
