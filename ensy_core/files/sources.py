"""Names for spaces, as requests carry them: a model, a vector file, or a space that a visitor handed in."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePath

from ensy_core.base import memo, store
from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.packing import digest
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import local_path, own_path
from ensy_core.files import WordList, read_vectors, read_words
from ensy_core.files.formats import SUFFIXES
from ensy_core.files.kept import KEPT, KEPT_TEXTS, open_kept
from ensy_core.files.parts import file_digest, on_disk
from ensy_core.files.texts import EXAMPLE, example, read_texts
from ensy_core.files.vectors import fingerprint
from ensy_core.models.loading import handle_of
from ensy_core.models.menu import MENU
from ensy_core.spaces.embedding import Texts, embedded, embedding_stages, encoder_for
from ensy_core.spaces.lookup import index_of
from ensy_core.spaces.space import Space
from ensy_core.spaces.word_sets import NOTE, word_sets

_GROWTH, _PAUSE = 1.5, 2  # a stage of embedding is shown once it is this many times larger, and seconds later
_WIDEST = 1024  # dimensions of most encoders, at most


@dataclass(frozen=True)
class TextSource:
    """Texts for the model to embed, in place of its words."""

    texts: str  # a file, a folder, the example's name, or what the server called an upload
    text: str | None = None  # their column
    classes: str | None = None


Words = str | int | tuple[str, ...] | WordList | TextSource
"""`"lexicon"`, `"all"`, how many of the commonest, the path of a word list, the words, or texts."""


def open_texts(source: TextSource, progress: Progress = silent) -> Texts:
    if source.texts != EXAMPLE and not source.texts.startswith(KEPT_TEXTS):
        key = ("texts", source, _texts_revision(source))
        return memo.get(key, lambda: read_texts(source.texts, source.text, source.classes, progress))
    if source.text:
        raise EnsyError("The column of these texts was chosen when they were read. Leave text out.")
    texts = example() if source.texts == EXAMPLE else open_kept(source.texts)
    return replace(texts, row_table=texts.row_table.with_first(source.classes)) if source.classes else texts


def growing_space(source: str, words: Words, without: tuple[str, ...], progress: Progress) -> Iterator[Space]:
    """While texts are being embedded, the space of the first ones now and then. `open_space` then has all."""
    if not isinstance(words, TextSource) or memo.holds(key := _key(source, words, without)):
        return
    texts, shown, due = open_texts(words, progress), 20.0, time.monotonic() + _PAUSE / 2
    for count, so_far in embedding_stages(texts, source, progress):
        if count == len(texts):
            memo.get(key, so_far)
        elif count >= _GROWTH * shown and time.monotonic() > due:
            yield replace(
                part := so_far(), notes=[*part.notes, f"The first {count:,} of {len(texts):,} texts."]
            )
            shown, due = count, time.monotonic() + _PAUSE


def _texts_revision(source: TextSource) -> str:
    if source.texts == EXAMPLE:
        return digest(example().labels)
    if source.texts.startswith(KEPT_TEXTS):
        store.renew(source.texts)
        return source.texts
    if not (path := own_path(source.texts)).is_dir():
        return file_digest(on_disk(path).file or path).hex()
    files = ((file, file.stat()) for file in sorted(path.rglob("*")) if file.is_file())
    return digest([(str(file), found.st_size, found.st_mtime_ns) for file, found in files])


def _key(source: str, words: str | int | WordList | TextSource, without: tuple[str, ...]) -> memo.Key:
    """Each space holds its neighbours, so that a change of engine finds them again."""
    if isinstance(words, TextSource) and (without or is_own(source)):
        raise EnsyError("Texts go with a sentence encoder, and all of them are embedded.")
    return "space", source, revision_of(source, words), digest(words), without


def is_file(source: str) -> bool:
    """For a visitor only the name is looked at, so that the answer says nothing of the server's files."""
    if source in MENU or source.startswith(KEPT):
        return False
    named = any(PurePath(step).suffix.lower() in SUFFIXES for step in PurePath(source).parts[-2:])
    if (path := local_path(source)) is None:
        return named
    with suppress(OSError):  # a name too long to be a file's
        return path.is_file() or (named and not path.is_dir())
    return False


def is_own(source: str) -> bool:
    """Whether it is a file or an upload, and not a model."""
    return source.startswith(KEPT) or is_file(source)


