"""Names for spaces, as requests carry them: a model, a vector file, or a space that a visitor handed in."""

from contextlib import suppress
from pathlib import PurePath

from ensy_core.base import memo, store
from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.packing import digest, pack, unpack
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import local_path
from ensy_core.files import WordList, read_vectors, read_words
from ensy_core.files.formats import SUFFIXES
from ensy_core.files.vectors import fingerprint
from ensy_core.models.loading import handle_of
from ensy_core.models.menu import MENU
from ensy_core.spaces.lookup import index_of
from ensy_core.spaces.space import Space
from ensy_core.spaces.word_sets import NOTE, word_sets

KEPT = "space:"

Words = str | int | tuple[str, ...] | WordList
"""`"lexicon"`, `"all"`, how many of the commonest, the path of a word list, or the words themselves."""


def keep(space: Space) -> str:
    """Store a visitor's space and return its name."""
    return store.keep(KEPT, pack(space))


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
    chosen, revision = _word_list(words), revision_of(source, words)
    # Each space holds its neighbours, so that a change of engine finds them again.
    key = ("space", source, revision, digest(chosen), without)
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
    if is_own(source) or not (words == "all" or isinstance(words, int)):
        space = open_space(source, words, without, progress)
        return len(space), space.vectors.shape[1]
    from ensy_core.spaces.from_model import commonest_words

    rows, dimensions = (model := handle_of(source)).table_shape()
    return min(words, len(commonest_words(model, progress))) if isinstance(words, int) else rows, dimensions


def _word_list(words: Words) -> str | int | WordList:
    if isinstance(words, tuple):
        return WordList(list(words))
    if isinstance(words, WordList | int) or words in ("lexicon", "all"):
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
        rows = [row for row, label in enumerate(space.labels) if label not in unwanted]
        rest = space.take(rows, f"{len(rows):,} of {len(space):,} rows.") if unwanted else space
        return rest.first(words if isinstance(words, int) else None)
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
        return unpack(store.read(source, "These vectors are", "Load them again"), Space)
    return read_vectors(source, progress=progress)
