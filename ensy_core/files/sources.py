"""Names for spaces, as requests carry them: a model, a vector file, or a space that a visitor handed in."""

import hashlib
from contextlib import suppress
from pathlib import Path, PurePath

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.memo import Memo
from ensy_core.base.packing import digest, pack, unpack
from ensy_core.base.progress import Progress, silent
from ensy_core.base.trust import for_visitor
from ensy_core.files import WordList, read_vectors, read_words
from ensy_core.files.formats import SUFFIXES
from ensy_core.files.vectors import fingerprint
from ensy_core.models.hub import locate
from ensy_core.models.menu import MENU
from ensy_core.models.table import find_table
from ensy_core.spaces.lookup import index_of
from ensy_core.spaces.space import Space

KEPT = "space:"

Words = str | int | tuple[str, ...] | WordList
"""`"lexicon"`, `"all"`, how many of the commonest, the path of a word list, or the words themselves."""

_open: Memo[Space] = Memo(4)  # each holds its neighbours, so that a change of engine finds them again


def keep(space: Space) -> str:
    """Store a space and return its name. The name is a digest: only who has the space can know it."""
    name = KEPT + hashlib.sha256(data := pack(space)).hexdigest()
    disk.write(name, data)
    _open.get(name, lambda: space)
    return name


def is_file(source: str) -> bool:
    """For a visitor only the name is looked at, so that the answer says nothing of the server's files."""
    if source in MENU or source.startswith(KEPT):
        return False
    named = any(PurePath(step).suffix.lower() in SUFFIXES for step in PurePath(source).parts[-2:])
    if for_visitor.get():
        return named
    path = Path(source).expanduser()
    with suppress(OSError):  # a name too long to be a file's
        return path.is_file() or (named and not path.is_dir())
    return False


def revision_of(source: str, words: Words = "all") -> str:
    """What a cache key needs to know of a source, and of a word list that is named by its path."""
    if isinstance(words, str) and isinstance(chosen := _word_list(words), WordList):
        return f"{revision_of(source)} {digest(chosen)}"
    if source.startswith(KEPT):
        return source
    return fingerprint(source) if is_file(source) else locate(source).revision


def open_space(
    source: str, words: Words, without: tuple[str, ...] = (), progress: Progress = silent
) -> Space:
    """The chosen words of a source. The lexicon is for models: of any other source it means every row."""
    chosen, revision = _word_list(words), revision_of(source)
    key = (source, revision, digest(chosen), without)
    if not source.startswith(KEPT) and not is_file(source):
        return _open.get(key, lambda: _from_model(source, chosen, without, progress))
    if source.startswith(KEPT):
        whole = _open.get(source, lambda: _kept(source))
    else:
        whole = _open.get((source, revision), lambda: read_vectors(source, progress=progress))
    if isinstance(chosen, int):
        return _open.get(key, lambda: whole.first(chosen))
    if isinstance(chosen, str) and not without:
        return whole
    return _open.get(key, lambda: _subset(whole, chosen, without))


def absent_words(source: str, words: list[str], progress: Progress = silent) -> list[str]:
    """Those that a file has no row for, or that a model does not hold as one token."""
    if source.startswith(KEPT) or is_file(source):
        find = index_of(open_space(source, "all", progress=progress)).find
        return [word for word in words if find(word) is None]
    from ensy_core.spaces.from_model import split_words

    return split_words(source, words, progress)


def extent_of(source: str, words: Words, progress: Progress = silent) -> tuple[int, int]:
    """Rows and dimensions. For a model they are a bound, found without reading its table."""
    if source.startswith(KEPT) or is_file(source) or not (words == "all" or isinstance(words, int)):
        space = open_space(source, words, progress=progress)
        return len(space), space.vectors.shape[1]
    table = find_table(locate(source))
    return min(table.rows, words) if isinstance(words, int) else table.rows, table.dimensions


def _word_list(words: Words) -> str | int | WordList:
    if isinstance(words, tuple):
        return WordList(list(words))
    if isinstance(words, WordList | int) or words in ("lexicon", "all"):
        return words
    if for_visitor.get() or not is_file(words):
        raise EnsyError(
            f'words must be "lexicon", "all" or a list, such as ["{words}"]; or, on the command line, a file.'
        )
    return read_words(words)


def _from_model(
    model: str, words: str | int | WordList, without: tuple[str, ...], progress: Progress
) -> Space:
    from ensy_core.spaces.from_model import load_space

    space = load_space(model, words, without=without, progress=progress)
    return space if isinstance(words, str | int) else words.annotate(space)


def _subset(space: Space, words: str | WordList, without: tuple[str, ...]) -> Space:
    unwanted = set(without)
    if isinstance(words, str):
        rows = [row for row, label in enumerate(space.labels) if label not in unwanted]
        return space.take(rows, f"{len(rows):,} of {len(space):,} rows.")
    find = index_of(space).find
    found = {word: find(word) for word in words if word not in unwanted}
    held = {row: word for word, row in found.items() if row is not None}
    if not held:
        raise EnsyError(f"{space.origin.name} holds none of these words: {listed(list(found))}.")
    notes = [f"{len(held):,} of {len(space):,} rows."]
    if absent := [word for word, row in found.items() if row is None]:
        notes.append(f"Left out, as not in {space.origin.name}: {listed(absent)}.")
    return words.annotate(space.take(list(held), *notes), list(held.values()))


def _kept(name: str) -> Space:
    if (data := disk.read(name)) is None:
        raise EnsyError("These vectors are no longer on the server. Load them again.")
    return unpack(data, Space)
