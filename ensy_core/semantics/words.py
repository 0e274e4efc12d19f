"""Word spaces: whole words only, with what all words have in common taken out."""

from dataclasses import dataclass

import numpy as np

from ensy_core.base import disk, memo
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import as_owner
from ensy_core.files import read_vectors
from ensy_core.files.kept import KEPT
from ensy_core.files.sources import is_file, open_space, revision_of
from ensy_core.models.handle import AnyModel
from ensy_core.models.hub import locate
from ensy_core.models.loading import handle_of, name_of
from ensy_core.models.menu import split_options
from ensy_core.semantics.cleaning import cleaning_for
from ensy_core.semantics.compact import CompactRows
from ensy_core.semantics.model_words import ModelWords, model_words
from ensy_core.spaces.row_table import RowTable
from ensy_core.spaces.space import Origin, Space

GLOVE, GLOVE_TITLE = "glove", "GloVe 6B"
MOST_REMOVED = 64
_GLOVE_REPO = "stanfordnlp/glove"

# Leading components carry frequency more than meaning (Mu and Viswanath 2018), and three is within 0.01 of
# the best count for each model on SimLex-999 and WordSim-353. GPT-2 is good without, and keeps better axes.
_REMOVED = 3


@dataclass(frozen=True)
class _Glove:
    row_table: RowTable
    vectors: CompactRows | np.ndarray
    notes: list[str]


def word_space(
    source: AnyModel | Space = "gpt2",
    *,
    centre: bool | None = None,
    remove: int | None = None,
    progress: Progress = silent,
) -> Space:
    """The words of a model or sentence encoder, of `"glove"`, of a vector file or of a space.

    That of a model or encoder also gives a vector for any other word or phrase.

    `centre` subtracts the mean word, and `remove` then takes out that many leading principal components. By
    default models and GloVe are centred, most models lose three components, and files stay as they are.
    """
    if remove is not None and not (isinstance(remove, int) and 0 <= remove <= MOST_REMOVED):
        raise EnsyError(f"remove must be a whole number from 0 to {MOST_REMOVED}; got {remove!r}.")
    if remove and centre is False:
        raise EnsyError("Components are removed from centred vectors. Centre them, or remove none.")
    if isinstance(source, ModelWords) and not (centre or remove):
        return source
    if isinstance(source, Space):
        return _cleaned(source, bool(centre or remove), remove or 0)
    name = GLOVE if is_glove(name_of(source)) else name_of(source)
    key = ("word space", name, word_revision(name), centre, remove)
    return memo.load(key, lambda report: _load(name, centre, remove, report), progress, most=3)


def is_glove(source: str) -> bool:
    return source.strip().lower() in (GLOVE, GLOVE_TITLE.lower(), _GLOVE_REPO)


def word_revision(source: str) -> str:
    return revision_of(_GLOVE_REPO if is_glove(source) else source, "lexicon")


def _load(source: str, centre: bool | None, remove: int | None, progress: Progress) -> Space:
    if source == GLOVE:
        return _glove(centre is not False, remove or 0, progress)
    if source.startswith(KEPT):
        kept = open_space(source, "all")  # other pages hold it too, so a compact copy would only add to it
        return _cleaned(kept, True, remove or 0) if centre or remove else kept
    if is_file(source):
        return word_space(read_vectors(source, progress=progress), centre=centre, remove=remove)
    model = handle_of(source)
    plain = model.encodes_sentences or split_options(model.name)[0] == "gpt2"
    return model_words(
        model, centre is not False, _REMOVED * (not plain) if remove is None else remove, progress
    )


def _glove(centre: bool, remove: int, progress: Progress) -> Space:
    """Kept on disk, so that a space that was dropped for memory is back at once, with no wait for room."""
    repo = locate(_GLOVE_REPO)

    def read() -> _Glove:
        archive = repo.fetch("glove.6B.zip", progress)
        with as_owner():
            table = read_vectors(archive, member="glove.6B.300d.txt", progress=progress)
        words = _cleaned(table, centre, remove)
        return _Glove(words.row_table, words.vectors, words.notes)

    kept = disk.remember(disk.key("glove", 2, repo.revision, centre, remove), _Glove, read)
    return Space(**vars(kept), origin=Origin(GLOVE_TITLE, repo.id, repo.revision))


def _cleaned(space: Space, centre: bool, remove: int) -> Space:
    """Only its rows: a model's word space would go on cleaning new words as before."""
    cleaning = cleaning_for(table := np.asarray(space.vectors), centre, remove)
    notes = [*space.notes, *cleaning.notes()]
    return Space(
        space.row_table,
        cleaning.of_table(table),
        space.origin,
        space.token_ids,
        notes,
        space.layouts,
    )
