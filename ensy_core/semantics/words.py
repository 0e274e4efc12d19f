"""Word spaces: whole words only, with what all words have in common taken out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from ensy_core.base import disk, memo
from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import as_owner
from ensy_core.files import read_vectors
from ensy_core.files.sources import KEPT, is_file, open_space, revision_of
from ensy_core.geometry.vectors import lengths, unit_rows
from ensy_core.models.handle import AnyModel, Model
from ensy_core.models.hub import Repo, locate
from ensy_core.models.loading import handle_of, name_of
from ensy_core.models.menu import split_options
from ensy_core.semantics.compact import CompactRows, compact
from ensy_core.spaces.from_model import whole_words
from ensy_core.spaces.space import Origin, Space

GLOVE, GLOVE_TITLE = "glove", "GloVe 6B"
MOST_REMOVED = 64
_GLOVE_REPO = "stanfordnlp/glove"
_LARGE = 25_000_000  # numbers, 100 MB as float32: a larger table is held compactly
_BLOCK = 2048  # rows

# Leading components carry frequency more than meaning (Mu and Viswanath 2018), and three is within 0.01 of
# the best count for each model on SimLex-999 and WordSim-353. GPT-2 is good without, and keeps better axes.
_REMOVED, _REMOVED_FROM = 3, {"gpt2": 0}


@dataclass(frozen=True)
class _Stored:
    labels: list[str]
    vectors: CompactRows | np.ndarray
    origin: Origin
    token_ids: np.ndarray | None
    notes: list[str]


def word_space(
    source: AnyModel | Space = "gpt2",
    *,
    centre: bool | None = None,
    remove: int | None = None,
    progress: Progress = silent,
) -> Space:
    """The words of a model, of `"glove"`, of a vector file or of a space. A large table is held compactly.

    `centre` subtracts the mean word, and `remove` then takes out that many leading principal components. By
    default models and GloVe are centred, most models lose three components, and files stay as they are.
    """
    if remove is not None and not (isinstance(remove, int) and 0 <= remove <= MOST_REMOVED):
        raise EnsyError(f"remove must be a whole number from 0 to {MOST_REMOVED}; got {remove!r}.")
    if remove and centre is False:
        raise EnsyError("Components are removed from centred vectors. Centre them, or remove none.")
    if isinstance(source, Space):
        return _cleaned(source, bool(centre or remove), remove or 0)
    name = GLOVE if is_glove(name_of(source)) else name_of(source)
    key = ("word space", name, word_revision(name), centre, remove)
    return memo.load(key, lambda report: _load(name, centre, remove, report), progress, most=3)


def is_glove(source: str) -> bool:
    return source.strip().lower() in (GLOVE, GLOVE_TITLE.lower(), _GLOVE_REPO)


def word_revision(source: str) -> str:
    return revision_of(_GLOVE_REPO if is_glove(source) else source)


def _load(source: str, centre: bool | None, remove: int | None, progress: Progress) -> Space:
    if source == GLOVE:
        return _glove(centre is not False, remove or 0, progress)
    if source.startswith(KEPT):
        kept = open_space(source, "all")  # other pages hold it too, so a compact copy would only add to it
        return _cleaned(kept, True, remove or 0) if centre or remove else kept
    if is_file(source):
        return word_space(read_vectors(source, progress=progress), centre=centre, remove=remove)
    model = handle_of(source)

    def read() -> Space:
        words = whole_words(model, progress)
        ids = np.array(list(words.values()), np.int32)
        return Space(
            list(words), model.embeddings(ids, progress), Origin(model.title, model.id, model.revision), ids
        )

    remove = _REMOVED_FROM.get(split_options(model.name)[0], _REMOVED) if remove is None else remove
    return _stored(model, read, centre is not False, remove)


def _glove(centre: bool, remove: int, progress: Progress) -> Space:
    repo = locate(_GLOVE_REPO)

    def read() -> Space:
        archive = repo.fetch("glove.6B.zip", progress)
        with as_owner():
            table = read_vectors(archive, member="glove.6B.300d.txt", progress=progress)
        return replace(table, origin=Origin(GLOVE_TITLE, repo.id, repo.revision))

    return _stored(repo, read, centre, remove)


def _stored(source: Model | Repo, read: Callable[[], Space], centre: bool, remove: int) -> Space:
    """Kept on disk, so that a space that was dropped for memory is back at once, with no wait for room."""

    def clean() -> _Stored:
        words = _cleaned(read(), centre, remove)
        return _Stored(words.labels, words.vectors, words.origin, words.token_ids, words.notes)

    key = disk.key("words", 1, source.title, source.revision, centre, remove)
    return Space(**vars(disk.remember(key, _Stored, clean)))


def _cleaned(space: Space, centre: bool, remove: int) -> Space:
    table, shape = space.vectors, space.vectors.shape
    blocks = _blocks(np.asarray(table), centre, remove)
    vectors: Any
    if shape[0] * shape[1] > _LARGE:
        vectors = compact(blocks, shape)
    else:
        vectors = np.fromiter(chain.from_iterable(blocks), (np.float32, shape[1]), shape[0])
    removed = f", with {remove} leading component{'s' * (remove > 1)} removed" if remove else ""
    return replace(
        space, vectors=vectors, notes=[*space.notes, *[f"Centred on the mean word{removed}."] * centre]
    )


def _blocks(table: Floats, centre: bool, remove: int) -> Iterator[Floats]:
    mean = table.mean(axis=0, dtype=np.float64).astype(np.float32) if centre else np.float32(0)
    if centre and remove:
        from ensy_core.geometry.engines.pca import principal_axes

        leading = principal_axes(table, np.asarray(mean), remove)
    for start in range(0, len(table), _BLOCK):
        block = table[start : start + _BLOCK] - mean
        if centre and remove:
            block -= block @ leading @ leading.T
        if not (lengths(block) > 1e-5).all():
            raise EnsyError(
                "Some words have no direction left. Centre a larger space, or remove fewer components."
            )
        yield unit_rows(block, in_place=True)
