"""Files as sources of the commands and the HTTP API, and layouts made elsewhere."""

import json

import numpy as np
import pytest
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score
from support.files import assert_same, glove, npy, read, unzipped, upload

import ensy_core as ensy
from ensy_core.base.packing import pack
from ensy_core.base.spreadsheet import to_csv
from ensy_core.files.kept import keep
from ensy_core.files.layouts import placed
from ensy_core.files.sources import open_space
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ProjectRequest

RNG = np.random.default_rng(0)
LABELS, VECTORS, FLAT = [f"w{row}" for row in range(30)], RNG.normal(size=(30, 8)), RNG.normal(size=(30, 2))
SPACE = ensy.make_space(LABELS, VECTORS, columns={"half": list("ab") * 15, "third": list("xyz") * 10})


@pytest.fixture
def file(tmp_path):
    return ensy.write_vectors(SPACE, tmp_path / "mine.npz")


def table(labels, coords):
    return "label,x,y\n" + glove(labels, coords).replace(" ", ",")


def test_files_that_differ_in_one_cell_have_different_cache_entries(tmp_path):
    vectors = RNG.normal(size=(600, 896)).astype(np.float32)
    request, found = ProjectRequest(model=str(path := tmp_path / "v.npy"), engine="pca"), []
    for cell in (0.0, 9.0):
        vectors[300, 400] = cell
        np.save(path, vectors)
        found.append(
            (request.key(), keep(ensy.read_vectors(path)), results.run(request).layout.coords.tobytes())
        )
    assert all(first != second for first, second in zip(*found, strict=True))


def test_an_edited_word_list_or_label_file_is_a_new_request(tmp_path):
    config = {"embeddings": [{"tensorPath": "v.tsv", "metadataPath": "m.tsv"}]}
    for name, text in {"c.json": json.dumps(config), "v.tsv": "1\t0\n", "m.tsv": "a", "w.txt": "a"}.items():
        (tmp_path / name).write_text(text)
    request = ProjectRequest(model=str(tmp_path / "c.json"), words=str(tmp_path / "w.txt"))
    keys = {request.key()}
    for name in ("m.tsv", "w.txt"):
        (tmp_path / name).write_text("b")
        keys.add(request.key())
    assert len(keys) == 3


def test_any_column_gives_the_silhouette_its_classes(cli, file):
    for column in SPACE.columns:
        answer = json.loads(cli("project", file, "pca", "--classes", column, "--json"))
        coords = [list(node["coords"].values()) for node in answer["nodes"]]
        assert answer["metrics"]["silhouette"] == pytest.approx(
            silhouette_score(coords, SPACE.columns[column]), abs=1e-5
        )


def test_a_word_list_is_looked_up_in_a_model_with_its_categories(cli, tmp_path):
    (words := tmp_path / "list.csv").write_text("cat,pet\nzzyzx,place\ndog,pet\nParis,place\n")
    said = cli("convert", "gpt2", "--words", words, "--out", tmp_path / "words.csv")
    space = ensy.read_vectors(tmp_path / "words.csv")
    assert space.labels == ["cat", "≈zzyzx", "dog", "Paris"]
    assert space.columns == {"category": ["pet", "place", "pet", "place"]}
    assert "Estimated from pieces: ≈zzyzx" in said
    np.testing.assert_array_equal(space.vectors, ensy.load_space("gpt2", ensy.read_words(words)).vectors)


def test_a_selection_changes_no_cosine_and_the_whole_is_still_searched(file):
    some = open_space(str(file), ("w9", "absent", "W3", "w20"))
    assert (some.labels, some.columns["half"]) == (["w9", "w3", "w20"], ["b", "b", "a"])
    np.testing.assert_array_equal(some.vectors, SPACE.vectors[[9, 3, 20]])
    assert some.notes == ["3 of 30 rows.", "Left out, as not in Vectors: “absent”."]
    assert len(ensy.neighbors(open_space(str(file), "all"), "w29", k=29)) == 29


