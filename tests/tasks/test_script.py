import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import ensy_core as ensy
from ensy_core.tasks.script import script


@given(prompt=st.text(max_size=30), steps=st.integers(1, 9))
def test_a_script_rebuilds_its_request_whatever_was_typed(prompt, steps):
    request, names = ensy.request("swarm", prompt=prompt, steps=steps), {}
    exec(script([request], {}, {}).partition("\nfor request")[0], names)
    assert names["requests"] == [request]


def test_an_upload_is_named_by_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ensy.write_vectors(
        ensy.make_space(list("abcdef"), np.random.default_rng(0).normal(size=(6, 4))), "mine.txt"
    )
    name, names = "space:" + "0" * 64, {}
    exec(script([ensy.request("project", model=name, engine="pca")], {name: "mine.txt"}, {}), names)
    assert names["result"].labels == list("abcdef")
    assert "mine.txt: 6 points" in (tmp_path / "figure.html").read_text()


def test_a_changed_request_is_not_overruled_by_the_view():
    view = {"temperature": "0.5", "temperature2": "1", "to": "3", "step": "1", "camera": "1_2"}
    assert "view={'camera': '1_2'}" in script([ensy.request("field")], {}, view)
    assert "'step': '1'" in script([ensy.request("swarm")], {}, view)
