"""Promises about the project as a whole."""

import hashlib
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import ensy_core as ensy
from ensy_core.training.texts import open_text
from ensy_core.ui.palette import PALETTES

ROOT = Path(__file__).parents[1]


def modules_after(script):
    listing = f"{script}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT, text=True).split())


def test_every_public_name_is_there():
    assert all(callable(getattr(ensy, name)) for name in ensy.__all__)


def test_importing_the_package_or_the_command_loads_no_numerics():
    assert not {"numpy", "streamlit", "fastapi"} & modules_after("import ensy_core, ensy_core.cli")


def test_the_pages_import_no_heavy_library():
    imports = [
        statement
        for page in ROOT.glob("pages/*.py")
        for statement in re.findall(r"^from \S+ import (?:\([^)]*\)|.*)", page.read_text(), re.MULTILINE)
    ]
    assert not {"torch", "transformers", "umap", "numba", "sklearn", "gensim"} & modules_after(
        "\n".join(imports)
    )


@pytest.mark.parametrize("mode", ["light", "dark"])
def test_streamlits_theme_uses_the_palette(mode):
    theme = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"][mode]
    names = {"background": "background", "secondaryBackground": "panel", "text": "ink", "border": "line"}
    assert {name: theme[f"{name}Color"] for name in names} == {
        n: PALETTES[mode][ours] for n, ours in names.items()
    }


def test_no_module_needs_a_library_that_only_the_tests_install():
    source = "\n".join(file.read_text() for file in ROOT.glob("ensy_core/**/*.py"))
    assert not re.findall(
        r"(?m)^\s*(?:from|import) (?:gensim|nltk|textblob|openTSNE|zadu|sae_lens)\b", source
    )


def test_the_wikipedia_sample_is_the_text_that_saved_links_were_trained_on():
    digest = hashlib.sha256(open_text("wikipedia").encode()).hexdigest()
    assert digest == "97365989ae7ee8ebd5017d38458439bc3d8aab7755497f989a8de1adffd6321a"


def test_typescript_has_pythons_constants_and_types():
    generator = runpy.run_path(str(Path(__file__).parents[1] / "frontend/generate.py"))
    assert generator["TARGET"].read_text() == generator["typescript"](), "Run python frontend/generate.py"
