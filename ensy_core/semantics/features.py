"""Read any word or short phrase as a bundle of an autoencoder's features."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ensy_core.base import disk, memo
from ensy_core.base.arrays import Floats, Ints
from ensy_core.base.errors import RESPELT, EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import UNSPACED
from ensy_core.models.handle import AnyModel, Model
from ensy_core.models.in_context import tokens_of_words
from ensy_core.models.loading import handle_of
from ensy_core.models.states import Stream
from ensy_core.semantics.bundles import FeatureBundle, FeatureReading, Features, tidy
from ensy_core.semantics.dictionary import Dictionary
from ensy_core.semantics.published import Published, describe
from ensy_core.semantics.survey import Survey, encode, survey
from ensy_core.spaces.any_word import tokens_for

_VERSION = 3  # of a stored survey
_MOST_TOKENS = 64


def word_features(
    model: AnyModel | None,
    text: str,
    *,
    sae: str | Path | None = None,
    layer: int | None = None,
    progress: Progress = silent,
) -> Features:
    """The features that a word or short phrase fires, most distinctive first.

    The autoencoder is the built-in one, trained on first use, or the published one that `sae` names. With
    that, a `model` of None stands for the model that it was trained on.
    """
    reading = read_features(model, [text], sae=sae, layer=layer, progress=progress)
    return Features(reading.bundles[0].features).made_from(reading)


def read_features(
    model: AnyModel | None,
    texts: Sequence[str],
    *,
    sae: str | Path | None = None,
    layer: int | None = None,
    neuronpedia: bool = False,
    progress: Progress = silent,
) -> FeatureReading:
    """The bundles of one or two texts. `neuronpedia` asks that site to explain a published SAE's features."""
    texts = [tidy(text) for text in texts]
    published = describe(sae) if sae else None
    model, layer, notes = _target(model, layer, published)
    reader = _reader(model, layer, published, progress)
    bundles, codes = zip(*(reader.read(model, text, progress) for text in texts), strict=True)
    similarity = reader.dictionary.similarity(*codes) if len(codes) == 2 else None
    respelt = [
        f"{RESPELT}: “{text}” as “{read.text}”."
        for text, read in zip(texts, bundles, strict=True)
        if text != read.text
    ]
    report = replace(
        reader.survey.report, steers=model.name if model.architecture == "decoder-only" else None
    )
    reading = FeatureReading(report, list(bundles), similarity, respelt + notes + model.notes)
    if neuronpedia:
        from ensy_core.semantics.neuronpedia import with_explanations

        return with_explanations(reading, published.neuronpedia if published else None, progress)
    return reading


class Reader:
    """Answers from the survey for the model's own words, and by a forward pass for any other text."""

    def __init__(self, survey: Survey, published: Published | None) -> None:
        self.survey, self._published, self._codes = survey, published, survey.codes()
        self.dictionary = Dictionary(survey.words, self._codes)
        self._rows = {id: row for row, id in enumerate(survey.ids.tolist())}
        self._sae = survey.trained

    def read(self, model: Model, text: str, progress: Progress) -> tuple[FeatureBundle, Floats]:
        vocabulary = model.vocabulary(progress)
        spelling, token = tokens_for(model, [text], progress).get(text, (text, -1))
        if (row := self._rows.get(token)) is not None:
            ids, ends = [token], np.array([0])
            codes, unexplained = self._codes[[row]].toarray(), float(self.survey.unexplained[row])
        else:
            ids, ends = _tokens(model, spelling)
            # Stored, so that asking again needs no model. The survey's residuals tell its autoencoder.
            key = disk.key("phrase", 2, model.fingerprint, self.survey.unexplained, ids, ends)
            encoded = partial(self._encoded, model, ids, ends, progress)
            codes, unexplained = disk.remember(key, tuple[np.ndarray, float], encoded)
        code, promoted = codes[ends].max(axis=0), self.survey.promoted
        bundle = self.dictionary.bundle(spelling, [*map(vocabulary.label, ids)], code, unexplained)
        for feature in bundle.features:
            feature.by_token.extend(codes[:, feature.index].astype(float).round(3).tolist())
            feature.promotes.extend(
                map(vocabulary.label, [] if promoted is None else promoted[feature.index].tolist())
            )
        if trained := self.survey.trained:
            bundle.features[:] = [
                replace(each, direction=_as_text(trained.decoder[each.index])) for each in bundle.features
            ]
        return bundle, code

    def _encoded(self, model: Model, ids: list[int], ends: Ints, progress: Progress) -> tuple[Floats, float]:
        """Each token's activations, and the share of variance that they miss at the words' ends."""
        stream = Stream(model, self.survey.report.layer, progress)
        if self._sae is None:
            assert self._published
            self._sae = self._published.load(stream.layer_norm, progress)
        states = self._sae.prepare(stream.of_texts([ids]))
        codes, missed = encode(self._sae, states)
        return codes.toarray(), float(missed[ends].sum() / np.square(states[ends] - self.survey.mean).sum())


