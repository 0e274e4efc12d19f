"""Which of the files that came together holds the vectors, which the labels and which the layouts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.progress import Progress
from ensy_core.files.formats import FORMATS, projector
from ensy_core.files.parts import Part, Source, Upload, on_disk, unpack
from ensy_core.files.roles import Chosen, read_rows
from ensy_core.files.rows import Format, Rows
from ensy_core.files.sheet import Sheet

_LABELS = re.compile("meta|label|vocab|words", re.I)
_PROSE = re.compile("readme|licen[sc]e|notice", re.I)
_TABLES = (".tsv", ".csv", ".txt", ".xlsx", ".vocab")
_FASTTEXT = (793712314).to_bytes(4, "little")


class Several(EnsyError):
    """An archive or config offers more than one table of vectors; `member` picks one of `names`."""

    def __init__(self, paths: list[str]) -> None:
        example = f"archive.zip/{paths[0]}"
        super().__init__(f"There are several tables of vectors: {listed(paths)}. Name one, as in {example}.")
        self.names = paths


@dataclass(frozen=True)
class Bundle:
    vectors: Part
    metadata: Part | None = None
    bookmarks: Part | None = None
    record: Part | None = None  # of a Projector bundle that ENSy wrote
    config: Part | None = None
    shape: tuple[int, ...] = ()
    unused: tuple[str, ...] = ()

    @property
    def files(self) -> list[Path]:
        """Those on disk that the result depends on."""
        parts = (self.vectors, self.metadata, self.bookmarks, self.record, self.config)
        return sorted({part.file for part in parts if part and part.file})


def format_of(part: Part) -> Format:
    if found := _format(part):
        return found
    if _is_pickle(part):
        fault = "is a pickle, which can run code and is never opened. Save it as .npy or word2vec text"
    elif part.head.startswith(_FASTTEXT):
        fault = "is a whole fastText model. Use the .vec file that comes with it"
    elif projector.is_bookmarks(part):
        fault = "holds Projector bookmarks. Give it together with its vectors"
    elif not part.opening:
        fault = "is empty"
    else:
        fault = (
            "holds no vectors that ENSy knows: rows of two or more numbers, as text, CSV, JSON, Parquet, "
            "Arrow, NumPy, safetensors or word2vec binary. It begins "
            f"“{part.opening.splitlines()[0][:40].encode('ascii', 'replace').decode()}”"
        )
    raise EnsyError(f"{part.name} {fault}.")


def rows_of(part: Part, progress: Progress, chosen: Chosen) -> Rows:
    found = format_of(part).read(part, progress)
    if isinstance(found, Sheet):
        return read_rows(found, chosen, progress)
    if chosen.vectors:
        raise EnsyError(f"{part.name} holds one set of vectors, so there are none to choose from.")
    return found


def has_vectors(part: Part) -> bool:
    return _is_pickle(part) or _format(part) is not None


def _is_pickle(part: Part) -> bool:
    return (
        part.suffix != ".bytes"
        and re.match(rb"\x80[\x02-\x05]|PK\x03\x04.*data\.pkl", part.head[:200], re.S) is not None
    )


def _format(part: Part) -> Format | None:
    if _is_pickle(part) or part.head.startswith(_FASTTEXT) or projector.is_bookmarks(part):
        return None
    return next((format for format in FORMATS if format.recognises(part)), None)


def split_member(path: Path) -> tuple[Path, str | None]:
    """`glove.6B.zip/glove.6B.50d.txt` names a file within an archive, or a table within a config."""
    for parent in path.parents:
        if parent.suffix and parent.is_file():
            return parent, path.relative_to(parent).as_posix()
    return path, None


def gather(sources: Sequence[Source], member: str | None) -> Bundle:
    parts = [part for source in sources for part in unpack(source)]
    lone = parts[0] if len(parts) == 1 and not isinstance(sources[0], Upload) else None
    folder = lone.file.parent if lone and lone.file else None
    configs = sorted(filter(projector.is_config, parts), key=lambda part: part.suffix)
    if folder and parts[0].suffix == ".bytes":
        member = parts[0].name
        beside = map(on_disk, filter(Path.is_file, sorted(folder.glob("*config*.*"))))
        configs = list(filter(projector.is_config, beside))
    return _configured(configs, parts, folder, member) if configs else _sorted_out(parts, member)


def _configured(configs: list[Part], parts: list[Part], folder: Path | None, member: str | None) -> Bundle:
    def find(path: str) -> Part | None:
        """Configs name files relative to a web root, so leading folders are dropped until one is found."""
        steps = [
            step
            for step in PurePosixPath(path.replace("\\", "/")).parts
            if step.strip("./") and ":" not in step
        ]
        for tail in ("/".join(steps[start:]) for start in range(len(steps))):
            if found := [part for part in parts if f"/{part.path}".endswith(f"/{tail}")]:
                return found[0]
            if folder and (folder / tail).is_file():
                return on_disk(folder / tail)
        return None

    entries = {e.tensor: (e, config) for config in reversed(configs) for e in projector.entries(config)}
    present = {path: part for path in entries if (part := find(path))}
    if not present:
        raise EnsyError(
            f"{configs[0].name} names the vectors {listed(list(entries)) or 'nowhere'}. Give them with it."
        )
    entry, config = entries[path := _choose(list(present), member)]
    return Bundle(
        present[path],
        find(entry.metadata),
        find(entry.bookmarks),
        find(projector.RECORD),
        config,
        entry.shape,
    )


def _sorted_out(parts: list[Part], member: str | None) -> Bundle:
    if len(parts) == 1:
        return Bundle(parts[0])
    useful = [part for part in parts if not _PROSE.match(part.name) and part.name != projector.RECORD]
    readable = [part for part in useful if _format(part)]
    # A table of labels may have columns of numbers too, as the Projector's iris_labels.tsv has.
    tables = [p for p in readable if not (_LABELS.search(p.name) and p.suffix in _TABLES)] or readable
    if not tables:
        raise EnsyError(f"None of {listed([part.path for part in parts])} holds vectors that ENSy can read.")
    chosen = _choose([part.path for part in (readable if member else tables)], member)
    vectors = next(part for part in readable if part.path == chosen)
    rest = [part for part in useful if part is not vectors and part not in tables]
    bookmarks = next(filter(projector.is_bookmarks, rest), None)
    labels = [part for part in rest if part is not bookmarks and part.suffix in _TABLES]
    labels = [part for part in labels if _LABELS.search(part.name)] or labels
    metadata = labels[0] if len(labels) == 1 else None
    unused = tuple(part.path for part in parts if part not in (vectors, metadata, bookmarks))
    return Bundle(vectors, metadata, bookmarks, unused=unused)


def _choose(paths: list[str], member: str | None) -> str:
    fitting = [path for path in paths if member is None or f"/{path}".endswith(f"/{member}")]
    if not fitting:
        raise EnsyError(f"There are no vectors named “{member}”. There are {listed(paths)}.")
    if len(fitting) > 1 and member not in fitting:
        raise Several(fitting)
    return member if member and member in fitting else fitting[0]
