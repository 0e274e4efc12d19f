import json

import numpy as np
import pytest

import ensy_core as ensy
from ensy_core.base.progress import silent
from ensy_core.files.kept import keep
from ensy_core.tasks import results
from ensy_core.tasks.semantics.wander import WanderRequest

BANK = {"axes": [{"name": "heat", "pairs": [["hot", "cold"], ["warm", "chilly"]]}]}


def test_python_cli_and_http_agree(api, cli):
    expected = [list(found) for found in ensy.neighbors(ensy.word_space("gpt2"), "wolf", 3)]
    assert json.loads(cli("neighbors", "gpt2", " wolf", "--k", 3, "--json"))["neighbors"] == expected
    assert api.post("/api/neighbors", json={"word": "wolf", "k": 3}).json()["neighbors"] == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("wander gpt2 ocean", "Nearest: sea"),
        ("analogy gpt2 king man woman", "hides that the nearest word is “king”"),
        ("similarity gpt2 king queen", "Cosine 0.55"),
        ("axes gpt2 whale mouse zebra", "Estimated from pieces: ≈zebra"),
        ("suggest gpt2 Oceann", "ocean"),
        ("weat --x rose,tree --y rat,spider --a nice --b nasty", "statistic of the text"),
    ],
)
def test_commands(cli, command, expected):
    assert expected in cli(*command.split())


def test_a_bank_from_a_file_or_a_request(api, cli, tmp_path):
    (file := tmp_path / "bank.json").write_text(json.dumps(BANK), "utf-16")
    placed = json.loads(cli("axes", "gpt2", "fire", "ice", "--bank", file, "--json"))
    assert placed["positions"][0][0] > placed["positions"][1][0]
    assert api.post("/api/axes", json={"words": ["fire", "ice"], "bank": BANK}).json() == placed
    assert api.post("/api/axes", json={"bank": str(file)}).status_code == 422  # a visitor names no file


def test_a_space_that_was_handed_in(api):
    name = keep(ensy.make_space(["a", "b", "c"], np.array([[1, 0], [1, 1], [0, 1]]), "Mine"))
    found = api.post("/api/wander", json={"model": name, "word": "A"}).json()
    assert (found["labels"], found["axes"], found["space"]["name"]) == (["a", "b", "c"], [], "Mine")
    assert "not among the 3 words" in api.post("/api/wander", json={"model": name}).json()["error"]


def test_the_opening_example_is_shipped_and_current():
    request = WanderRequest()
    assert results.lookup(request, request.key())
    shipped, (fresh,) = results.run(request), request.steps(silent)
    assert (shipped.labels, shipped.salient) == (fresh.labels, fresh.salient)
    assert [axis.weak for axis in shipped.axes] == [axis.weak for axis in fresh.axes]
    assert shipped.positions == pytest.approx(fresh.positions, abs=1e-5)


def test_the_command_takes_lists_as_long_as_published_tests_have(cli):
    words = ensy.load_space("gpt2").labels
    lists = [f"--{name}={','.join(words[at:200:4])}" for at, name in enumerate("xyab")]
    assert len(json.loads(cli("weat", "gpt2", *lists, "--json"))["x"]) == 50
