"""Each feature's arguments at a size, never the same twice, and the address at which a page shows them."""

import random
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

import ensy_core as ensy
from benchmarks._peers import Fields
from ensy_core.models.menu import title_of
from ensy_core.spaces.lexicon import frozen_lexicon

WORDS = list(frozen_lexicon().words)
_numbers = count(1)
_folder = tempfile.TemporaryDirectory()


@dataclass(frozen=True)
class Feature:
    grows: str  # what is ten times as large
    fields: Callable[[int], Fields]
    page: Callable[[Fields], str] | None = None  # None where no page takes these arguments


def _text(words: int) -> str:
    return " ".join(random.choices(WORDS, k=words))


def _some(words: int, **more: object) -> Callable[[int], Fields]:
    return lambda size: {"words": words * size + next(_numbers), **more}


def _lists(size: int) -> Fields:
    words = random.sample(WORDS, 32 * size)
    return {name: tuple(words[at::4]) for at, name in enumerate("xyab")}


def _file(size: int) -> Fields:
    rows = 2000 * size
    vectors = np.random.default_rng().normal(size=(rows, 300)).round(5)
    ensy.write_vectors(
        ensy.make_space([*map(str, range(rows))], vectors), file := Path(_folder.name, "mine.txt")
    )
    return {"model": str(file)}


def _at(path: str, fixed: str = "", **renamed: str) -> Callable[[Fields], str]:
    def address(fields: Fields) -> str:
        query = {renamed.get(name, name): value for name, value in fields.items() if name != "engine"}
        query |= {name: ",".join(value) for name, value in query.items() if isinstance(value, tuple)}
        query |= {"model": title_of(query["model"])} if "model" in query else {}
        return f"/{path}?{urlencode(query)}&{fixed}"

    return address


def _sentences(size: int) -> Fields:
    lines = (f"{_text(7)} bank" for _ in range(8 * size))
    return {"model": "distilgpt2", "sentences": "\n".join(lines), "word": "bank"}


def _run(size: int) -> Fields:
    return {"epochs": size, "seed": next(_numbers)}


FEATURES = {
    "project": Feature(
        "400 words",
        _some(400, model="distilgpt2", engine="tsne"),
        _at("", "words=The+commonest&engine=t-SNE", words="n"),
    ),
    "context": Feature("64 words", _sentences, _at("", "words=In+context", word="follow")),
    "anisotropy": Feature("400 words", _some(400, model="distilgpt2")),
    "agreement": Feature("400 words", _some(400, models=("distilgpt2", "bert"))),
    "stability": Feature("200 words, two seeds", _some(200, model="distilgpt2", engine="tsne", seeds=2)),
    "convert": Feature("2,000 x 300 text", _file, lambda fields: "/?engine=PCA"),
    "field": Feature("12-word prompt", lambda size: {"prompt": _text(12 * size)}, _at("vector_field")),
    "swarm": Feature(
        "100 particles", lambda size: {"prompt": _text(12), "particles": 100 * size}, _at("sankey")
    ),
    "sphere": Feature("12-word prompt", lambda size: {"prompt": _text(12 * size)}, _at("thought_sphere")),
    "contrast": Feature(
        "12-word prompts",
        lambda size: {"prompt": _text(12 * size), "prompt2": _text(12 * size)},
        _at("thought_sphere", "compare=true"),
    ),
    "wander": Feature("20 neighbours", lambda size: {"word": _text(1), "k": 20 * size}, _at("semantic_axes")),
    "axes": Feature(
        "40 words",
        lambda size: {"words": tuple(random.sample(WORDS, 40 * size))},
        _at("semantic_axes", "view=Axes+and+your+words"),
    ),
    "analogy": Feature(
        "10 answers", lambda size: {"word": _text(1), "k": 10 * size}, _at("semantic_axes", "view=Analogy")
    ),
    "weat": Feature("8 words a list", _lists, _at("semantic_axes", "view=Bias+lens")),
    "features": Feature(
        "2 words", lambda size: {"model": "gpt2", "text": _text(2 * size)}, _at("features", text="word")
    ),
    "word2vec": Feature("1 epoch", _run),
    "word2vec_map": Feature("1 epoch, trained and mapped", _run, _at("word2vec")),
}
