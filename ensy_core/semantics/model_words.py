"""A model's word space: its whole words as rows, and a vector for any other word on request."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ensy_core.base import disk, memo, memory
from ensy_core.base.arrays import Ints
from ensy_core.base.progress import Progress
from ensy_core.models.encoder import encode
from ensy_core.models.handle import Model
from ensy_core.models.loading import handle_of
from ensy_core.models.stored import StoredModel
from ensy_core.semantics.cleaning import Cleaning, cleaning_for
from ensy_core.semantics.compact import CompactRows
from ensy_core.spaces import english
from ensy_core.spaces.any_word import tokens_for, words_of
from ensy_core.spaces.frequencies import encoder_words
from ensy_core.spaces.row_table import row_table
from ensy_core.spaces.space import Origin, Space
from ensy_core.spaces.spellings import fold
from ensy_core.spaces.whole_words import whole_words
from ensy_core.spaces.word import Word

_REMEMBERED = 10_000  # words beyond the rows, for each model


@dataclass(frozen=True, eq=False)
class _Table:
    """As it is kept on disk, so that a space that was dropped for memory is back at once."""

    labels: list[str]
    vectors: CompactRows | np.ndarray
    token_ids: np.ndarray | None
    families: np.ndarray
    cleaning: Cleaning


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelWords(Space):
    model: str
    cleaning: Cleaning
    families: Any = field()  # type: ignore[misc]

    def beyond_its_rows(self, words: list[str], progress: Progress, *, estimates: bool) -> dict[str, Word]:
        model, rows = handle_of(self.model), {}
        if self.token_ids is not None:
            for typed, (_, id) in tokens_for(model, words, progress).items():
                for row in np.flatnonzero(self.token_ids == id).tolist():
                    rows[typed] = Word(self.labels[row], self.vectors[row], row)
        rest = [typed for typed in words if typed not in rows]
        return rows | self._made(model, rest, progress, estimates) if rest else rows

    def _made(self, model: Model, words: list[str], progress: Progress, estimates: bool) -> dict[str, Word]:
        known: dict[str, Word] = memo.get(("words beyond", model.fingerprint), dict)
        found = {typed: word for typed in words if (word := known.get(typed))}
        if new := [typed for typed in words if typed not in found]:
            found |= words_of(model, new, progress, estimates=estimates)
        if len(known) > _REMEMBERED:
            known.clear()
        known.update(found)
        wanted = {typed: word for typed, word in found.items() if estimates or not word.pieces}
        return {
            typed: replace(word, vector=self.cleaning(word.vector[None])[0]) for typed, word in wanted.items()
        }


def model_words(model: Model, centre: bool, remove: int, progress: Progress) -> ModelWords:
    encodes = model.encodes_sentences
    key = disk.key("words", 2, model.id, model.fingerprint if encodes else model.revision, centre, remove)
    table = disk.remember(key, _Table, lambda: _table(model, centre, remove, progress))
    return ModelWords(
        row_table(table.labels),
        table.vectors,  # type: ignore[arg-type]
        Origin(model.title, model.id, model.revision),
        table.token_ids,
        notes=table.cleaning.notes() + model.notes * encodes,
        model=model.name,
        cleaning=table.cleaning,
        families=table.families,
    )


def _table(model: Model, centre: bool, remove: int, progress: Progress) -> _Table:
    ids = None
    if isinstance(model, StoredModel) and model.encodes_sentences:
        labels = encoder_words(model, progress)
        memory.need(
            8 * len(labels) * model.table_shape()[1], f"{model.title}'s words", "Choose a smaller model"
        )
        key = disk.key("encoded words", 1, model.fingerprint, labels)  # for every cleaning
        raw = disk.remember(key, np.ndarray, lambda: encode(model, labels, progress).vectors)
        fragments = np.zeros(len(labels), bool)
    else:
        whole = whole_words(model, progress)
        labels, ids, fragments = whole.labels, whole.ids, whole.fragments
        raw = model.embeddings(ids, progress)
    usual = [row for row, label in enumerate(labels) if label == label.lower()]  # names would pull the mean
    cleaning = cleaning_for(raw[usual], centre, remove)
    return _Table(labels, cleaning.of_table(raw), ids, _families(labels, fragments), cleaning)


def _families(labels: list[str], fragments: np.ndarray) -> Ints:
    """The same number for "king", "King" and "kings", and -1 for a fragment."""
    folded = [fold(label) for label in labels]
    numbers = {word: row for row, word in enumerate(folded) if not fragments[row]}
    heads = (next(filter(numbers.__contains__, english.singulars(word)), word) for word in folded)
    return np.where(fragments, -1, [numbers.get(head, -1) for head in heads]).astype(np.int32)
