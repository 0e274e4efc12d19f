"""No write costs the file that was there."""

import subprocess
import sys

import numpy as np
import pytest

import ensy_core as ensy

ON_A_FULL_DISK = """import resource, sys
import ensy_core as ensy, ensy_core.cli
space = ensy.read_vectors("keep.npz")
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
try:
    {}
except ensy.EnsyError as error:
    sys.exit(f"ensy: {{error}}")"""
COMMAND = "sys.argv[1:] = {!r}.split(); ensy_core.cli.main()"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    space = ensy.make_space([*map(str, range(50))], np.random.default_rng(0).normal(size=(50, 30)))
    ensy.write_vectors(space, "keep.npz")
    for name in ("keep.html", "keep.json"):
        (tmp_path / name).write_text("precious")
    return tmp_path


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.mark.parametrize(
    "act",
    [
        COMMAND.format("convert keep.npz --out keep.npz --force"),
        COMMAND.format("project bert pca --out keep.json --force"),
        COMMAND.format("project bert pca --out keep.html --force"),
        "ensy.write_vectors(space, 'keep.npz')",
        "ensy.write_vectors(space, 'new.txt.gz')",
        "ensy.figure(ensy.request('project')).save('keep.html')",
    ],
)
def test_a_full_disk_is_a_sentence_and_leaves_every_file_as_it_was(folder, act):
    pytest.importorskip("resource")
    before = contents(folder)
    run = subprocess.run([sys.executable, "-c", ON_A_FULL_DISK.format(act)], capture_output=True, text=True)
    assert (run.stderr.startswith("ensy: Cannot write"), contents(folder)) == (True, before), run.stderr


def test_a_sweep_on_a_full_disk_keeps_its_table_and_manifest(folder, cli):
    pytest.importorskip("resource")
    (folder / "plan.toml").write_text('models = ["bert"]\nengines = ["pca", "umap"]')
    cli("sweep", "plan.toml")
    (folder / "plan.toml").write_text('models = ["bert"]\nengines = ["umap"]')
    before, script = contents(folder), ON_A_FULL_DISK.format(COMMAND.format("sweep plan.toml"))
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.stderr.startswith("ensy: Cannot write"), contents(folder)) == (True, before), run.stderr


@pytest.mark.parametrize("other", ['{"name": "my web app"}', "[1]", "not JSON"])
def test_a_sweep_leaves_another_programs_manifest_alone(folder, cli, other):
    (folder / "plan.toml").write_text('models = ["bert"]\nengines = ["pca"]')
    (manifest := folder / "plan.manifest.json").write_text(other)
    with pytest.raises(ensy.EnsyError, match=r"plan\.manifest\.json is not as a sweep left it"):
        cli("sweep", "plan.toml")
    assert manifest.read_text() == other
    cli("sweep", "plan.toml", "--force")
    assert "table_sha256" in manifest.read_text()


def test_a_replaced_file_keeps_its_permissions_and_its_links(folder):
    (folder / "keep.html").chmod(0o600)
    (link := folder / "link.html").symlink_to("keep.html")
    ensy.figure(ensy.request("project")).save(link)
    assert (link.is_symlink(), link.stat().st_mode & 0o777) == (True, 0o600)
    assert "Manifold" in (folder / "keep.html").read_text()


def test_a_missing_folder_is_a_sentence(folder):
    with pytest.raises(ensy.EnsyError, match="Cannot write"):
        ensy.figure(ensy.request("project")).save("nowhere/figure.html")
