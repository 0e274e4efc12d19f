"""A vector among a model's embeddings for a word that it splits, or for a phrase.

The model reads "giraffe or". At "or" it must know what kind of thing came before, in however many pieces.
A ridge regression, fitted on words that are one token, takes that state to the word's embedding.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ensy_core.base import disk, memo
from ensy_core.base.arrays import Floats
from ensy_core.base.progress import Progress
from ensy_core.geometry.vectors import lengths, unit_rows
from ensy_core.models.handle import Model
from ensy_core.models.states import Stream
from ensy_core.models.vocabulary import Vocabulary
from ensy_core.spaces import english
from ensy_core.spaces.whole_words import whole_words

_DEPTH = 5 / 6  # of the model's layers
_NOUNS, _OTHERS = 6000, 1000  # words that it is fitted on. Most words that split are nouns
_TRIED, _NEAREST = 300, 5  # held-out words that are forced to split, and how near each should come back
_RIDGE = 0.5  # for each word


@dataclass(frozen=True, eq=False)
class Estimator:
    weights: np.ndarray  # [state, d]
    usual_state: np.ndarray
    usual_word: np.ndarray  # [d]
    radius: float  # how far a word usually lies from the usual one
    recovered: tuple[int, int]  # how many words, of how many tried

    def estimate(self, states: Floats) -> Floats:
        """A regression shrinks toward the mean, which would be near to every word; so it is stretched."""
        return self.usual_word + self.radius * unit_rows((states - self.usual_state) @ self.weights)


def estimate(model: Model, pieces: list[list[int]], progress: Progress) -> tuple[Floats, str]:
    """A vector for each list of tokens, and a sentence on how far such estimates can be trusted."""
    key = disk.key("estimator", 1, model.fingerprint)

    def load(report: Progress) -> Estimator:
        return disk.remember(key, Estimator, partial(_fit, model, report))

    estimator = memo.load(("estimator", key), load, progress)
    found, tried = estimator.recovered
    trust = (
        f"Of {tried} words that {model.title} holds, forced to split, {found / max(tried, 1):.0%} came back "
        f"among their estimate's {_NEAREST} nearest."
    )
    return estimator.estimate(_states(model, pieces, progress)), " ".join([trust, *model.notes])


def _states(model: Model, pieces: list[list[int]], progress: Progress) -> Floats:
    """A model that reads both ways also gets a blank to fill."""
    vocabulary = model.vocabulary(progress)
    stream = Stream(model, round(_DEPTH * model.network(progress).layers), progress)
    masks = [mask for mask in ("[MASK]", "<mask>") if vocabulary.tokenizer.token_to_id(mask) is not None]
    cue = "or" if model.architecture == "decoder-only" else " ".join(["or other", *masks[:1], "."])
    (after,) = vocabulary.pieces([cue])
    texts = [[*word, *after] for word in pieces]
    states = stream.of_texts(texts, progress)[np.cumsum([*map(len, texts)]) - len(after)]
    return (states - states.mean(axis=1, keepdims=True)) / states.std(axis=1, keepdims=True)


def _fit(model: Model, progress: Progress) -> Estimator:
    words, random = whole_words(model, progress).listed(), np.random.default_rng(0)
    labels, ids = list(words), np.array(list(words.values()))
    order = [
        row
        for row in random.permutation(len(ids)).tolist()
        if not labels[row].isascii() or len(labels[row]) > 3
    ]
    nouns = [row for row in order if english.tag_of(labels[row]).startswith("NN")]
    others = [row for row in order if not english.tag_of(labels[row]).startswith("NN")]
    held_out = min(_TRIED, len(nouns) // 5)
    tried, fitted = nouns[:held_out], [*nouns[held_out:][:_NOUNS], *others[:_OTHERS]]

    table = model.embeddings(ids, progress)
    table -= (usual_word := table.mean(axis=0))
    radius, table = float(np.median(lengths(table))), unit_rows(table, in_place=True)
    states = _states(model, [[id] for id in ids[fitted].tolist()], progress)
    usual_state, spread = states.mean(axis=0), states.std(axis=0) + 1e-3
    scaled = (states - usual_state) / spread
    gram = scaled.T @ scaled + _RIDGE * len(scaled) * np.eye(len(spread), dtype=np.float32)
    weights = (np.linalg.solve(gram, scaled.T @ table[fitted]) / spread[:, None]).astype(np.float32)

    splits = _forced_splits(model.vocabulary(), {row: labels[row] for row in tried})
    found = 0
    if splits:
        cosines = (_states(model, list(splits.values()), progress) - usual_state) @ weights @ table.T
        own = cosines[np.arange(len(splits)), list(splits)]
        found = int(((cosines > own[:, None]).sum(axis=1) < _NEAREST).sum())
    return Estimator(weights, usual_state, usual_word, radius, (found, len(splits)))


def _forced_splits(vocabulary: Vocabulary, words: dict[int, str]) -> dict[int, list[int]]:
    """Each word as the two tokens that the tokenizer might have used, were the word not a token itself."""
    ids = {vocabulary.text(id): id for id in vocabulary.ids}
    start, more = ("", "##") if "##s" in ids else (" ", "")
    splits = {}
    for row, word in words.items():
        halves = ((start + word[:cut], more + word[cut:]) for cut in range(1, len(word)))
        if pairs := [pair for pair in halves if pair[0] in ids and pair[1] in ids]:
            splits[row] = [ids[half] for half in max(pairs, key=lambda pair: min(map(len, pair)))]
    return splits
