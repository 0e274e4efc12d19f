"""Names for spaces, as requests carry them: a model, or a space that a visitor handed in."""

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError
from ensy_core.base.memo import Memo
from ensy_core.base.packing import digest, pack, unpack
from ensy_core.base.progress import Progress, silent
from ensy_core.models.hub import locate
from ensy_core.spaces.space import Space

KEPT = "space:"

_open: Memo[Space] = Memo(4)  # each holds its neighbours, so that a change of engine finds them again


def keep(space: Space) -> str:
    """Store a space and return its name. The name is a digest: only who has the space can know it."""
    name = KEPT + digest(space)
    disk.write(name, pack(space))
    _open.get(name, lambda: space)
    return name


def revision_of(source: str) -> str:
    """What a cache key needs to know of a source."""
    return source if source.startswith(KEPT) else locate(source).revision


def open_space(
    source: str, words: str | tuple[str, ...], without: tuple[str, ...] = (), progress: Progress = silent
) -> Space:
    """A kept space whole, or the chosen words of a model."""
    if source.startswith(KEPT):
        return _open.get(source, lambda: _kept(source))
    from ensy_core.spaces.from_model import load_space

    key = (source, revision_of(source), words, without)
    return _open.get(key, lambda: load_space(source, words, without=without, progress=progress))


def _kept(name: str) -> Space:
    if (data := disk.read(name)) is None:
        raise EnsyError("These vectors are no longer on the server. Load them again.")
    return unpack(data, Space)
