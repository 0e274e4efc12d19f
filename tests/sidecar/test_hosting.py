import json
import os
import secrets
import shutil
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants, hf_api
from support.browser import wait_until

import ensy_core as ensy
from ensy_core.base import settings
from ensy_core.models import checkpoint
from ensy_core.models import hub as hub_module
from ensy_core.models.menu import offered
from ensy_core.sidecar import warming
from ensy_core.sidecar.client import Client, Unreachable, connect
from ensy_core.sidecar.status import HEADER
from ensy_core.tasks.generation.swarm import SwarmRequest
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.semantics.wander import WanderRequest


@pytest.fixture
def dead_port():
    """Ours, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def pca(api, model):
    return api.post("/api/project", json={"model": str(model), "engine": "pca"}).json()


def test_the_host_fixes_the_menu_and_lends_its_token_to_that_alone(hub, api, tiny_model, monkeypatch):
    hub.repos = {"lab/ours": tiny_model("qwen2"), "lab/other": tiny_model("gemma")}
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    monkeypatch.setenv("ENSY_MODELS", "GPT-2, bert,lab/ours")
    assert offered(["gpt2", "smollm2"]) == ["gpt2", "lab/ours"]
    for model in ("lab/other", "smollm2"):
        assert "not on this server's menu. Choose GPT-2, BERT, lab/ours" in pca(api, model)["error"]
    assert hub.tokens == set()
    assert pca(api, "lab/ours")["status"] == pca(api, "gpt2")["status"] == "STABLE"
    assert "Bearer hf_secret" in hub.tokens
    assert len(ensy.load_space("lab/other")) > 100  # the owner is not bound by it


def test_secrets_set_the_same_things_as_the_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".streamlit").mkdir()
    text = """ENSY_MODELS = ["bert", "a/b"]
        ensy_memory_gb = 2.7
        ENSY_WARM = true
        ENSY_CACHE_LIMIT = "1.5 MB"
        X = 1"""
    (tmp_path / ".streamlit/secrets.toml").write_text(text)
    settings.adopt_file()
    found = settings.host_models(), settings.memory_limit(), settings.warm_at_start(), settings.cache_limit()
    assert found == (["bert", "a/b"], 2.7e9, True, 1_572_864)
    assert (settings.upload_megabytes(), "X" in os.environ) == (27, False)


@pytest.mark.parametrize("name", ["ENSY_MEMORY_GB", "ENSY_CACHE_LIMIT", "ENSY_JOB_MINUTES", "ENSY_UPLOAD_MB"])
def test_a_mistyped_limit_is_named_at_the_start(name, monkeypatch):
    monkeypatch.setenv(name, "plenty")
    with pytest.raises(ensy.EnsyError, match=name):
        connect()


def test_a_visitor_reads_no_file_of_the_server(hub, api, tiny_model, tmp_path):
    (file := tmp_path / "private.txt").write_text("".join(f"w{n} {n} 1 {n * n}\n" for n in range(30)))
    assert len(ensy.read_vectors(file)) == 30
    requests = [
        ("project", {"model": str(file)}),
        ("project", {"model": str(tiny_model("qwen2"))}),
        ("project", {"words": str(file)}),
        ("word2vec", {"corpus": str(file)}),
        ("wander", {"bank": str(file)}),
        ("features", {"sae": str(tmp_path)}),
    ]
    for task, body in requests:
        reply = api.post(f"/api/{task}", json=body)
        assert (reply.status_code, "w1 " in reply.text) == (422, False), task


def test_a_model_cannot_name_files_outside_itself(hub, tiny_model, tmp_path):
    hub.repos["lab/odd"] = folder = shutil.copytree(tiny_model("qwen2"), tmp_path / "odd")
    index = json.loads((file := folder / "model.safetensors.index.json").read_text())
    index["weight_map"] = {name: f"../odd/{shard}" for name, shard in index["weight_map"].items()}
    file.write_text(json.dumps(index))
    with pytest.raises(ensy.EnsyError, match="outside itself"):
        ensy.load_space("lab/odd")


def test_a_model_brings_neither_code_nor_pickles(hub, api, tiny_model, tmp_path):
    hub.repos["lab/code"] = folder = shutil.copytree(tiny_model("qwen2"), tmp_path / "code")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModelForCausalLM": "own.M"}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | own))
    assert "cannot be loaded" in api.post("/api/swarm", json={"model": "lab/code", "prompt": "a"}).text
    hub.repos["lab/pickle"] = folder = shutil.copytree(folder, tmp_path / "pickle")
    (folder / "model.safetensors.index.json").rename(folder / "pytorch_model.bin")
    assert "only safetensors" in pca(api, "lab/pickle")["error"]
    assert not {"own.py", "pytorch_model.bin"} & set(hub.sent)
    assert not (tmp_path / "ran").exists()


def test_prompts_that_arrive_while_their_model_loads_are_all_answered(hub, api, tiny_model, monkeypatch):
    hub.repos["lab/slow"] = tiny_model("gemma")
    load = checkpoint.load
    monkeypatch.setattr(checkpoint, "load", lambda *given: time.sleep(0.5) or load(*given))
    requests = [SwarmRequest(model="lab/slow", prompt=prompt, particles=2, steps=2) for prompt in "abc"]

    def done(request):
        reply = api.post(f"/api/jobs/swarm?ticket={request.prompt}", json=request.model_dump(mode="json"))
        return json.loads(reply.headers[HEADER])["done"] and reply.content

    wait_until(lambda: all([*map(done, requests)]), 30)


def test_a_download_that_is_cut_off_is_a_sentence_and_can_be_tried_again(hub, api, tiny_model, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the hub client's own retries
    hub.repos["lab/cut"] = folder = tiny_model("gemma2")
    hub.cut = {file.name for file in folder.glob("*.safetensors")}
    request = {"model": "lab/cut", "prompt": "the", "particles": 3, "steps": 2}
    assert "Check the connection" in api.post("/api/swarm", json=request).json()["error"]
    hub.cut = set()
    assert len(api.post("/api/swarm", json=request).json()["tokens"]) == 3


def test_without_a_network_what_is_here_still_works(hub, api, tiny_model, dead_port, monkeypatch):
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    ensy.swarm("lab/tiny", "the", 2, 2)
    monkeypatch.setattr(hf_api.api, "endpoint", dead_port)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", dead_port + "/{repo_id}/{revision}/{filename}"
    )
    hub_module._commit.cache_clear()
    assert pca(api, "lab/tiny")["status"] == pca(api, "bert")["status"] == "STABLE"
    assert "the hub could not be reached" in pca(api, "lab/new")["error"]


@pytest.mark.parametrize(
    ("status", "cause"),
    [(200, "does not lead to a sidecar"), (403, "answered 403"), (502, "does not answer")],
)
def test_an_address_that_is_no_sidecar_is_a_sentence(status, cause):
    class Other(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Other) as server:
        threading.Thread(target=server.handle_request).start()
        with pytest.raises(ensy.EnsyError, match=cause):
            Client(f"http://127.0.0.1:{server.server_port}", None).poll(ProjectRequest(), "ticket")


def test_a_remote_sidecar_that_is_down_is_named(dead_port, monkeypatch):
    monkeypatch.setenv("ENSY_SIDECAR_URL", dead_port.removeprefix("http://"))
    with pytest.raises(Unreachable, match="--sidecar does not answer"):
        connect().run(ProjectRequest())


def test_warming_leaves_a_prompt_ready(hub, api, cli, tiny_model, monkeypatch):
    hub.repos["lab/tiny"] = tiny_model("qwen2")
    every = warming.steps
    monkeypatch.setattr(warming, "EXAMPLES", {})
    monkeypatch.setattr(
        warming, "steps", lambda *chosen: [(what, asks[1:2]) for what, asks in every(*chosen)][-1:]
    )
    assert "Ready: lab/tiny in Vector Field" in cli("warm", "lab/tiny", "--prompt", "the dog")
    assert (
        len(api.post("/api/swarm", json={"model": "lab/tiny", "prompt": "the dog"}).json()["tokens"]) == 200
    )
    assert api.get("/api/health").json()["jobs_started"] == 0


def test_warming_goes_on_past_a_failure():
    def run(request):
        if getattr(request, "model", "") == "gpt2":
            raise ensy.EnsyError("No.")

    said = []
    assert warming.warm_up(run, said.append) == 3
    assert ("Failed: Features. No." in said, said[-1].startswith("Ready: SmolLM2 in Vector")) == (True, True)


def test_a_command_can_ask_a_running_sidecar(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(secrets, "token_urlsafe", lambda: "secret")
    monkeypatch.setenv("ENSY_SIDECAR_TOKEN", "secret")
    child = connect()
    try:
        answer = cli("neighbors", "gpt2", "violin", "--json", "--sidecar", child._http.base_url)
        assert child._send("GET", "/api/health").json()["jobs_started"] == 1
        with monkeypatch.context() as patch:
            patch.setattr(WanderRequest, "steps", None)  # so only the sidecar can compute the figure's
            cli("wander", "gpt2", "violin", "--out", tmp_path / "v.html", "--sidecar", child._http.base_url)
    finally:
        child.child.kill()
    assert "“violin” and its 50 nearest" in (tmp_path / "v.html").read_text()
    assert answer == cli("neighbors", "gpt2", "violin", "--json")
