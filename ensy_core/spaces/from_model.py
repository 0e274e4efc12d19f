"""Spaces cut from a model's input embedding table."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.models.handle import AnyModel, Model
from ensy_core.models.loading import handle_of
from ensy_core.models.vocabulary import SPACE
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.spaces.space import Origin, Space, make_space

_WORD = re.compile("[a-z]{2,}")


def load_space(
    model: AnyModel,
    words: str | int | Iterable[str] = "lexicon",
    *,
    without: Collection[str] = (),
    progress: Progress = silent,
) -> Space:
    """A model's embeddings of the `"lexicon"`, a list of words, its commonest n words or `"all"` its tokens.

    Words that the model does not hold as one token are left out with a note, and so are those in `without`.
    """
    model, without = handle_of(model), set(without)
    if words == "all":
        vocabulary, rows = model.vocabulary(progress), model.table_shape()[0]
        unwanted = without | {SPACE + word for word in without}
        ids = [id for id in vocabulary.ids if id < rows and vocabulary.label(id) not in unwanted]
        space = token_space(model, [vocabulary.label(id) for id in ids], ids, progress)
        marks_starts = any(label.startswith(SPACE) for label in space.labels)
        return replace(space, columns={"kind": [_kind(label, marks_starts) for label in space.labels]})
    if isinstance(words, int):
        if words < 1:
            raise EnsyError(f"Ask for one word or more; got {words}.")
        held = [(word, id) for word, id in whole_words(model, progress).items() if word not in without]
        space = token_space(
            model, [word for word, _ in held[:words]], [id for _, id in held[:words]], progress
        )
        space.notes.append(f"The first {len(space):,} of {len(held):,} whole words, by token id.")
        return space
    if words == "lexicon":
        return _lexicon_space(model, without, progress)
    if isinstance(words, str):
        raise EnsyError(f'words must be "lexicon", "all" or a list; for one word write ["{words}"].')
    tidy = dict.fromkeys(word.strip() for word in words)
    return _word_space(model, [word for word in tidy if word and word not in without], progress)


def split_words(model: AnyModel, words: list[str], progress: Progress = silent) -> list[str]:
    """Those of `words` that the model does not hold as one token."""
    held = _held(handle_of(model), words, progress)
    return [word for word in words if word not in held]


def whole_words(model: Model, progress: Progress = silent) -> dict[str, int]:
    """The lower-case words of two or more letters that are one token in mid-sentence, in order of id."""
    key = disk.key("whole words", 1, model.id, model.revision)
    return disk.remember(key, dict[str, int], lambda: _find_whole_words(model, progress))


def _find_whole_words(model: Model, progress: Progress) -> dict[str, int]:
    vocabulary, rows = model.vocabulary(progress), model.table_shape()[0]
    words = list(filter(_WORD.fullmatch, {vocabulary.text(id).strip() for id in vocabulary.ids}))
    ids = zip(vocabulary.word_ids(words), words, strict=True)
    if not (held := sorted((id, word) for id, word in ids if id is not None and id < rows)):
        raise EnsyError(f"{model.title} holds no lower-case word as one token. Choose another model.")
    return {word: id for id, word in held}


def token_space(model: Model, labels: list[str], ids: list[int], progress: Progress = silent) -> Space:
    """The rows of these token ids, under these labels."""
    rows = np.array(ids, np.int32)
    origin = Origin(model.title, model.id, model.revision, model.architecture, digest(labels))
    return make_space(labels, model.embeddings(rows, progress), origin, token_ids=rows, in_place=True)


def _kind(label: str, marks_starts: bool) -> str:
    """BPE marks the tokens that start a word; WordPiece marks those that continue one."""
    text = label.removeprefix(SPACE if marks_starts else "##")
    if text.isalpha():
        return "word" if (text != label) == marks_starts else "piece of a word"
    return "number" if text.isdigit() else "other"


def _held(model: Model, words: list[str], progress: Progress) -> dict[str, int]:
    ids, rows = model.vocabulary(progress).word_ids(words), model.table_shape()[0]
    return {word: id for word, id in zip(words, ids, strict=True) if id is not None and id < rows}


def _word_space(model: Model, words: list[str], progress: Progress) -> Space:
    if not (held := _held(model, words, progress)):
        raise EnsyError(
            f"{model.title} holds none of these as one token: {listed(words)}. Try commoner words."
        )
    space = token_space(model, list(held), list(held.values()), progress)
    if split := [word for word in words if word not in held]:
        space.notes.append(left_out(f", as not one token in {model.title}", split))
    return space


def _lexicon_space(model: Model, without: Collection[str], progress: Progress) -> Space:
    lexicon = frozen_lexicon()
    space = _word_space(model, [word for word in lexicon.words if word not in without], progress)
    if others := [word for word in lexicon.words if word in without]:
        space.notes.append(left_out(", as not one token in every model compared", others))
    used = replace(lexicon, words={word: lexicon.words[word] for word in space.labels})
    origin = replace(space.origin, dataset_hash=used.sha256)
    return replace(space, origin=origin, columns={"category": list(used.words.values())})
