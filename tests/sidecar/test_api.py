import csv
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient
from support.browser import wait_until

import ensy_core as ensy
from ensy_core import tasks
from ensy_core.sidecar.api import create_app
from ensy_core.sidecar.client import connect
from ensy_core.sidecar.server import listen
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.tasks.projections.project import ProjectRequest


def test_the_projection_route_follows_the_published_schema_without_a_network(hub, api):
    reply = api.get("/api/projection/bert/pca").json()
    meta, node = reply["meta"], reply["nodes"][0]
    assert reply["status"] == "STABLE"
    assert (meta["architecture"], meta["embedding_dim"], meta["total_tokens"]) == ("encoder-only", 768, 438)
    assert meta["dataset_hash"] == frozen_lexicon().sha256
    assert meta["revision"].startswith("86b5e09")
    assert "numpy" in meta["library_versions"]
    assert (node["id"], node["label"], node["token_id"], node["category"]) == (
        0,
        "action",
        2895,
        "content_noun",
    )
    assert list(node["coords"]) == ["x3d", "y3d", "z3d"]
    assert len(node["true_neighbors"]) + len(node["false_neighbors"]) == 10
    assert len(node["missing_neighbors"]) == len(node["false_neighbors"])
    for k in ("5", "10", "15", "20"):
        local = np.mean([each["bnx_local"][k] for each in reply["nodes"]])
        assert local == pytest.approx(reply["metrics"]["b_nx"][k], abs=1e-9)
    assert (hub.tokens, api.get("/api/health").json()["jobs_started"]) == (set(), 0)


def test_a_hub_id_loads_in_the_background_and_is_then_cached(hub, tiny_model, api):
    hub.repos["lab/tiny"] = tiny_model("gemma")
    assert api.get("/api/projection/lab/tiny/isomap?wait=0").json()["status"] == "LOADING"
    replies = [api.get("/api/projection/lab/tiny/isomap").json() for _ in range(2)]
    assert replies[0]["status"] == "STABLE"
    assert replies[0] == replies[1]
    assert api.get("/api/health").json()["jobs_started"] == 1


def test_thirty_identical_requests_compute_once(api):
    request = {"model": "gpt2", "engine": "tsne", "parameters": {"seed": 30}}
    with ThreadPoolExecutor(30) as visitors:
        replies = set(visitors.map(lambda _: api.post("/api/project", json=request).text, range(30)))
    assert [json.loads(reply)["status"] for reply in replies] == ["STABLE"]
    assert api.get("/api/health").json()["jobs_started"] == 1


def test_python_cli_and_http_agree(api, cli, tmp_path):
    space = ensy.load_space("gpt2")
    expected = ensy.coranking(space.vectors, ensy.project(space, "isomap", n_neighbors=8).coords).q_nx[10]
    request = {"model": "GPT-2", "engine": "isomap", "parameters": {"n_neighbors": 8}}
    reply = api.post("/api/project", json=request).json()
    arguments = ("project", "gpt2", "isomap", "--parameters", '{"n_neighbors": 8}')
    assert (reply["metrics"]["q_nx"]["10"], reply["meta"]["protocol"]) == (expected, False)
    assert json.loads(cli(*arguments, "--json", "--out", tmp_path / "s.csv")) == reply
    assert float(list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))[1]["q_nx"]) == expected
    assert "off-protocol" in cli(*arguments)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"engine": "mds"}, "no engine"),
        ({"modle": "bert"}, "modle"),
        ({"parameters": {"seed": -1}}, "from 0 to"),
    ],
)
def test_bad_requests_get_a_sentence(api, body, cause):
    reply = api.post("/api/project", json=body)
    assert reply.status_code == 422
    assert cause in reply.json()["error"]


@pytest.mark.parametrize(
    "body",
    [
        b'{"self": 1}',
        b"{",
        b"\xff",
        b"[" * 100_000,
        b'{"\\ud800": 1}',
        b'{"model": "\\ud800"}',
        b"[1]",
        b'{"words": 1e999}',
    ],
)
def test_a_broken_body_is_a_refusal_like_any_other(api, body):
    reply = api.post("/api/project", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, list(reply.json())) == (422, ["error"])


def test_a_wrong_route_and_a_body_without_end_are_sentences(api):
    assert api.post("/api/nothing").json() == {"error": "Not Found."}
    reply = api.post("/api/project", json={"words": [10**9] * 2_000_000})
    assert (reply.status_code, "limit of 16 MB" in reply.json()["error"]) == (422, True)
    assert len(api.post("/api/project", json={"words": [1] * 1_000_000}).content) < 1000


@pytest.mark.parametrize("name", tasks.names())
def test_every_task_has_a_route_and_a_command(api, cli, name):
    assert f"/api/{name}" in api.get("/openapi.json").json()["paths"]
    assert "--json" in cli(name.replace("_", "-"), "--help")


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://site.example"}, {"Host": "site.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_other_origins_are_refused(api, headers):
    assert api.get("/api/health", headers=headers).status_code == 403
    assert api.get("/api/health", headers={"Origin": "http://127.0.0.1"}).status_code == 200


def test_a_token_is_demanded_where_one_is_set():
    client = TestClient(create_app("secret"))
    sent = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer secret"}]
    assert [client.get("/api/health", headers=headers).status_code for headers in sent] == [403, 403, 200]


def test_no_sidecar_faces_the_network_without_a_token():
    with pytest.raises(ensy.EnsyError, match="ENSY_SIDECAR_TOKEN"):
        listen("0.0.0.0", 0)


def test_the_reference_lists_every_route_and_loads_nothing(api):
    page = api.get("/docs").text
    assert all(f"POST /api/{name}<" in page for name in tasks.names())
    assert "<td>temperature<td>number<td>1.0<td>From 0" in page
    assert not any(mark in page for mark in ("<script", "<link", "src="))


def test_the_child_answers_reads_no_pipe_and_ends_with_its_client():
    client = connect()
    status, result = client.poll(ProjectRequest(), "ticket")
    assert (status.done, len(result.labels)) == (True, 438)
    child = client.child
    assert child.stdin is None  # on Windows, a thread that reads one hangs NumPy's import
    del client
    wait_until(lambda: child.poll() is not None)
