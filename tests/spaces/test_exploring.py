"""Topics, search and selection, on a collection whose groups are known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, Delaunay
from sklearn.neighbors import NearestNeighbors

import ensy_core as ensy
from ensy_core.geometry.lasso import inside
from ensy_core.spaces.selection import containing

WORDS = np.array(["invoice", "parcel", "password", "熊猫"])
_random = np.random.default_rng(0)
GROUPS = np.arange(600) % 4
FRAME = pd.DataFrame(
    {
        "text": [f"Please help with the {WORDS[group]} number {row}" for row, group in enumerate(GROUPS)],
        "team": WORDS[GROUPS],
        "stars": _random.integers(1, 6, 600),
        "price": _random.random(600) * 100,
        "day": pd.date_range("2024-01-01", periods=600).astype(str),
        "vector": list(4 * np.eye(12)[GROUPS] + _random.normal(size=(600, 12)) / 2),
    }
)
SPACE = ensy.read_vectors(FRAME)


def islands(places):
    return 30 * np.array([[0, 0], [1, 0], [0, 1], [1, 1], [2, 2]])[places] + _random.normal(size=(600, 2))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return str(ensy.write_vectors(SPACE, tmp_path_factory.mktemp("map") / "a.parquet"))


def select(file, **fields):
    return ensy.run(ensy.request("select", of={"model": file, "flat": True}, **fields))


def test_topics_are_the_groups_and_bear_their_words():
    found = ensy.topics(SPACE, ensy.project(SPACE, flat=True))
    assert [found.names[topic].split(", ")[0] for topic in found.of_row] == WORDS[GROUPS].tolist()
    assert {topic.verdict for topic in found.levels[0].topics} == {"holds"}
    fine, near = found.levels[1], NearestNeighbors(n_neighbors=10).fit(SPACE.vectors)
    k = min(10, int(np.median(np.bincount(fine.of_row)) // 3))
    same = fine.of_row[near.kneighbors(n_neighbors=k, return_distance=False)] == fine.of_row[:, None]
    assert fine.topics[2].held == pytest.approx(same[fine.of_row == 2].mean())


def test_a_group_that_the_picture_tore_or_invented_is_named_so():
    torn = ensy.topics(SPACE, islands(np.where(np.arange(600) % 8 == 0, 4, GROUPS))).levels[0]
    half = torn.topics[torn.of_row[0]]
    assert (half.verdict, half.torn_to, torn.topics[torn.of_row[1]].verdict) == (
        "torn",
        torn.of_row[4],
        "holds",
    )
    joined = ensy.topics(SPACE, islands(np.maximum(GROUPS, 1))).levels[0]
    assert [joined.topics[joined.of_row[row]].verdict for row in range(3)] == ["mixed", "mixed", "holds"]
    many = ensy.make_space(
        [*map(str, range(600))], np.eye(24)[np.arange(600) % 24] + _random.random((600, 24)) / 9
    )
    assert [topic.pieces for topic in ensy.topics(many, islands(GROUPS)).levels[0].topics] == [6] * 4
    kin = ensy.make_space(many.labels, many.vectors + np.eye(24)[GROUPS])
    assert {topic.pieces for topic in ensy.topics(kin, islands(GROUPS)).levels[0].topics} == {1}


@pytest.mark.parametrize("count", [3, 5, 12, 40])
@pytest.mark.parametrize("spread", [0, 1])
def test_topics_at_any_size(count, spread):
    found = ensy.topics(SPACE.first(count), spread * _random.normal(size=(count, 2)))
    assert [sum(topic.size for topic in level.topics) for level in found.levels] == [count] * 2
    assert all(found.names)


@given(st.lists(st.text("aB .*\\(E\n熊é😀", min_size=1, max_size=6), min_size=1, max_size=8), st.data())
def test_a_search_for_text_takes_every_character_as_itself(texts, data):
    labels = [f"[{text}]" for text in texts]
    wanted = data.draw(st.sampled_from(texts))[:3]
    found = containing(ensy.make_space(labels, np.eye(len(labels), 9)), wanted)
    assert found.tolist() == [wanted.lower() in label.lower() for label in labels]


@pytest.mark.parametrize("seed", range(4))
def test_among_many_islands_no_broad_topic_takes_most_rows(seed):
    random, groups = np.random.default_rng(seed), np.arange(192) // 12
    places = 100 * random.normal(size=(16, 2)) * random.choice([1, 1, 1, 4], (16, 1))
    broad, fine = ensy.topics(SPACE.first(192), places[groups] + random.normal(size=(192, 2))).levels
    assert broad.topics[0].size <= 96
    assert len({*zip(fine.of_row, groups, strict=True)}) == len(fine.topics) == 16


def test_search_by_row_and_vector():
    cosines = SPACE.vectors @ SPACE.vectors[7]
    for query in (7, 3 * SPACE.vectors[7], SPACE.vectors[7].tolist()):
        rows, found = zip(*ensy.search(SPACE, query, 5), strict=True)
        assert list(rows) == np.argsort(-cosines)[:5].tolist()
        np.testing.assert_allclose(found, cosines[list(rows)], atol=1e-6)
    for query, cause in (("parcel", "which encoder"), (600, "no row 600"), ([1, 2], "12 numbers")):
        with pytest.raises(ensy.EnsyError, match=cause):
            ensy.search(SPACE, query)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        (["stars >= 4", "team != parcel"], "stars >= 4 and team != 'parcel'"),
        (["team=Parcel", "team = 熊猫", "price<12,5"], "team in ['parcel', '熊猫'] and price < 12.5"),
        (["day > 2025-03-01", "team ~ WORD"], "day > '2025-03-01' and team == 'password'"),
        (["stars = 3.0"], "stars == 3"),
        (["stars = 9"], "stars == 9"),
    ],
)
def test_conditions_equal_pandas(file, where, query):
    assert select(file, where=where).rows.tolist() == FRAME.query(query).index.tolist()


def test_a_selection_says_what_sets_it_apart_and_no_more(file):
    found = select(file, contains="PARCEL")
    assert (found.rows.tolist(), found.words[0]) == (list(range(1, 600, 4)), "parcel")
    assert [(value.column, value.value, value.inside, value.outside) for value in found.values] == [
        ("team", "parcel", 1, 0)
    ]
    with pytest.raises(ensy.EnsyError, match="The columns are"):
        select(file, where=["colour = red"])


def test_a_topic_or_a_shape_can_be_laid_out_on_its_own(file, cli, tmp_path):
    projection = ensy.run(ensy.request("project", model=file, flat=True))
    rows = np.flatnonzero(projection.topics[0].of_row == 1)
    assert select(file, topic=(0, 1)).rows.tolist() == rows.tolist()
    places = projection.layout.coords[rows, :2].astype(float)
    hull = places.mean(axis=0) + 1.001 * (places[ConvexHull(places).vertices] - places.mean(axis=0))
    assert select(file, lasso=hull.tolist()).rows.tolist() == rows.tolist()
    cli("subset", file, "--contains", "parcel", "--out", tmp_path / "few.parquet")
    assert "Faithful, N = 150" in cli("project", tmp_path / "few.parquet")


@given(st.integers(0, 2**32))
def test_a_lasso_in_3d_equals_a_triangulation_of_its_shape(seed):
    rng = np.random.default_rng(seed)
    coords, camera, corners = rng.normal(size=(300, 3)), rng.normal(size=(3, 4)), rng.normal(size=(8, 2))
    seen = np.column_stack([coords, np.ones(300)]) @ camera.T
    expected = (Delaunay(corners).find_simplex(seen[:, :2] / seen[:, 2:]) >= 0) & (seen[:, 2] > 0)
    assert (inside(coords, corners[ConvexHull(corners).vertices], camera) == expected).all()


def test_encoders_are_compared_on_the_same_texts():
    other = ensy.make_space(
        SPACE.labels, np.where(np.arange(600)[:, None] == 5, -SPACE.vectors, SPACE.vectors), "Other"
    )
    assert ensy.agreement([SPACE, other]).table()[0]["text"] == SPACE.labels[5]
