import os
from collections import OrderedDict
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests start from an empty result cache and store. Model downloads stay in the hub client's cache."""
    os.environ["ENSY_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["ENSY_STORE_DIR"] = str(tmp_path_factory.mktemp("store"))
    os.environ["ENSY_DEVICE"] = "cpu"  # as the expected figures were; test_gpu.py has the others


@pytest.fixture
def forget(monkeypatch):
    """`forget()` empties the values held in memory, as in a new process, until the test ends."""
    from ensy_core.base import memo

    return lambda: monkeypatch.setattr(memo, "_entries", OrderedDict())


@pytest.fixture(scope="session")
def shared_data():
    """Real inputs that may not be redistributed."""
    folder = Path(os.environ.get("ENSY_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("no reference data: set ENSY_TEST_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """`tiny_model("qwen2")` is the folder of a small random-weight model of that architecture."""
    from support.tiny_models import build

    folders = {}

    def get(kind):
        if kind not in folders:
            folders[kind] = build(kind, tmp_path_factory.mktemp(kind))
        return folders[kind]

    return get


@pytest.fixture(scope="session")
def model_named(tiny_model):
    """A name from the menu as it is; an architecture as the folder of a tiny model."""
    from support.tiny_models import QUIRKS

    return lambda name: str(tiny_model(name)) if name in QUIRKS else name


@pytest.fixture(scope="session")
def plain():
    """`plain(model, rows_of_ids)` is Transformers' own output. ENSy's changes end with each pass."""
    import torch

    from ensy_core.models.loading import handle_of

    def call(model, ids, **options):
        module = handle_of(model).network().module
        with torch.no_grad():
            return module(torch.tensor([list(map(int, row)) for row in ids]), use_cache=False, **options)

    return call


@pytest.fixture
def passes(monkeypatch):
    """The number of tokens in each forward pass that runs a block."""
    from ensy_core.models.network import Network

    sizes, run = [], Network.run

    def counted(self, ids, *arguments, **options):
        sizes.extend([] if "start" in options else [ids.size])
        return run(self, ids, *arguments, **options)

    monkeypatch.setattr(Network, "run", counted)
    return sizes


@pytest.fixture
def api():
    """The HTTP API, in this process."""
    from fastapi.testclient import TestClient

    from ensy_core.sidecar.api import create_app

    with TestClient(create_app(), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture
def cli():
    """`cli("project", "bert")` runs the command in this process. A refusal raises EnsyError."""
    from typer.testing import CliRunner

    from ensy_core.cli import app

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the Hugging Face hub on loopback, with empty download and result caches."""
    from support.fake_hub import FakeHub

    with FakeHub(monkeypatch, tmp_path) as server:
        yield server
