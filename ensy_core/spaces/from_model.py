"""Spaces cut from a model's input embedding table."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.models.architecture import architecture
from ensy_core.models.hub import Repo, locate
from ensy_core.models.table import find_table, read_rows
from ensy_core.models.vocabulary import SPACE, load_vocabulary
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.spaces.space import Origin, Space, make_space

_WORD = re.compile("[a-z]{2,}")


def load_space(
    model: str | Path,
    words: str | int | Iterable[str] = "lexicon",
    *,
    without: Collection[str] = (),
    progress: Progress = silent,
) -> Space:
    """A model's embeddings of the `"lexicon"`, a list of words, its commonest n words or `"all"` its tokens.

    Words that the model does not hold as one token are left out with a note, and so are those in `without`.
    """
    repo, without = locate(model), set(without)
    if words == "all":
        vocabulary, rows = load_vocabulary(repo, progress), find_table(repo).rows
        unwanted = without | {SPACE + word for word in without}
        ids = [id for id in vocabulary.ids if id < rows and vocabulary.label(id) not in unwanted]
        space = token_space(repo, [vocabulary.label(id) for id in ids], ids, progress)
        marks_starts = any(label.startswith(SPACE) for label in space.labels)
        return replace(space, columns={"kind": [_kind(label, marks_starts) for label in space.labels]})
    if isinstance(words, int):
        if words < 1:
            raise EnsyError(f"Ask for one word or more; got {words}.")
        held = [(word, id) for word, id in whole_words(repo, progress).items() if word not in without]
        space = token_space(
            repo, [word for word, _ in held[:words]], [id for _, id in held[:words]], progress
        )
        space.notes.append(f"The first {len(space):,} of {len(held):,} whole words, by token id.")
        return space
    if words == "lexicon":
        return _lexicon_space(repo, without, progress)
    if isinstance(words, str):
        raise EnsyError(f'words must be "lexicon", "all" or a list; for one word write ["{words}"].')
    tidy = dict.fromkeys(word.strip() for word in words)
    return _word_space(repo, [word for word in tidy if word and word not in without], progress)


def split_words(model: str, words: list[str], progress: Progress = silent) -> list[str]:
    """Those of `words` that the model does not hold as one token."""
    held = _held(locate(model), words, progress)
    return [word for word in words if word not in held]


def whole_words(repo: Repo, progress: Progress = silent) -> dict[str, int]:
    """The lower-case words of two or more letters that are one token in mid-sentence, in order of id."""
    key = disk.key("whole words", 1, repo.id, repo.revision)
    return disk.remember(key, dict[str, int], lambda: _find_whole_words(repo, progress))


def _find_whole_words(repo: Repo, progress: Progress) -> dict[str, int]:
    vocabulary, rows = load_vocabulary(repo, progress), find_table(repo).rows
    words = list(filter(_WORD.fullmatch, {vocabulary.text(id).strip() for id in vocabulary.ids}))
    ids = zip(vocabulary.word_ids(words), words, strict=True)
    if not (held := sorted((id, word) for id, word in ids if id is not None and id < rows)):
        raise EnsyError(f"{repo.title} holds no lower-case word as one token. Choose another model.")
    return {word: id for id, word in held}


def token_space(repo: Repo, labels: list[str], ids: list[int], progress: Progress = silent) -> Space:
    """The rows of these token ids, under these labels."""
    rows = np.array(ids, np.int32)
    origin = Origin(repo.title, repo.id, repo.revision, architecture(repo), digest(labels))
    return make_space(labels, read_rows(repo, rows, progress), origin, token_ids=rows, in_place=True)


def _kind(label: str, marks_starts: bool) -> str:
    """BPE marks the tokens that start a word; WordPiece marks those that continue one."""
    text = label.removeprefix(SPACE if marks_starts else "##")
    if text.isalpha():
        return "word" if (text != label) == marks_starts else "piece of a word"
    return "number" if text.isdigit() else "other"


def _held(repo: Repo, words: list[str], progress: Progress) -> dict[str, int]:
    ids, rows = load_vocabulary(repo, progress).word_ids(words), find_table(repo).rows
    return {word: id for word, id in zip(words, ids, strict=True) if id is not None and id < rows}


def _word_space(repo: Repo, words: list[str], progress: Progress) -> Space:
    if not (held := _held(repo, words, progress)):
        raise EnsyError(
            f"{repo.title} holds none of these as one token: {listed(words)}. Try commoner words."
        )
    space = token_space(repo, list(held), list(held.values()), progress)
    if split := [word for word in words if word not in held]:
        space.notes.append(left_out(f", as not one token in {repo.title}", split))
    return space


def _lexicon_space(repo: Repo, without: Collection[str], progress: Progress) -> Space:
    lexicon = frozen_lexicon()
    space = _word_space(repo, [word for word in lexicon.words if word not in without], progress)
    if others := [word for word in lexicon.words if word in without]:
        space.notes.append(left_out(", as not one token in every model compared", others))
    used = replace(lexicon, words={word: lexicon.words[word] for word in space.labels})
    origin = replace(space.origin, dataset_hash=used.sha256)
    return replace(space, origin=origin, columns={"category": list(used.words.values())})
