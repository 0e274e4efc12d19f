import json

import numpy as np
import pytest
from support.fake_neuronpedia import EVERYWHERE, SOURCE, FakeNeuronpedia, entry, own_feature

from ensy_core import EnsyError
from ensy_core.semantics.features import read_features
from ensy_core.semantics.neuronpedia import search_all


@pytest.fixture
def site(monkeypatch, tmp_path):
    with FakeNeuronpedia() as server:
        monkeypatch.setenv("ENSY_NEURONPEDIA_URL", server.url)
        monkeypatch.setenv("NEURONPEDIA_API_KEY", "key")
        monkeypatch.setenv("ENSY_CACHE_DIR", str(tmp_path / "cache"))
        yield server


@pytest.fixture
def read(tiny_model, tmp_path):
    (folder := tmp_path / "gemma-scope-2b-pt-res/layer_1/width_16k/average_l0_102").mkdir(parents=True)
    encoder = np.random.default_rng(0).normal(size=(32, 24))
    np.savez(
        folder / "params.npz",
        W_enc=encoder,
        W_dec=encoder.T,
        b_dec=np.zeros(32),
        b_enc=np.zeros(24),
        threshold=np.zeros(24),
    )
    return lambda **options: read_features(tiny_model("gemma2"), ["market"], sae=folder, **options)


def test_explanations_come_only_when_asked_for_and_only_once(site, read):
    plain = read().bundles[0].features
    assert (site.asked, {(feature.url, feature.explanation) for feature in plain}) == ([], {(None, None)})
    site.odd = {plain[0].index: (404, ""), plain[1].index: (200, '{"explanations": []}')}
    for _ in range(2):
        features = read(neuronpedia=True).bundles[0].features
        assert [feature.explanation for feature in features] == [
            None,
            None,
            *(f"about {f.index}" for f in plain[2:]),
        ]
    assert features[0].url == f"{site.url}/gemma-2-2b/1-gemmascope-res-16k/{plain[0].index}"
    assert (sorted(site.asked), site.keys) == (sorted(feature.index for feature in plain), {"key"})


def test_the_limit_costs_explanations_but_not_the_bundle(site, read):
    site.allowance = 3
    reading = read(neuronpedia=True)
    assert sum(feature.explanation is not None for feature in reading.bundles[0].features) == 3
    assert "hourly limit" in reading.notes[-1]


def test_search_all_ignores_bos_and_folds_what_fires_everywhere(site):
    reading = search_all(SOURCE, ["zebra", "zoo"], 20)
    found = [(f.index, f.activation, f.generic, f.explanation) for f in reading.bundles[0].features]
    own = own_feature("zebra")
    assert found == [
        (own, 30, False, f"about {own}"),
        (ord("z"), 10, False, None),
        (EVERYWHERE, 80, True, "about 1"),
    ]
    assert [other.word for other in reading.bundles[0].similar] == ["zoo"]
    assert 0 < reading.similarity < 0.2
    assert search_all(SOURCE, ["zinc"], 20).bundles[0].similar == []  # nobody sees another's text


def test_a_run_cut_short_by_the_limit_resumes(site):
    site.allowance = 8
    assert "7 of 30 background words" in search_all(SOURCE, ["zebra"], 30).notes[0]
    assert len(site.asked) <= 8 + 4  # it stops asking, but for requests already under way
    with pytest.raises(EnsyError, match="hourly limit"):
        search_all(SOURCE, ["zoo"], 30)
    site.allowance, site.asked = 100, []
    reading = search_all(SOURCE, ["zebra"], 30)
    assert (reading.notes, reading.report.words, len(site.asked)) == ([], 31, 23)


@pytest.mark.parametrize("reply", [(200, ""), (200, '{"result": [{"ind'), (200, "{}"), (500, ""), (401, "")])
def test_a_bad_reply_is_explained_and_not_cached(site, reply):
    site.odd = {"zebra": reply}
    with pytest.raises(EnsyError, match="Neuronpedia"):
        search_all(SOURCE, ["zebra"], 10)
    site.odd = {}
    assert len(search_all(SOURCE, ["zebra"], 10).bundles[0].features) == 3


def test_empty_and_partial_results(site):
    partial = [entry(7, [0, 2]), {"index": "8", "maxValue": 3}, None, entry(9, [5])]
    site.odd = {"zebra": (200, json.dumps({"result": partial})), "zoo": (200, '{"result": []}')}
    reading = search_all(SOURCE, ["zebra", "zoo"], 10)
    assert [[feature.index for feature in bundle.features] for bundle in reading.bundles] == [[7], []]
    assert (reading.similarity, reading.notes) == (
        0,
        ["Neuronpedia sent 3 features of “zebra” without values."],
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("gpt2-small/6-res-jb", "has no source"),
        ("../6-x", "is not a"),
        ("gemma-2-2b/99-gemmascope-res-16k", "No inference host for this layer”. Choose another"),
    ],
)
def test_a_wrong_source(site, source, cause):
    with pytest.raises(EnsyError, match=cause):
        search_all(source, ["zebra"])


def test_from_the_command_line(site, cli):
    assert f"about {own_feature('zebra')}" in cli("neuronpedia", "zebra", "--background", 10)
