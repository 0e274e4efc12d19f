import pytest
from hypothesis import given
from hypothesis import strategies as st

import ensy_core as ensy
from ensy_core.base.segmenter import split_list, word_spans, words_in
from ensy_core.files import Upload, read_words
from ensy_core.training.corpus import prepare

SENTENCES = {
    "मैं बैंक गया।": ["मैं", "बैंक", "गया"],
    "我们喜欢音乐和电影。": ["我们", "喜欢", "音乐", "和", "电影"],
    "東京は大きい都市です": ["東京", "は", "大きい", "都市", "です"],
    "ฉันชอบแมว": ["ฉัน", "ชอบ", "แมว"],
    "ذهبتُ إلى البنك": ["ذهبتُ", "إلى", "البنك"],
    "Don’t buy 苹果 now": ["Don’t", "buy", "苹果", "now"],
}


@pytest.mark.parametrize(("text", "words"), SENTENCES.items())
def test_words_in_any_script(text, words):
    assert words_in(text) == words


@given(st.text("ab ,\n'बैंक音乐电影はแมว😀", max_size=40))
def test_spans_are_in_order_and_lose_no_letter(text):
    spans = word_spans(text)
    assert [text[start:end] for start, end in spans] == words_in(text)
    assert [*sum(spans, ())] == sorted(sum(spans, ()))
    assert [*filter(str.isalpha, "".join(words_in(text)))] == [*filter(str.isalpha, text)]


@pytest.mark.parametrize(
    "text",
    ["a b  c", "a, b\r\nc,", "a;b;\n\n c", '["a", "b", "c"]', "a\tb\tc", "a b c\n", "a，b、c", "a، b، c"],
)
def test_lists_as_people_type_them(text):
    assert split_list(text) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "text", ["音乐，电影，学校", "音乐、电影、学校\n", "音乐\u3000电影\u3000学校", "音乐电影学校"]
)
def test_a_chinese_list_typed_or_in_a_file(text):
    listed = read_words(Upload("list.txt", text.encode())).words
    assert split_list(text) == list(listed) == ["音乐", "电影", "学校"]


def test_word2vec_counts_words_and_not_sentences():
    corpus = prepare("\n".join(SENTENCES) * 100, 5)
    assert {"बैंक", "音乐", "都市", "แมว"} <= set(corpus.vocabulary)


def test_words_in_context_are_whole():
    layers = ensy.context_spaces("distilgpt2", ["मैं बैंक गया।", "我们喜欢音乐和电影。"], word="बैंक")
    assert [label.split()[0] for label in layers[-1].labels] == [
        word for words in list(SENTENCES.values())[:2] for word in words
    ]
