"""Every example in the README and the manual runs as it is written."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.browser import ROOT, running_sidecar
from support.published import FEATURES, weights, write_early
from support.tiny_models import build

import ensy_core as ensy
from ensy_core.base import settings
from ensy_core.training.texts import open_text

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# CI itself runs make, and other tests run `ensy serve`, `ensy open` and Dask's commands. No test has Docker.
ELSEWHERE = ("make ", "ensy serve", "ensy open", "dask ", "docker ")


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if line.strip() and not line.startswith(ELSEWHERE)]


@pytest.fixture(scope="module")
def address():
    with running_sidecar() as sidecar:
        yield sidecar.url.removeprefix("http://")


def readers_files(page):
    """What a page supposes that its reader has."""
    words = [*ensy.load_space("gpt2").labels[:39], "king"]
    vectors = np.random.default_rng(0).normal(size=(40, 8))
    space = ensy.make_space(words, vectors, layouts={"UMAP": vectors[:, :3]})
    for name in ("vectors.txt", "epoch2.json", "epoch5.json", "glove.6B.300d.txt", "bundle.zip"):
        ensy.write_vectors(space, name)
    subprocess.run([sys.executable, "-m", "zipfile", "-c", "glove.6B.zip", "glove.6B.300d.txt"], check=True)
    np.savetxt("vectors.tsv", vectors, delimiter="\t")
    Path("labels.tsv").write_text("word\tgenre\n" + "".join(f"{w}\t{len(w) % 2}\n" for w in words))
    tickets = (f"My parcel with the {word} never came,{len(word) % 5}\n" for word in words)
    Path("tickets.csv").write_text("body,stars\n" + "".join(tickets))
    Path("corpus.txt").write_text(open_text("wikipedia")[:100_000])
    for name, text in zip(("plan.toml", "prompts.toml"), blocks(page, "toml"), strict=False):
        Path(name).write_text(text)
    for text in blocks(page, "json"):
        Path("my-axes.json").write_text(text)
    if page.name == "word2vec.md":
        Path("vectors.txt").unlink()  # which that page writes


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=lambda p: p.name
)
def test_a_pages_examples_run(page, cli, address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readers_files(page)
    exec("\n".join(blocks(page, "python")), {})
    lines = [line.replace("localhost:8000", address) for line in commands(page)]
    for line in lines:
        if line.startswith("ensy ") and not re.search("--sae|--scheduler", line):
            assert cli(*shlex.split(line, comments=True)[1:]) or "--out" in line
    requests = [line for line in lines if not line.startswith("ensy ")]
    strict = 'set -eo pipefail; curl() { command curl --fail --noproxy "*" "$@"; }'
    answers = subprocess.check_output(["bash", "-c", "\n".join([strict, *requests])], text=True)
    assert answers.startswith("{") == bool(requests)


def test_the_sweep_on_a_cluster_runs(cli, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.chdir(tmp_path)
    readers_files(page := ROOT / "docs/sweeps.md")
    (line,) = (line for line in commands(page) if "--scheduler" in line)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        line = line.replace("tcp://head:8786", cluster.scheduler_address)
        assert "rows" in cli(*shlex.split(line, comments=True)[1:])


def test_the_published_autoencoders_run_on_stand_ins(cli, hub, tmp_path):
    early, scope = (shlex.split(line)[1:] for line in commands(ROOT / "docs/features.md") if "--sae" in line)
    write_early(tmp_path / early[-1], hook_point=early[-1].rpartition("/")[2])
    (tmp_path / scope[-1]).mkdir(parents=True)
    np.savez(tmp_path / scope[-1] / "params.npz", **weights(), threshold=np.full(FEATURES, 2, "f4"))
    model = build("gemma2", tmp_path / "model", num_hidden_layers=22)
    for task, _, *rest in (early, scope):
        repo = "/".join(rest[-1].split("/")[:2])
        hub.repos[repo] = tmp_path / repo
        assert "activation" in cli(task, model, *rest)


def test_the_teachers_secrets_are_understood(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.chdir(tmp_path)
    Path(".streamlit").mkdir()
    Path(".streamlit/secrets.toml").write_text(*blocks(ROOT / "docs/teaching.md", "toml"))
    settings.adopt_file()
    found = settings.host_models(), settings.memory_limit(), settings.job_seconds(), settings.warm_at_start()
    assert found == (["bert", "gpt2", "smollm2"], 2.7e9, 300, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        assert (target := page.parent / file if file else page).exists()
        assert not anchor or re.search(f"(?im)^#+ {anchor.replace('-', '[ -]')}$", target.read_text())
