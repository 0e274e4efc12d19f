"""An argument changes the result or is refused, in every task and in each of its modes."""

import json
import shutil

import numpy as np
import pytest
from support.fake_neuronpedia import FakeNeuronpedia
from support.tiny_models import held_words

import ensy_core as ensy
from ensy_core import tasks
from ensy_core.base.packing import digest

W = held_words()
MODEL, OTHER = "{model}", "{other}"
SPACE = {"model": OTHER, "words": W[:30], "without": W[1::2]}
WORDS = {"model": OTHER, "centre": False, "remove": 1}
BANK = WORDS | {"bank": {"axes": [{"pairs": [W[:2], W[2:4]]}]}}
PROMPT = {"model": OTHER, "prompt": "of the", "chat": True, "response": f" {W[5]} {W[6]}"}
STEER = {"steer": [{"toward": [W[7]], "layer": 1}]}
PROMPT |= STEER
PROMPTED = {"model": MODEL, "prompt": "the", "response": f" {W[3]} {W[4]}"}
RULES = {"temperature": 0.5, "top_k": 3, "top_p": 0.5, "min_p": 0.5, "repetition_penalty": 5}
SAMPLED = PROMPT | RULES | {"generation_config": True}
BUMP = {"width": 20, "exponent": 2}
LAYERS = {"grid": 5, "projection": "umap", "from_layer": 1, "to_layer": 2}
RUN = {"corpus": "{text}", "dimensions": 8, "epochs": 2}
SETTINGS = {"corpus": "{text2}", "dimensions": 9, "window": 1, "negatives": 2, "epochs": 3, "min_count": 60}
SETTINGS |= {"subsample": 0.01, "learning_rate": 0.02, "seed": 1}
IMPORTED, CHECKPOINTS = {"imported": ["{file}"]}, SETTINGS | {"imported": ["{file2}"]}
SPACES = [{"model": MODEL, "words": words} for words in ("lexicon", "all", 40, W[:40])]
SPACES += [{"model": "{file}", "words": words} for words in ("all", 40, W[:40])]
PCA, ASK = {"model": "{file}", "engine": "pca"}, {"question": "neighbors", "words": [W[0]]}
COLUMNS = {"label": "first", "vectors": "xy", "classes": "second"}
SHAPE = [[0, -9], [9, -9], [0, 9]]

