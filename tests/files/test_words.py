"""Word lists, and plain text."""

import gzip

import pytest
from support.files import LOOK_ALIKES, upload, workbook

import ensy_core as ensy
from ensy_core.files import read_text

WORDS, KINDS = ["cat", "new york", "café", "dog"], ["animal", "place", "place", "animal"]
PAIRS = [*map(list, zip(WORDS, KINDS, strict=True))]
BARE = "".join(f"{word},{kind}\n" for word, kind in PAIRS)
CLEAN = "word,category\n" + BARE


def words(content, name="list.csv"):
    return ensy.read_words(upload(name, content))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        BARE,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Week 3 words\n\n" + CLEAN,
        "Vocabulary,\n" + CLEAN,
        "Week 3 words\n" + BARE,
        CLEAN.replace("\n", " \n,\n\n").replace(",", " , "),
        "Words,Categories\n" + BARE.replace("dog,animal", "dog,Animal."),
        "Category,Word\n" + "".join(f"{kind},{word}\n" for word, kind in PAIRS),
        "Wort;Kategorie\n" + BARE.replace(",", ";"),
        CLEAN + "cat,animal\n",
        CLEAN.replace("é", "e\u0301"),
    ],
)
def test_lists_with_categories_as_people_save_them(content):
    found = words(content)
    assert (found.words, list(found.columns.values())) == (WORDS, [KINDS])


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(WORDS),
        ", ".join(WORDS),
        "cat; new york; café;\ndog",
        "Words\n" + "\n".join(WORDS),
        "Week 3 words\n\nword\n" + "\n".join(WORDS),
    ],
)
def test_plain_lists(content):
    found = words(content, "pasted")
    assert (list(found), found.columns) == (WORDS, {})


@pytest.mark.parametrize(
    "content",
    [
        "Animals: cat, dog\nPlaces: new york, café\n",
        "Week 3 words\nAnimals: cat; dog\n\nPlaces:  new york,café",
        "Animals:\ncat\ndog\n\nPlaces:\n- new york\n- café\n",
        "Animals：cat，dog\nPlaces：new york、café",
        "cat - Animals\ndog – Animals\nnew york - Places\ncafé - Places",
        "cat: Animals\ndog: Animals\nnew york: Places\ncafé: Places",
        "Animals,Places\ncat,new york\ndog,café\n",
    ],
)
def test_categories_as_people_type_them(content):
    found = words(content)
    assert found.words == ["cat", "dog", "new york", "café"]
    assert found.columns == {"category": ["Animals", "Animals", "Places", "Places"]}


def test_columns_of_unequal_length_and_words_with_dashes_or_colons():
    assert words("Pets,Hues,Tools\ncat,red,saw\ndog,,axe\n,,awl").words == [
        "cat",
        "dog",
        "red",
        "saw",
        "axe",
        "awl",
    ]
    assert words("x-ray\n10:30\nwell-known\nhttp://a").words == ["x-ray", "10:30", "well-known", "http://a"]


def test_workbooks():
    found = words(workbook([[], [None, "My list"], *([None, *pair] for pair in PAIRS)], [["x"]]), "w.xlsx")
    assert (found.words, found.columns) == (WORDS, {"category": KINDS})
    assert "left out “Other 1”" in found.notes[0]
    assert words(workbook([["a, b"], [True], [7], ["c"]]), "w.xlsx").words == ["a, b", "true", "7", "c"]


@pytest.mark.parametrize("listed", [LOOK_ALIKES, ["name", "text", "word", "class"], ["cat", ",", ";", "dog"]])
def test_no_word_is_taken_for_something_else(listed):
    assert words("\n".join(listed), "list.txt").words == listed


def test_words_on_one_line_and_an_optional_category():
    assert words("cat dog cow").words == ["cat", "dog", "cow"]
    assert words("cat,pet\ndog\ncow\nhen\n").columns == {"category": ["pet", "", "", ""]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8"),
        ("a\n" * 400_000, "may have 100,000 words"),
        ("\n \n", "no words"),
        (CLEAN.replace("new", '"new'), "quotation mark"),
        (CLEAN.replace("new ", "new,"), "“new” have more cells"),
        ("a\n" + "long " * 99, "a passage"),
    ],
    ids=range(6),
)
def test_faults_are_named(content, message):
    with pytest.raises(ensy.EnsyError, match=message):
        words(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_decoded(encoding):
    data = "café\r\n堡\r".encode(encoding)
    assert read_text(upload("a.txt", data)) == read_text(upload("a.gz", gzip.compress(data))) == "café\n堡\n"
