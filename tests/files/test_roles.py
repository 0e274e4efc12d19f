"""Whatever program saved a table, its columns get the same jobs."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from safetensors.torch import save
from support.files import npy, read, unit

import ensy_core as ensy
from ensy_core.files import vector_bytes

ROWS = np.random.default_rng(0).normal(size=(12, 8)).round(3)
TEXTS = [f'Ticket {row}: my "parcel", again' for row in range(12)]
TOPICS = ["billing", "delivery", "login"] * 4
FRAME = pd.DataFrame({"text": TEXTS, "topic": TOPICS, "embedding": ROWS.tolist()})
WIDE = FRAME.drop(columns="embedding").join(pd.DataFrame(ROWS).add_prefix("dim_"))


def saved(write):
    write(out := io.BytesIO())
    return out.getvalue()


def arrow_stream(out):
    with pa.ipc.new_stream(out, (table := pa.table(FRAME)).schema) as writer:
        writer.write_table(table)


FILES = {
    **{f"{way}.json": FRAME.to_json(orient=way) for way in ("records", "columns", "index", "split", "table")},
    "wide.json": WIDE.to_json(orient="records"),
    "a.jsonl": FRAME.to_json(orient="records", lines=True) + "\n",
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "reply.json": json.dumps({"object": "list", "data": FRAME.to_dict("records"), "usage": {"tokens": 3}}),
    "store.json": json.dumps(
        {
            "ids": [*"abcdefghijkl"],
            "documents": TEXTS,
            "topic": TOPICS,
            "embeddings": ROWS.tolist(),
            "uris": None,
        }
    ),
    "a.feather": saved(FRAME.to_feather),
    "a.arrow": saved(arrow_stream),
    "a.xlsx": saved(lambda out: FRAME.to_excel(out, index=False)),
    "map-first.parquet": saved(FRAME.assign(umap=ROWS[:, :2].tolist()).iloc[:, ::-1].to_parquet),
    "written-out.parquet": saved(FRAME.astype(str).to_parquet),
    "batch-of-one.parquet": saved(FRAME.assign(embedding=ROWS[:, None].tolist()).to_parquet),
    "braces.csv": FRAME.to_csv(index=False)
    .replace("[", "{")
    .replace("]", "}")
    .replace(", ", ",")
    .replace(",again", ", again"),
    "arrays.csv": FRAME.assign(embedding=[str(row).replace(" ", "\n ") for row in ROWS]).to_csv(),
    "wide.csv": WIDE.to_csv(index=False),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_space(name):
    space = read(FILES[name], name)
    assert (space.labels, next(iter(space.columns.items()))) == (TEXTS, ("topic", TOPICS))
    np.testing.assert_allclose(space.vectors, unit(ROWS), atol=1e-6)


def test_a_column_called_label_is_the_classes_where_it_repeats():
    space = read(WIDE.rename(columns={"text": "utterance", "topic": "label"}).to_csv(index=False), "a.csv")
    assert (space.labels, space.columns) == (TEXTS, {"label": TOPICS})


@pytest.mark.parametrize("place", [0, 8])
@pytest.mark.parametrize("kind", [int, float])
def test_classes_beside_numbers_with_no_header(place, kind):
    (frame := pd.DataFrame(ROWS)).insert(place, "class", np.array([0, 1, 2] * 4, kind))
    space = read(frame.to_csv(index=False, header=False), "a.csv")
    assert (space.vectors.shape, [len({*cells}) for cells in space.columns.values()]) == ((12, 8), [3])


def test_cells_of_many_lines_and_cells_that_numpy_cut():
    long = np.random.default_rng(0).normal(size=(12, 1536))
    whole = read(FRAME.assign(embedding=list(long[:, :384])).to_csv(index=False), "a.csv")
    np.testing.assert_allclose(whole.vectors, unit(long[:, :384]), atol=1e-6)
    with pytest.raises(ensy.EnsyError, match=r"NumPy shortened.*Parquet"):
        read(FRAME.assign(embedding=list(long)).to_csv(index=False), "a.csv")


def test_a_tables_own_layouts():
    frame = FRAME.assign(umap=ROWS[:, :3].tolist(), tsne_x=ROWS[:, 3], tsne_y=ROWS[:, 4])
    for source in (
        frame,
        ensy.read_vectors(frame).to_pandas().assign(umap=frame["umap"], tsne_x=ROWS[:, 3], tsne_y=ROWS[:, 4]),
    ):
        space = ensy.read_vectors(source, layout="tsne")
        assert (list(space.layouts), list(space.columns)) == (["tsne", "umap"], ["topic"])
        np.testing.assert_array_equal(space.layouts["tsne"], ROWS[:, 3:5])


def test_where_two_columns_could_be_the_vectors_the_user_chooses():
    frame = WIDE.assign(other=(-ROWS).tolist(), stars=range(12))
    with pytest.raises(ensy.EnsyError, match="any of “other”, “dim_” could be"):
        ensy.read_vectors(frame)
    space = ensy.read_vectors(frame, vectors="dim_", label="topic", classes="stars")
    assert (space.labels, list(space.columns)) == (TOPICS, ["stars", "text"])
    np.testing.assert_allclose(space.vectors, -ensy.read_vectors(frame, vectors="other").vectors, atol=1e-6)
    for wrong in ({"vectors": "none"}, {"vectors": "other", "label": "none"}):
        with pytest.raises(ensy.EnsyError, match="“none”"):
            ensy.read_vectors(frame, **wrong)


@pytest.mark.parametrize("rows", [ROWS[None], ROWS[:, None]])
def test_a_spare_axis_and_safetensors(rows):
    half = save({"embeddings": torch.tensor(rows).bfloat16(), "scale": torch.ones(3)})
    for space in (read(npy(rows), "a.npy"), read(half, "a.safetensors"), ensy.read_vectors(rows)):
        np.testing.assert_allclose(space.vectors, unit(ROWS), atol=5e-3)


def test_columns_keep_their_types_through_parquet():
    frame = FRAME.assign(stars=range(12), day=pd.date_range("2024-01-01", periods=12))
    back = read(vector_bytes(ensy.read_vectors(frame), ".parquet"), "a.parquet")
    assert back.row_table.column("stars").type == pa.int64()
    assert back.columns["day"][1] == "2024-01-02 00:00:00"
