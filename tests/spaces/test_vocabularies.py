import json

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import ensy_core as ensy
from ensy_core.base.packing import unpack
from ensy_core.geometry import forecast
from ensy_core.tasks.projections.probe import ProbeRequest
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.projections.stability import StabilityRequest
from ensy_core.tasks.results import produce, run


def test_the_commonest_words_are_whole_and_in_order():
    space = ensy.load_space("bert", words=300)
    assert space.labels[:4] == ["a", "the", "of", "and"]
    assert len(space) == 300
    assert (np.diff(space.token_ids) > 0).all()


def test_a_large_space_shows_pca_first_and_says_when_it_samples(monkeypatch):
    monkeypatch.setattr(forecast, "EXACT_UP_TO", 2000)
    monkeypatch.setattr(forecast, "SAMPLE", 500)
    task, partial = ProjectRequest(model="bert", words=2100, engine="pca_nc"), []
    whole = produce(task, task.key(), lambda *_: None, partial.append)
    first, last = (unpack(data, task.result) for data in (*partial, whole))
    assert (first.provisional, first.layout.engine, last.provisional) == (True, "pca", False)
    assert "500 of 2,100" in last.notes[-1]
    assert 0 < last.scores()[9]["q_nx_margin"] < 0.02
    assert (
        sum(node["bnx_local"]["5"] is not None for node in json.loads(task.json_bytes(last))["nodes"]) == 500
    )

    outside = next(row for row in range(2100) if last.quality.slot(row) is None)
    whole = ensy.coranking(ensy.load_space("bert", words=2100).vectors, last.layout.coords)
    found = run(ProbeRequest(of=task, point=outside)).probe(outside, 10)
    for kind, expected in whole.probe(outside, 10).items():
        assert [row for row, _ in found[kind]] == [row for row, _ in expected]


def test_the_forecast_comes_before_any_row_is_read(api, monkeypatch):
    monkeypatch.setattr("ensy_core.models.stored.read_rows", None)
    ask = {"model": "gpt2", "words": "all"}
    assert "50,257 points" in api.post("/api/forecast", json={"of": ask}).json()["sentence"]
    assert (
        "at most 10,000" in api.post("/api/forecast", json={"of": ask | {"engine": "isomap"}}).json()["error"]
    )


def test_an_engine_refuses_too_many_tokens_before_any_row_is_read(cli, monkeypatch):
    monkeypatch.setattr("ensy_core.models.stored.read_rows", None)
    with pytest.raises(ensy.EnsyError, match="at most 10,000"):
        cli("project", "gpt2", "isomap", "--words", "all")


def test_agreement_equals_scikit_learns_neighbours():
    spaces = [ensy.load_space(model) for model in ("bert", "gpt2")]
    near = [NearestNeighbors(n_neighbors=7, metric="cosine").fit(s.vectors).kneighbors()[1] for s in spaces]
    shares = [len(set(a) & set(b)) / 7 for a, b in zip(*near, strict=True)]
    found = ensy.agreement([spaces[0], spaces[1].take(range(437, -1, -1))], k=7)
    assert found.overlap[0, 1] == pytest.approx(np.mean(shares))
    assert shares[spaces[0].labels.index(found.disputes[0].word)] == found.disputes[0].overlap == min(shares)


def test_stability_is_over_other_seeds():
    space = ensy.load_space("bert", words=80)
    found = run(StabilityRequest(model="bert", words=80, engine="tsne", seeds=2))
    expected = [
        ensy.coranking(space.vectors, ensy.project(space, "tsne", seed=s).coords).q_nx[10] for s in (1, 2)
    ]
    np.testing.assert_allclose(found.scores["q_nx"][:, 9], expected, atol=1e-6)
    with pytest.raises(ensy.EnsyError, match="no seed"):
        run(StabilityRequest(engine="pca"))