# By task: its modes, and for each argument a value other than any mode's.
CASES = {
    "agreement": ([{"models": [MODEL, OTHER]}], {"models": [MODEL, "{file}"], "words": W[:30], "k": 3}),
    "analogy": (
        [{"model": MODEL, "word": W[0], "minus": W[1], "plus": W[2]}],
        WORDS | {"word": W[3], "minus": W[4], "plus": W[5], "k": 3},
    ),
    "anisotropy": ([*SPACES, {"model": MODEL, "layers": True}], SPACE | {"layers": "flip"}),
    "axes": (
        [{"model": MODEL, "words": W[:3], "bank": {"axes": [{"pairs": [W[4:6]]}]}}],
        BANK | {"words": W[3:6]},
    ),
    "context": (
        [{"model": MODEL, "sentences": " ".join(W[:12]), "engine": "isomap"}],
        {
            "model": OTHER,
            "sentences": " ".join(W[1:13]),
            "word": W[2],
            "engine": "pca",
            "parameters": {"n_neighbors": 3},
        },
    ),
    "contrast": (
        [PROMPTED | {"prompt2": "a"}, PROMPTED | {"prompt2": "a", "grid": 4}],
        SAMPLED
        | {f"{name}2": value for name, value in RULES.items()}
        | {
            "model2": OTHER,
            "steer2": STEER["steer"],
            "prompt2": "an",
            "step": 1,
            "grid": 5,
            "projection": "umap",
            "to_layer": 2,
        },
    ),
    "convert": (
        [*SPACES, {"model": "{file}", "engines": ["pca_nc"]}, {"model": "{table}"}],
        SPACE | {"metadata": "{labels}", "first": 12, "engines": ["pca"], "ready_only": True} | COLUMNS,
    ),
    "dataset": ([{"models": [MODEL], "treebank": "{treebank}"}], {"models": [OTHER], "treebank": "{text}"}),
    "embed": (
        [{"texts": "{table}"}, {"texts": ["a"]}],
        {
            "texts": ["b"],
            "model": "intfloat/e5-small-v2",
            "text": "second",
            "classes": "third",
            "scheduler": "nowhere://",
        },
    ),
    "features": (
        [{"model": MODEL, "text": W[0]}],
        {"model": OTHER, "text": W[1], "other": W[2], "sae": "{folder}", "layer": 2, "neuronpedia": True},
    ),
    "field": ([PROMPTED | {"grid": 4}], SAMPLED | LAYERS | {"top": 3, "step": 1}),
    "field_frames": ([PROMPTED | {"grid": 4}], PROMPT | LAYERS | {"sweep": 50, "repetition_penalty": 2}),
    "decodings": ([PROMPTED | {"steps": 3}], SAMPLED | {"steps": 2, "seed": 1}),
    "layer_agreement": (
        [{"models": [MODEL, OTHER], "sentences": [" ".join(W[:20])]}],
        {"models": [OTHER, MODEL], "sentences": [" ".join(W[:21])], "k": 3},
    ),
    "likeliest": (
        [PROMPTED | {"steps": 2, "budget": 9}],
        PROMPT | {"steps": 1, "count": 2, "temperature": 0.5, "budget": 2},
    ),
    "next_tokens": ([PROMPTED], SAMPLED | {"step": 1}),
    "odds": ([PROMPTED], SAMPLED),
    "own_sampler": ([{"model": MODEL}], {"model": "{sampling}"}),
    "surprisal": (
        [{"model": MODEL} | texts for texts in ({"text": "a"}, {"texts": ["a"]}, {"file": "{table}"})],
        {"model": OTHER, "text": "the", "texts": ["the"], "file": "{labels}", "by": "word"} | STEER,
    ),
    "tree": (
        [PROMPTED | {"steps": 1, "count": 2}],
        SAMPLED | {"steps": 2, "count": 5, "seed": 1, "grown": [[]]},
    ),
    "forecast": ([{"of": PCA | {"words": 33}}], {"of": PCA | {"words": 34}}),
    "neighbors": (
        [{"model": model, "word": W[0]} for model in (MODEL, "{file}")],
        WORDS | {"centre": "flip", "word": W[1], "k": 3},
    ),
    "neuronpedia": (
        [{"text": "a", "background": 10}],
        {"text": "b", "other": "c", "source": "a/1-b", "background": 11},
    ),
    "place": (
        [{"of": {"model": MODEL, "words": W[:30], "engine": "pca"}, "words": [W[35]]}],
        {"of": {"model": MODEL, "words": W[:31], "engine": "pca"}, "words": [W[36]]},
    ),
    "probe": (
        [
            {"of": PCA | {"engine": "isomap"}, "point": 0},
            {"of": {"model": "{file}", "pick": "later"}, "point": 0},
        ],
        {"of": PCA, "point": 1, "preview": True},
    ),
    "project": (
        [space | {"engine": "pca"} for space in SPACES] + [PCA | {"engine": "isomap"}],
        SPACE | {"engine": "pca_nc", "classes": "second", "flat": True, "parameters": {"n_neighbors": 4}},
    ),
    "score": (
        [{"model": "{file}"}],
        {"model": "{file2}", "layout": "{positions}", "pick": "later", "words": W[:30], "classes": "second"},
    ),
    **dict.fromkeys(
        ("select", "subset"),
        (
            [{"of": PCA}, {"of": PCA, "like": W[0], "lasso": SHAPE}],
            {"of": PCA | {"words": 50}, "like": W[1], "k": 3, "contains": W[2], "where": ["first = a"]}
            | {
                "topic": [0, 1],
                "lasso": [[0, -9], [-9, -9], [0, 9]],
                "camera": [0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1],
            },
        ),
    ),
    "shared_words": ([{"models": [MODEL]}], {"models": [MODEL, "{file}"], "words": {"words": W[:5]}}),
    "similarity": (
        [{"model": MODEL, "word": W[0], "other": W[1]}],
        BANK | {"word": W[2], "other": W[3], "k": 3},
    ),
    "sphere": ([PROMPTED], SAMPLED | BUMP | {"exaggeration": 2, "relax": True, "step": 1, "layer": 1}),
    "sphere_frames": ([PROMPTED], PROMPT | BUMP | {"repetition_penalty": 2, "layer": 1}),
    "sphere_stops": (
        [PROMPTED, PROMPTED | {"steer": [{"axis": "size"}], "strengths": [0.2]}],
        PROMPT | BUMP | {"repetition_penalty": 2, "layer": 1, "step": 1, "strengths": [0.3]},
    ),
    "steering": ([PROMPTED | {"steer": [{"axis": "size"}], "steps": 3}], SAMPLED | {"steps": 2, "seed": 1}),
    "lens": ([PROMPTED], PROMPT | {"target": f" {W[8]}", "follow": [9], "position": 0, "last": 1}),
    **dict.fromkeys(("attention", "heads"), ([PROMPTED], PROMPT | {"off": [[0, 1]]})),
    "head": ([PROMPTED | {"block": 1}], PROMPT | {"block": 2, "head": 1, "off": [[0, 1]]}),
    "trace": ([PROMPTED | {"other": "a"}], PROMPT | {"other": "an", "target": 8, "foil": 9, "patch": "mlps"}),
    "leave_out": ([PROMPTED], PROMPT | {"target": 8}),
    "sphere_layout": ([{"model": MODEL}], {"model": OTHER}),
    "stability": (
        [{"model": MODEL, "words": 20, "engine": "tsne", "seeds": 2}],
        SPACE | {"engine": "faithful", "seeds": 3},
    ),
    "suggest": ([{"model": MODEL, "word": W[0]}], WORDS | {"word": W[1]}),
    "swarm": (
        [PROMPTED | {"particles": 5, "steps": 2}],
        SAMPLED | {"particles": 6, "steps": 3, "seed": 1, "rows": 2},
    ),
    "token_map": ([{"model": MODEL}], {"model": OTHER, "projection": "umap"}),
    "token_regions": ([{"model": MODEL}], {"model": OTHER, "of": "sphere"}),
    "topics": ([{"of": PCA}], {"of": PCA | {"flat": True}}),
    "wander": ([{"model": MODEL, "word": W[0]}], BANK | {"word": W[1], "k": 5}),
    "weat": (
        [{"model": MODEL, "x": [*W[:12], W[0] + W[1]], "y": W[12:24], "a": W[24:27], "b": W[27:30]}],
        WORDS | {"x": W[1:12], "y": W[13:24], "a": W[25:27], "b": W[28:30], "seed": 1, "estimates": False},
    ),
    "word2vec": ([RUN], SETTINGS | {"again": True}),
    "word2vec_ask": (
        [RUN | ASK, IMPORTED | ASK, RUN | {"question": "similarity", "words": W[:2]}],
        CHECKPOINTS | {"question": "analogy", "words": [W[3]], "k": 3},
    ),
    "word2vec_checkpoint": ([RUN, IMPORTED], CHECKPOINTS | {"epoch": 0}),
    "word2vec_map": (
        [RUN | {"engine": "pca"}, IMPORTED | {"engine": "pca"}],
        CHECKPOINTS | {"words": "all", "engine": "tsne"},
    ),
    "word2vec_text": ([{"text": "a"}], {"text": "b"}),
}


