"""Promises about the project as a whole."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import ensy_core as ensy
from ensy_core.ui.palette import PALETTES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def modules_after(script):
    listing = f"{script}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT, text=True).split())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_manuals_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["ensy"] is ensy


def test_the_interface_pages_commands_and_requests_run(cli, api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [
        shlex.split(line, comments=True)
        for block in blocks(ROOT / "docs/interfaces.md", "sh")
        for line in block.splitlines()
    ]
    commands = [words[1:] for words in lines if words[0] == "ensy" and words[1] != "serve"]
    requests = [words[1:] for words in lines if words[0] == "curl"]
    assert commands
    assert requests
    for arguments in commands:
        assert cli(*arguments)
    for url, *rest in requests:
        path = url.removeprefix("localhost:8000")
        json = {"Content-Type": "application/json"}
        assert (api.post(path, content=rest[1], headers=json) if rest else api.get(path)).status_code == 200


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