def revision_of(source: str, words: Words = "all") -> str:
    """What a cache key needs to know of a source, and of a word list that is named by its path."""
    if isinstance(words, str) and isinstance(chosen := _word_list(words), WordList):
        return f"{revision_of(source, chosen)} {digest(chosen)}"
    if isinstance(words, TextSource):
        return f"{encoder_for(source).fingerprint} {_texts_revision(words)}"
    if source.startswith(KEPT):
        store.renew(source)
        return source
    if is_file(source):
        return fingerprint(source)
    model = handle_of(source)
    from_table = isinstance(words, int) or words == "lexicon"
    return (
        model.revision
        if words == "all" or (from_table and not model.encodes_sentences)
        else model.fingerprint
    )


def open_space(
    source: str, words: Words, without: tuple[str, ...] = (), progress: Progress = silent
) -> Space:
    """The chosen words of a source. The lexicon is for models: of any other source it means every row."""
    chosen = _word_list(words)
    key = _key(source, chosen, without)
    if isinstance(chosen, TextSource):
        return memo.get(key, lambda: embedded(open_texts(chosen, progress), source, progress))
    if not is_own(source):
        return memo.get(key, lambda: _from_model(source, chosen, without, progress))
    whole = memo.get(("space", source, revision_of(source)), lambda: _whole(source, progress))
    if isinstance(chosen, str) and not without:
        return whole
    return memo.get(key, lambda: _subset(whole, chosen, without))


def absent_words(source: str, words: list[str], progress: Progress = silent) -> list[str]:
    """Those that a file has no row for, or that a model does not hold as one token."""
    if is_own(source):
        find = index_of(open_space(source, "all", progress=progress)).find
        return [word for word in words if find(word) is None]
    from ensy_core.spaces.from_model import split_words

    return split_words(source, words, progress)


def extent_of(
    source: str, words: Words, without: tuple[str, ...] = (), progress: Progress = silent
) -> tuple[int, int]:
    """Rows and dimensions. For many of a model's rows they are a close bound, found without reading them."""
    if isinstance(words, TextSource):
        return len(open_texts(words, progress)), _WIDEST
    if is_own(source) or not (words == "all" or isinstance(words, int)):
        space = open_space(source, words, without, progress)
        return len(space), space.vectors.shape[1]
    from ensy_core.spaces.from_model import commonest_words

    rows, dimensions = (model := handle_of(source)).table_shape()
    return min(words, len(commonest_words(model, progress))) if isinstance(words, int) else rows, dimensions


def _word_list(words: Words) -> str | int | WordList | TextSource:
    if isinstance(words, tuple):
        return WordList(list(words))
    if isinstance(words, WordList | TextSource | int) or words in ("lexicon", "all"):
        return words
    if kinds := word_sets().get(words):
        return WordList(list(kinds), {"class": list(kinds.values())}, [NOTE])
    if not is_file(words):
        raise EnsyError(
            f'words must be "lexicon", "all", {listed(list(word_sets()))} or a list, such as ["{words}"]; '
            "or, on the command line, a file."
        )
    return read_words(words)


def _from_model(
    model: str, words: str | int | WordList, without: tuple[str, ...], progress: Progress
) -> Space:
    from ensy_core.spaces.from_model import listed_space, load_space

    if isinstance(words, str | int):
        return load_space(model, words, without=without, progress=progress)
    return words.annotate(*listed_space(handle_of(model), words.words, without, progress))


def _subset(space: Space, words: str | int | WordList, without: tuple[str, ...]) -> Space:
    unwanted = set(without)
    if isinstance(words, str | int):
        if unwanted:
            rows = [row for row, label in enumerate(space.labels) if label not in unwanted]
            space = space.take(rows, f"{len(rows):,} of {len(space):,} rows.")
        return space.first(words if isinstance(words, int) else None)
    find = index_of(space).find
    found = {word: find(word) for word in words if word not in unwanted}
    held = {row: word for word, row in found.items() if row is not None}
    if not held:
        raise EnsyError(f"{space.origin.name} holds none of these words: {listed(list(found))}.")
    notes = [f"{len(held):,} of {len(space):,} rows."]
    if absent := [word for word, row in found.items() if row is None]:
        notes.append(left_out(f", as not in {space.origin.name}", absent))
    return words.annotate(space.take(list(held), *notes), list(held.values()))


def _whole(source: str, progress: Progress) -> Space:
    if source.startswith(KEPT):
        return open_kept(source)
    return read_vectors(source, progress=progress)
