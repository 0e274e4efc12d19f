"""Texts to be embedded, as people save them."""

import pandas as pd
import pytest
from support.files import upload, workbook, zipped

import ensy_core as ensy
from ensy_core.files.texts import holds_texts, read_texts

TEXTS = [
    "My parcel never came, again.",
    'It says "wrong password" every single time I try',
    "Où est ma facture du mois de mars ?",
] * 2
TOPICS = ["delivery", "login", "billing"] * 2
FRAME = pd.DataFrame({"id": range(6), "body": TEXTS, "topic": TOPICS, "price": [1.5] * 6})
CLEAN = FRAME.to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", CLEAN.encode("utf-8-sig")),
        ("a.csv", "Tickets of March\n\n" + CLEAN.replace("\n", "\r\n\r\n") + ",,,\n"),
        ("a.csv", FRAME.to_csv(sep=";", decimal=",")),
        ("a.csv", FRAME[["topic", "body"]].rename(columns={"body": "Beschwerde"}).to_csv(index=False)),
        ("a.csv", "Tickets of March,\n" + FRAME[["body", "topic"]].to_csv(index=False)),
        ("a.csv", FRAME[["body", "topic"]].to_csv(index=False, header=False)),
        ("a.tsv", FRAME.to_csv(sep="\t", index=False).encode("utf-16")),
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("a.parquet", FRAME.to_parquet()),
        ("a.xlsx", workbook([["Tickets"], [], [*FRAME], *FRAME.to_numpy().tolist()])),
    ],
    ids=range(11),
)
def test_tables(name, content, tmp_path):
    texts = read_texts(file := upload(name, content))
    assert (texts.labels, next(iter(texts.columns.values()))) == (TEXTS, TOPICS)
    (tmp_path / name).write_bytes(file.data)
    assert holds_texts(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n\n".join(TEXTS)),
        ("a.csv", "text\n" + "\n".join(TEXTS)),
        ("a.csv", FRAME[["body"]].rename(columns={"body": "complaint"}).to_csv(index=False)),
        ("a.csv", FRAME[["body"]].to_csv(index=False, header=False)),
        ("a.json", FRAME["body"].to_json(orient="values")),
    ],
    ids=range(5),
)
def test_one_column(name, content):
    assert read_texts(upload(name, content)).labels == TEXTS


def test_a_folder_and_its_zip(tmp_path):
    files = {
        f"{topic}/{row}.txt": text + "\n" for row, (topic, text) in enumerate(zip(TOPICS, TEXTS, strict=True))
    }
    for name, text in (files := files | {"login/a.png": "", ".hidden": "no"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    for texts in (read_texts(tmp_path), read_texts(upload("a.zip", zipped(files)))):
        assert sorted(zip(texts.columns["folder"], texts.labels, strict=True)) == sorted(
            zip(TOPICS, TEXTS, strict=True)
        )
        assert "“login/a.png”" in texts.notes[1]


def test_blank_texts_are_left_out_by_row_and_columns_can_be_chosen():
    texts = read_texts(FRAME.assign(body=[TEXTS[0], None, " ", *TEXTS[3:]]), classes="price")
    assert (texts.columns["id"], next(iter(texts.columns))) == (["0", "3", "4", "5"], "price")
    assert texts.notes[-1] == "Left out, as having no text: the rows 1, 2."
    assert read_texts(FRAME, "topic").labels == TOPICS


@pytest.mark.parametrize("teams", ["aabb", "abcd"])
def test_neither_ids_nor_a_constant_colour_the_map(teams):
    texts = [f"This is the text of row {row}" for row in range(4)]
    table = pd.DataFrame({"id": range(4), "state": "open", "ticket": texts, "team": list(teams)})
    assert read_texts(table).row_table.names[0] == "team"


def test_a_table_with_vectors_is_not_embedded_again(tmp_path):
    FRAME.assign(vector=[[0.5, 1, 2, 3]] * 6).to_parquet(tmp_path / "a.parquet")
    assert not holds_texts(tmp_path / "a.parquet")


@pytest.mark.parametrize(
    ("source", "text", "cause"),
    [
        (upload("a.csv", CLEAN.encode("cp1252")), None, "not UTF-8"),
        (upload("a.csv", CLEAN), "Body", "no column “Body”"),
        (upload("a.csv", "a,b\n1,2\n3,4"), None, "no column of text"),
        (upload("a.pdf", "%PDF"), None, "no texts from .pdf"),
        (upload("a.txt", "\n \n"), None, "holds no texts"),
        (upload("a.jsonl", '{"text": "a"}\n{"text": '), None, "Line 2"),
        (["a", 3], None, "must be a string"),
        (["a"], "text", "in no table"),
    ],
    ids=range(8),
)
def test_faults_are_named(source, text, cause):
    with pytest.raises(ensy.EnsyError, match=cause):
        read_texts(source, text)


@pytest.mark.parametrize(
    ("text", "encoder"),
    [
        ("Printer jam", "minilm"),
        ("Mein Paket ist seit Montag nicht angekommen", "multilingual"),
        ("No puedo entrar en mi cuenta desde ayer", "multilingual"),
        ("我的包裹还没有到", "multilingual"),
    ],
)
def test_the_usual_encoder_knows_the_language(text, encoder):
    assert read_texts([text]).usual_encoder() == encoder
