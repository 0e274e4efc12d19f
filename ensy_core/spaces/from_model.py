"""Spaces of a model's words: rows of its input embedding table, or a sentence encoder's outputs."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.models.handle import AnyModel, Model
from ensy_core.models.loading import handle_of
from ensy_core.models.vocabulary import SPACE
from ensy_core.spaces import english, word_sets
from ensy_core.spaces.any_word import words_of
from ensy_core.spaces.frequencies import encoder_words
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.spaces.space import Origin, Space, make_space
from ensy_core.spaces.spellings import fold
from ensy_core.spaces.whole_words import whole_words
from ensy_core.spaces.word import Word, notes_on


def load_space(
    model: AnyModel,
    words: str | int | Iterable[str] = "lexicon",
    *,
    without: Collection[str] = (),
    progress: Progress = silent,
) -> Space:
    """A model's vectors of the `"lexicon"`, a word set such as `"animals"`, a list of words or phrases, its
    commonest n words, or `"all"` its tokens. Those in `without` are left out.

    A word that the model splits is estimated, and its label begins with ≈. The lexicon's never are.
    """
    model, without = handle_of(model), set(without)
    if words == "all":
        vocabulary, rows = model.vocabulary(progress), model.table_shape()[0]
        unwanted = without | {SPACE + word for word in without}
        ids = [id for id in vocabulary.ids if id < rows and vocabulary.label(id) not in unwanted]
        space = _token_space(model, {id: vocabulary.label(id) for id in ids}, progress)
        marks_starts = any(label.startswith(SPACE) for label in space.labels)
        return space.with_columns({"kind": [_kind(label, marks_starts) for label in space.labels]})
    if isinstance(words, int):
        return _commonest(model, words, without, progress)
    if words == "lexicon":
        return _lexicon_space(model, without, progress)
    if not isinstance(words, str):
        return listed_space(model, [*words], without, progress)[0]
    if (kinds := word_sets.word_sets().get(words)) is None:
        names = ", ".join(f'"{name}"' for name in ("lexicon", "all", *word_sets.word_sets()))
        raise EnsyError(f'words must be {names} or a list; for one word write ["{words}"].')
    space, typed = listed_space(model, list(kinds), without, progress)
    space = space.with_columns({"class": [kinds[word] for word in typed]})
    return replace(space, notes=[*space.notes, word_sets.NOTE])


def listed_space(
    model: Model, words: list[str], without: Collection[str], progress: Progress
) -> tuple[Space, list[str]]:
    """With the word that each row stands for."""
    typed = [word for word in dict.fromkeys(map(str.strip, words)) if word and word not in without]
    if not (found := words_of(model, typed, progress)):
        raise EnsyError(
            f"{model.title} has a vector for none of these: {listed(typed)}. Choose another model."
        )
    first: dict[str, str] = {}
    kept: dict[str, Word] = {
        text: word for text, word in found.items() if first.setdefault(word.label, text) == text
    }
    notes = notes_on(found) + model.notes * model.encodes_sentences
    if absent := [word for word in typed if word not in found]:
        notes.append(left_out(f", as {model.title} has no vector for them", absent))
    labels, ids = [word.label for word in kept.values()], np.array([word.token_id for word in kept.values()])
    vectors = np.stack([word.vector for word in kept.values()])
    token_ids = None if model.encodes_sentences else ids
    space = make_space(labels, vectors, _origin(model, labels), token_ids=token_ids, notes=notes)
    return space, [first[label] for label in space.labels]


def split_words(model: AnyModel, words: list[str], progress: Progress = silent) -> list[str]:
    """Those of `words` that have no exact vector as they are spelt."""
    handle = handle_of(model)
    held = words_of(handle, words, progress) if handle.encodes_sentences else _held(handle, words, progress)
    return [word for word in words if word not in held]


def commonest_words(model: Model, progress: Progress = silent) -> list[str]:
    """The commonest first, with no fragments, and with one spelling of a word's cases and its plural."""
    words = (
        encoder_words(model, progress) if model.encodes_sentences else whole_words(model, progress).listed()
    )
    folded, first = set(map(fold, words)), dict[str, str]()
    for word in words:
        first.setdefault(next(filter(folded.__contains__, english.singulars(fold(word))), fold(word)), word)
    return list(first.values())


def _commonest(model: Model, count: int, without: Collection[str], progress: Progress) -> Space:
    if count < 1:
        raise EnsyError(f"Ask for one word or more; got {count}.")
    words = [word for word in commonest_words(model, progress) if word not in without]
    space = _exact_space(model, words[:count], progress)
    order = "frequency" if model.encodes_sentences else "token id"
    space.notes.append(f"The first {len(space):,} of {len(words):,} whole words, by {order}.")
    return space


def _origin(model: Model, labels: list[str]) -> Origin:
    kind = "sentence encoder" if model.encodes_sentences else model.architecture
    return Origin(model.title, model.id, model.revision, kind, digest(labels))


def _token_space(model: Model, labels: dict[int, str], progress: Progress) -> Space:
    ids, names = np.array(list(labels), np.int32), list(labels.values())
    origin = replace(_origin(model, names), architecture=model.architecture)
    return make_space(names, model.embeddings(ids, progress), origin, token_ids=ids, in_place=True)


def _kind(label: str, marks_starts: bool) -> str:
    """BPE marks the tokens that start a word; WordPiece marks those that continue one."""
    text = label.removeprefix(SPACE if marks_starts else "##")
    if text.isalpha():
        return "word" if (text != label) == marks_starts else "piece of a word"
    return "number" if text.isdigit() else "other"


def _held(model: Model, words: list[str], progress: Progress) -> dict[str, int]:
    ids, rows = model.vocabulary(progress).word_ids(words), model.table_shape()[0]
    return {word: id for word, id in zip(words, ids, strict=True) if id is not None and id < rows}


def _exact_space(model: Model, words: list[str], progress: Progress) -> Space:
    """With no estimate and no other spelling."""
    if model.encodes_sentences:
        return listed_space(model, words, (), progress)[0]
    if not (held := _held(model, words, progress)):
        raise EnsyError(
            f"{model.title} holds none of these as one token: {listed(words)}. Try commoner words."
        )
    space = _token_space(model, {id: word for word, id in held.items()}, progress)
    if split := [word for word in words if word not in held]:
        space.notes.append(left_out(f", as not one token in {model.title}", split))
    return space


def _lexicon_space(model: Model, without: Collection[str], progress: Progress) -> Space:
    lexicon = frozen_lexicon()
    space = _exact_space(model, [word for word in lexicon.words if word not in without], progress)
    if others := [word for word in lexicon.words if word in without]:
        space.notes.append(left_out(", as not one token in every model compared", others))
    used = replace(lexicon, words={word: lexicon.words[word] for word in space.labels})
    origin = replace(space.origin, dataset_hash=used.sha256)
    return replace(space, origin=origin).with_columns({"category": list(used.words.values())})