def _as_text(direction: Floats) -> str:
    levels = np.rint(direction * (127 / np.abs(direction).max())).astype(np.int8)
    return base64.urlsafe_b64encode(levels.tobytes()).decode()


def _tokens(model: Model, text: str) -> tuple[list[int], Ints]:
    """Its tokens in mid-sentence, and the place of each word's last, the first that has seen all of it."""
    vocabulary, text = model.vocabulary(), text if UNSPACED.match(text) else f" {text}"
    encoding = vocabulary.tokenizer.encode(text, add_special_tokens=False)
    known = [place for place, id in enumerate(encoding.ids) if id not in vocabulary.special]
    if not 0 < len(known) <= _MOST_TOKENS:
        raise EnsyError(f"That is {len(known)} tokens that {model.title} knows. Type 1 to {_MOST_TOKENS}.")
    ends = np.flatnonzero(np.isin(known, [inside[-1] for _, inside in tokens_of_words(text, encoding)]))
    return [encoding.ids[place] for place in known], ends if len(ends) else np.array([len(known) - 1])


def _target(
    model: AnyModel | None, layer: int | None, published: Published | None
) -> tuple[Model, int | None, list[str]]:
    """The model and layer to read, and a note if the autoencoder was made for another."""
    if published is None:
        return handle_of(model or "gpt2"), layer, []
    if (chosen := model or published.model) is None:
        raise EnsyError(f"{published.name} does not say which model it reads. Name the model.")
    if layer is None and published.layer is None:
        raise EnsyError(f"{published.name} does not say which layer it reads. Give the layer.")
    model, notes = handle_of(chosen), []
    if published.model and Path(model.id).name.lower() != Path(published.model).name.lower():
        notes.append(f"This autoencoder was trained on {published.model}, not on {model.title}.")
    return model, published.layer if layer is None else layer, notes


def _reader(model: Model, layer: int | None, published: Published | None, progress: Progress) -> Reader:
    source = published and (published.name, published.repo.revision)
    key = disk.key("survey", _VERSION, model.fingerprint, layer, source)

    def build(report: Progress) -> Reader:
        found = disk.remember(key, Survey, lambda: survey(model, layer, published, report))
        return Reader(found, published)

    return memo.load(("reader", key), build, progress, most=2)


def feature_direction(model: Model, index: int, sae: str | None, progress: Progress) -> tuple[int, Floats]:
    """The layer that the autoencoder reads, and what the feature adds to its state."""
    published = describe(sae) if sae else None
    layer = _target(model, None, published)[1]
    if published:
        assert layer is not None
        weights = memo.load(
            ("decoder rows", published.name),
            lambda report: published.load(False, report).decoder,
            progress,
            most=1,
        )
    else:
        found = _reader(model, layer, None, progress).survey
        assert found.trained
        assert found.report.layer is not None
        layer, weights = found.report.layer, found.trained.decoder
    if index >= len(weights):
        raise EnsyError(f"The autoencoder has features 0 to {len(weights) - 1:,}; got {index:,}.")
    return layer, weights[index]
