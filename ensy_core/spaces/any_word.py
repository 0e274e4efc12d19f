"""A model's own vector for any word or short phrase: a token's row, an estimate, or an encoder's output."""

import numpy as np

from ensy_core.base.progress import Progress
from ensy_core.models.encoder import encode
from ensy_core.models.handle import Model
from ensy_core.models.stored import StoredModel
from ensy_core.spaces import english
from ensy_core.spaces.estimates import estimate
from ensy_core.spaces.whole_words import whole_words
from ensy_core.spaces.word import ESTIMATE, Word, tidy

MOST_PIECES = 32


def words_of(
    model: Model, typed: list[str], progress: Progress, *, estimates: bool = True
) -> dict[str, Word]:
    """By what was typed. A word is missing if the tokenizer cannot spell it, or has too many pieces."""
    pieces, found = _pieces(model, typed, progress), dict[str, Word]()
    if isinstance(model, StoredModel) and model.encodes_sentences and pieces:
        vectors = encode(model, [*map(tidy, pieces)], progress).vectors
        return {text: Word(tidy(text), vector) for text, vector in zip(pieces, vectors, strict=True)}
    if tokens := tokens_for(model, typed, progress):
        vectors = model.embeddings(np.array([id for _, id in tokens.values()]), progress)
        for (text, (label, id)), vector in zip(tokens.items(), vectors, strict=True):
            found[text] = Word(label, vector, token_id=id)
    split = {text: ids for text, ids in pieces.items() if text not in found and len(ids) <= MOST_PIECES}
    if split and estimates and model.architecture != "encoder-decoder":
        found |= _estimated(model, split, progress)
    return {text: found[text] for text in typed if text in found}


def tokens_for(model: Model, typed: list[str], progress: Progress) -> dict[str, tuple[str, int]]:
    """The spelling and id of each word that one token stands for.

    Another letter case stands in only for a spelling that is no word itself: "Paris" does for "paris", but
    the publisher "Penguin" does not for "penguin".
    """
    whole, tokens = whole_words(model, progress), {}
    for given, ids in _pieces(model, typed, progress).items():
        row = whole.index.find(text := tidy(given))
        is_word = text in english.tags() or text in whole.nouns
        if row is not None and ([whole.ids[row]] == ids or not is_word):
            tokens[given] = (whole.labels[row], int(whole.ids[row]))
        elif len(ids) == 1:
            tokens[given] = (text, ids[0])
    return tokens


def _pieces(model: Model, typed: list[str], progress: Progress) -> dict[str, list[int]]:
    vocabulary, rows = model.vocabulary(progress), model.table_shape()[0]
    found = zip(typed, vocabulary.pieces([*map(tidy, typed)]), strict=True)
    return {text: ids for text, ids in found if ids and max(ids) < rows and not vocabulary.special & {*ids}}


def _estimated(model: Model, pieces: dict[str, list[int]], progress: Progress) -> dict[str, Word]:
    (vectors, trust), label = estimate(model, list(pieces.values()), progress), model.vocabulary().label
    return {
        text: Word(ESTIMATE + tidy(text), vector, pieces=tuple(map(label, ids)), trust=trust)
        for (text, ids), vector in zip(pieces.items(), vectors, strict=True)
    }
