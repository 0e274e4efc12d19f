import numpy as np
import pytest
import torch
from sklearn.metrics.pairwise import cosine_similarity

import ensy_core as ensy
from ensy_core.models.loading import handle_of
from ensy_core.models.states import Stream
from ensy_core.semantics import features, sae_training
from ensy_core.semantics.features import read_features
from ensy_core.tasks import results
from ensy_core.tasks.semantics.features import FeaturesRequest


@pytest.mark.parametrize(
    ("model", "layer", "before", "after"),
    [("gpt2", 6, [50256], []), ("bert", 3, [101], [102]), ("gemma2", 2, [0], []), ("qwen2", 0, [0], [])],
)
def test_states_are_those_of_a_plain_pass(tiny_model, model, layer, before, after):
    handle = handle_of(model if before != [0] else tiny_model(model))
    stream, network, ids = Stream(handle, layer), handle.network().module, np.arange(300, 370)

    def plain(text):
        states = network(torch.tensor([[*before, *text, *after]]), output_hidden_states=True).hidden_states
        return states[layer][0, 1 : 1 + len(text)].numpy()

    texts = [[300, 301, 302], [303], [304, 305, 306]]
    assert stream.of_texts(texts) == pytest.approx(np.vstack([*map(plain, texts)]), abs=1e-3)
    expected = np.vstack([plain([id]) for id in ids[::23]])
    assert stream.of_tokens(ids)[::23] == pytest.approx(expected, abs=1e-3)


def test_no_word_of_a_chat_model_becomes_an_attention_sink():
    lengths = np.linalg.norm(Stream(handle_of("smollm2")).of_tokens(np.arange(1000, 40_000, 200)), axis=1)
    assert lengths.max() < 5 * np.median(lengths)


def test_the_built_in_autoencoder_meets_its_targets():
    reading = read_features("gpt2", ["king", "queen"])
    assert reading.report.unexplained < 0.33
    assert reading.report.dead < 0.10
    king = reading.bundles[0]
    assert {"king", "kings", "queen", "royal", "monarch"} & set(king.features[0].top_words[:5])
    assert {"kings", "queen", "monarch"} <= {other.word for other in king.similar}
    assert reading.similarity > 0.4 > 0.1 > read_features("gpt2", ["king", "spoon"]).similarity

    # Training is not the same to the bit on every processor, so the shipped example is held loosely.
    shipped = results.run(FeaturesRequest(model="gpt2"))
    assert shipped.report.unexplained == pytest.approx(reading.report.unexplained, abs=0.01)
    assert (
        len({other.word for other in shipped.bundles[0].similar} & {other.word for other in king.similar}) > 8
    )


def test_any_text_works_and_a_split_word_is_not_its_first_piece():
    def indices(text):
        return [feature.index for feature in ensy.word_features("gpt2", text)]

    assert indices("  kInG ") == indices("king") != indices("King")  # GPT-2 has a token for the last
    assert set(indices("king")) < set(indices("king cobra"))
    assert len(set(indices("kingfisher")) & set(indices("king"))) < 8
    assert indices("<|endoftext|>king 王")
    for text in ("", " \n", "many words " * 40):
        with pytest.raises(ensy.EnsyError, match="Type"):
            indices(text)


def test_bundles_follow_their_definitions(tiny_model):
    model = tiny_model("qwen2")
    bundle = read_features(model, ["market"]).bundles[0]
    reader = features._reader(handle_of(model), None, None, lambda *_: None)
    words, codes = reader.survey.words, reader.survey.codes().toarray()
    counts = (codes > 0).sum(axis=0)
    weights = codes * np.log((1 + len(words)) / (1 + counts))
    row, generic = words.index("market"), counts > 2 * counts[counts > 0].mean()
    order = sorted(np.flatnonzero(codes[row]), key=lambda index: (generic[index], -weights[row, index]))
    assert [(feature.index, feature.generic) for feature in bundle.features] == [
        (i, generic[i]) for i in order
    ]
    assert [feature.top_words[0] for feature in bundle.features] == [
        words[i] for i in codes[:, order].argmax(0)
    ]
    assert bundle.similar
    cosines = cosine_similarity(weights[:, ~generic])[row]
    assert [other.score for other in bundle.similar] == pytest.approx(
        [cosines[words.index(other.word)] for other in bundle.similar]
    )
    (live,), unexplained = reader._encoded(handle_of(model), [reader.survey.ids[row]], [0], lambda *_: None)
    assert (live, unexplained) == (
        pytest.approx(codes[row], abs=1e-3),
        pytest.approx(bundle.unexplained, abs=1e-3),
    )


def test_it_is_trained_once(tiny_model, monkeypatch, forget):
    first = ensy.word_features(tiny_model("gemma2"), "market")
    forget()
    monkeypatch.setattr(sae_training, "train_sae", None)
    assert ensy.word_features(tiny_model("gemma2"), "market") == first


def test_a_phrase_needs_the_model_once_for_each_autoencoder(tiny_model, monkeypatch):
    model, text = tiny_model("gemma2"), "market price"
    first, lower = (ensy.word_features(model, text, layer=layer) for layer in (2, 1))
    monkeypatch.setattr(Stream, "of_texts", None)
    assert ensy.word_features(model, text, layer=2) == first != lower


def test_training_finds_planted_features_and_cannot_explain_noise():
    random = np.random.default_rng(0)
    atoms = random.normal(size=(20, 64))
    planted = (random.random((900, 20)) < 0.1) * random.uniform(1, 2, (900, 20)) @ atoms + 50

    def unexplained(data):
        sae, held = sae_training.train_sae(data[:400].astype(np.float32)), data[400:]
        return (
            np.square(sae.encode(held) @ sae.decoder + sae.decoder_bias - held).mean()
            / held.var(axis=0).mean()
        )

    assert unexplained(planted) < 0.1
    assert unexplained(random.normal(size=(900, 64))) > 0.4