@pytest.fixture(scope="module")
def places(tiny_model, tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("arguments"), np.random.default_rng(0)
    words = [*W[:40], *W[-20:]]
    for name in ("file", "file2"):
        columns = {"first": list("ab" * 30), "second": list("abc" * 20)}
        layouts = {"early": random.normal(size=(60, 2)), "later": random.normal(size=(60, 3))}
        space = ensy.make_space(words, random.normal(size=(60, 8)), columns=columns, layouts=layouts)
        ensy.write_vectors(space, folder / f"{name}.npz")
    for name in ("text", "text2"):
        (folder / f"{name}.txt").write_text(" ".join(random.choice(words, 4000)))
    rows = (
        f'{word} of the day,{row % 2},{row % 3},{row % 5},"[1.5, {row}, 2, 1]","[{row}.5, 1]"'
        for row, word in enumerate(words)
    )
    (folder / "table.csv").write_text("\n".join(["text,first,second,third,v,xy", *rows]))
    (folder / "labels.txt").write_text("\n".join(f"row{row}" for row in range(60)))
    np.save(folder / "positions.npy", random.normal(size=(60, 2)))
    leaves = (f"({tag} {word})" for word, tag in zip(W[:30], ["NN", "VB", "IN"] * 10, strict=True))
    (folder / "treebank").mkdir()
    (folder / "treebank/wsj_0001.mrg").write_text(f"( (S {' '.join(leaves)}) )")
    sampling = shutil.copytree(tiny_model("qwen2"), folder / "sampling")
    (sampling / "generation_config.json").write_text('{"do_sample": true}')
    found = {file.stem: file for file in folder.iterdir()}
    return found | {"model": tiny_model("qwen2"), "other": tiny_model("gemma"), "folder": folder}


def outcome(name, fields, places):
    text = json.dumps(fields)
    for place, path in places.items():
        text = text.replace(f'"{{{place}}}"', json.dumps(str(path)))
    request = ensy.request(name, **json.loads(text))
    stages = []
    result = ensy.run(request, lambda stage, _: stages.append(stage))
    return digest(result), fields.get("again") and any("Training" in stage for stage in stages)


@pytest.mark.parametrize("name", tasks.names())
def test_every_argument_changes_the_result_or_is_refused(name, places, monkeypatch):
    modes, changes = CASES[name]
    assert set(changes) == {info.alias or field for field, info in tasks.load(name).model_fields.items()}
    ignored, used = [], set()
    with FakeNeuronpedia() as site:
        monkeypatch.setenv("ENSY_NEURONPEDIA_URL", site.url)
        for mode in modes:
            usual = outcome(name, mode, places)
            for field, value in changes.items():
                if value == "flip":
                    value = mode["model"] != MODEL if field == "centre" else not mode.get(field)
                try:
                    ignored += [(field, mode)] * (outcome(name, mode | {field: value}, places) == usual)
                    used.add(field)
                except ensy.EnsyError:
                    pass
    assert ignored == []
    assert set(changes) - used <= {
        "chat",
        "sae",
        "scheduler",
        "source",
        "question",
        "treebank",
    }  # these values are wrong ones


@pytest.mark.parametrize("name", tasks.names())
def test_a_flood_of_wrong_values_gets_a_short_refusal_from_few_faults(name):
    flood, keys = [0.5] * 50_000, dict.fromkeys(map(str, range(50_000)), "x")
    floods = [
        flood,
        keys,
        {"words": flood},
        {"words": ["a"], "columns": keys},
        {"axes": [{"pairs": [flood]}] * 9},
    ]
    for fields in [keys, *({field: value} for field in CASES[name][1] for value in floods)]:
        with pytest.raises(ensy.EnsyError) as refusal:
            ensy.request(name, **fields)
        faults = getattr(refusal.value.__cause__, "error_count", int)()
        assert (len(str(refusal.value)) < 1000, faults < 1000) == (True, True), repr(fields)[:60]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("contrast gpt2 A B --to-layer 2", "“to_layer” would have no effect"),
        ("convert bert --engines pca --out v.csv", "holds no layout"),
        ("project bert pca --force", "Add --out"),
        ("--port 9 project", "after `serve`"),
        ("sweep unused.toml --jobs 2 --scheduler tcp://127.0.0.1:1", "one or the other"),
        ("sweep unused.toml", "None of the plan's engines takes “perplexity”"),
        ("sweep deep.toml", "not TOML"),
        ("project --parameters " + "[" * 100_000, "not valid JSON"),
    ],
    ids=lambda text: text[:30],
)
def test_the_command_line_refuses_what_it_would_not_use(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "unused.toml").write_text('engines = ["pca", "umap"]\nperplexity = 30')
    (tmp_path / "deep.toml").write_text("models = " + "[" * 5000 + "]" * 5000)
    with pytest.raises(ensy.EnsyError, match=cause):
        cli(*arguments.split())