def test_convert_says_what_it_read_and_writes_layouts_as_bookmarks(cli, file, tmp_path):
    said = cli("convert", file, "--first", 20, "--engines", "pca", "--out", out := tmp_path / "out.zip")
    assert "20 rows of 8 dimensions, read as NumPy .npz" in said
    assert "The first 20 of 30 rows." in said
    assert_same(ensy.read_vectors(out), SPACE.first(20))
    (bookmark,) = json.loads(unzipped(out.read_bytes())["bookmarks.txt"])
    coords = [list(point.values()) for point in bookmark["projections"]]
    np.testing.assert_array_equal(coords, ensy.project(SPACE.first(20), "pca").coords)


@pytest.mark.parametrize(
    ("task", "field"), [("project", "model"), ("project", "words"), ("convert", "model"), ("score", "layout")]
)
def test_a_visitor_cannot_name_a_file_or_learn_whether_it_exists(api, file, task, field):
    def ask(path):
        reply = api.post(f"/api/{task}", json={"model": keep(SPACE), field: str(path)})
        return reply.status_code, reply.json()["error"].replace(path.name, "")

    assert ask(file) == ask(file.with_name("absent.npz"))
    assert ask(file)[0] == 422


def test_a_layout_is_scored_as_it_is(cli, file, tmp_path):
    order = RNG.permutation(30)
    (layout := tmp_path / "layout.csv").write_text(table(np.array(LABELS)[order], FLAT[order]))
    answer = json.loads(cli("score", file, layout, "--json"))
    assert answer["metrics"]["trustworthiness"]["5"] == pytest.approx(
        trustworthiness(VECTORS, FLAT, metric="cosine")
    )
    assert list(answer["nodes"][7]["coords"].values()) == pytest.approx([*FLAT[7], 0])


def test_a_kept_space_brings_its_layouts_over_http(api):
    space = ensy.add_layout(SPACE, upload("flat.npy", npy(FLAT)))
    name = api.put("/api/spaces", content=pack(space)).json()["name"]
    metrics = api.post("/api/score", json={"model": name}).json()["metrics"]
    assert metrics["trustworthiness"]["5"] == pytest.approx(trustworthiness(VECTORS, FLAT, metric="cosine"))


def test_exported_points_come_back_as_a_layout():
    space = ensy.make_space(
        ["=1+1", "'s", " a", "a", *LABELS[4:]], VECTORS, token_ids=np.arange(30), columns=SPACE.columns
    )
    request = ProjectRequest(model=keep(space), engine="pca")
    projection = results.run(request)
    back = ensy.add_layout(space, upload("points.csv", to_csv(projection.points(10)[::-1])))
    np.testing.assert_array_equal(placed(back)[1].coords, projection.layout.coords)


def test_positions_in_order_stay_in_step_when_a_row_is_left_out():
    space = read(glove(LABELS, [np.zeros(8), *VECTORS[1:]]), layout=upload("flat.npy", npy(FLAT)))
    np.testing.assert_allclose(space.layouts["flat.npy"], FLAT[1:], rtol=1e-6)


def test_a_layout_far_from_the_origin_keeps_its_detail():
    for name, content in {"far.npy": npy(FLAT + 1e9), "far.csv": table(LABELS, FLAT + 1e9)}.items():
        space, layout = placed(ensy.add_layout(SPACE, upload(name, content)))
        score = ensy.coranking(space.vectors, layout.coords, [5]).trustworthiness[5]
        assert score == pytest.approx(trustworthiness(VECTORS, FLAT, metric="cosine"))


def test_points_that_a_layout_omits_are_named():
    space, layout = placed(ensy.add_layout(SPACE, upload("l.csv", table([*LABELS[2:], "x", "y"], FLAT))))
    assert (space.labels, len(layout.coords)) == (LABELS[2:], 28)
    assert "no vector: “x”, “y”" in space.notes[0]
    assert "“w0”, “w1”" in space.notes[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(FLAT[:29]), "30 vectors but 29 positions"),
        (npy(VECTORS), "2 or 3 numbers"),
        (table(["x", "y"], FLAT[:2]), "None of the labels"),
    ],
    ids=range(3),
)
def test_a_layout_of_other_rows_is_refused(content, message):
    with pytest.raises(ensy.EnsyError, match=message):
        ensy.add_layout(SPACE, upload("layout", content))
