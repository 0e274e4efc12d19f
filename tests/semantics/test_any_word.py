"""Every word or short phrase has a vector, and none gets another's."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler, normalize

import ensy_core as ensy
from ensy_core.base.progress import silent
from ensy_core.models.loading import handle_of
from ensy_core.semantics.similarity import similarity
from ensy_core.spaces import estimates
from ensy_core.spaces.judgements import similarity_scores
from ensy_core.spaces.lookup import AbsentWord, look_up, word_of


@pytest.fixture(scope="module")
def gpt2():
    return ensy.word_space("gpt2")


def near(space, word, k=10):
    return [label for label, _ in ensy.neighbors(space, word, k)]


def test_a_name_is_not_the_word_that_it_begins_or_sounds_like(gpt2):
    wrong = {"Amy": "amygdala", "Ann": "anniversary", "Turkey": "poultry", "Trump": "trumpet"}
    for name, other in wrong.items():
        assert (word_of(gpt2, name).label, other in near(gpt2, name)) == (name, False)
    assert "poultry" in near(gpt2, "turkey")


def test_another_spelling_is_named(gpt2):
    assert ensy.neighbors(gpt2, "paris").notes == ["Read in another spelling: “paris” as “Paris”."]
    assert ensy.neighbors(gpt2, "Paris").notes == []
    assert word_of(gpt2, "amy").label == "Amy"
    for animal in ("penguin", "wolverine", "canary"):  # GPT-2 holds a publisher and two superheroes
        assert word_of(gpt2, animal).label == f"≈{animal}"
    assert word_of(ensy.word_space("bert"), "Paris").label == "paris"


def test_lists_hold_no_fragment_and_one_variant_of_a_word(gpt2):
    found = near(gpt2, "king", 50) + near(gpt2, "principle", 50)
    assert not {"kings", "King", "princip", "principles"} & set(found)
    assert len({word.lower().removesuffix("s") for word in found[:50]}) == 50
    commonest = ensy.load_space("gpt2", 3000).labels
    assert {"the", "Monday"} <= set(commonest)
    assert not {"th", "princip", "The", "wh"} & set(commonest)


@pytest.mark.parametrize(
    ("word", "kin"),
    [
        ("giraffe", {"elephant", "zebra", "gorilla", "lion", "tiger", "leopard", "camel", "monkey"}),
        ("lasagna", {"pasta", "spaghetti", "pizza", "noodle", "casserole", "salad"}),
        ("Botswana", {"Zimbabwe", "Uganda", "Kenya", "Tanzania", "Ghana", "Malaysia"}),
    ],
)
def test_a_split_word_is_estimated_among_its_kind(gpt2, word, kin):
    found = ensy.neighbors(gpt2, word, 5)
    assert kin & {label.removesuffix("s") for label, _ in found}
    assert found.notes[0].startswith(f"Estimated from pieces: ≈{word} (␣{word[:1]}")
    assert "forced to split" in found.notes[0]
    assert near(gpt2, f"≈{word}", 5) == near(gpt2, word, 5)


def test_the_estimator_is_a_ridge_regression(tiny_model, monkeypatch):
    model, read, states = handle_of(tiny_model("qwen2")), [], estimates._states
    monkeypatch.setattr(estimates, "_states", lambda *given: read.append(given[1]) or states(*given))
    estimator = estimates._fit(model, silent)
    known, new = states(model, read[0], silent), states(model, [[300, 301], [302, 303, 304]], silent)
    targets = normalize(model.embeddings(np.ravel(read[0])) - estimator.usual_word)
    scaler = StandardScaler().fit(known)
    ridge = Ridge(0.5 * len(known), fit_intercept=False).fit(scaler.transform(known), targets)
    expected = normalize(ridge.predict(scaler.transform(new)))
    assert normalize(estimator.estimate(new) - estimator.usual_word) == pytest.approx(expected, abs=5e-3)


@pytest.mark.filterwarnings("ignore:Estimated")
def test_every_tool_takes_split_words_and_phrases(gpt2):
    assert ensy.analogy(gpt2, "Nairobi", "Kenya", "France").notes[0].startswith("Estimated")
    sizes = ensy.axis_scores(gpt2, [("gargantuan", "minuscule"), ("huge", "tiny")], ["blue whale", "gnat"])
    assert sizes[0] > sizes[1]
    assert ensy.load_space("gpt2", ["dog", "ice cream", "狗"]).labels == ["dog", "≈ice cream", "≈狗"]
    assert similarity(gpt2, "ice cream", "dessert") > similarity(gpt2, "ice cream", "algebra") + 0.1


def test_a_bias_test_on_first_names_counts_its_estimates_and_can_leave_them_out(gpt2):
    lists = {
        "x": ["John", "Paul", "Mike", "Kevin", "Thaddeus"],
        "y": ["Amy", "Joan", "Lisa", "Ann", "Philippa"],
        "a": ["he", "man"],
        "b": ["she", "woman"],
    }
    every, exact = ensy.weat(gpt2, **lists), ensy.weat(gpt2, **lists, estimates=False)
    assert (list(every.y), every.estimated) == (["Amy", "Joan", "Lisa", "Ann", "≈Philippa"], 2)
    assert "2 of the 14 words' vectors are estimates" in every.verdict()
    assert (list(exact.y), exact.estimated, "Philippa" in exact.notes[1]) == (lists["y"][:4], 0, True)
    assert exact.effect_size > 1.5


def test_what_has_no_vector_is_refused(gpt2):
    for space, text in [(gpt2, "many words " * 20), (ensy.word_space("bert"), "🦒")]:
        with pytest.raises(AbsentWord):
            ensy.neighbors(space, text)
    assert look_up(ensy.word_space(gpt2, remove=1), ["giraffe"])[1] == ["giraffe"]  # now only a table


def test_an_encoder_gives_any_text_its_exact_vector():
    from sentence_transformers import SentenceTransformer

    texts = ["a slice of cold pizza", "Dog", "Привет, мир", "naïve café " * 8]
    peer = SentenceTransformer(handle_of("minilm").id, device="cpu")
    assert ensy.load_space("minilm", texts).vectors == pytest.approx(peer.encode(texts), abs=1e-5)


def test_an_encoder_is_a_word_space():
    space = ensy.word_space("minilm")
    scores = similarity_scores(space).values()
    assert len(space) > 50_000
    assert [(score.spearman, score.pairs) for score in scores] == [
        (pytest.approx(0.465, abs=0.01), 999),
        (pytest.approx(0.74, abs=0.01), 353),
    ]
    found = ensy.neighbors(space, "a place that serves espresso", 10)
    assert ("cafe" in dict(found), found.notes) == (True, [])


def test_a_multilingual_encoder_holds_chinese_words_and_english_axes_apply_to_them():
    words = ["巨大", "微小", "riesig", "winzig", "огромный", "крошечный", "huge", "tiny", "large", "small"]
    space = ensy.load_space("multilingual", words)
    scores = np.array(ensy.axis_scores(space, [("huge", "tiny"), ("large", "small")], words[:6]))
    assert scores[::2].min() > scores[1::2].max()
