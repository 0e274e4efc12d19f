"""word2vec's binary format: a line of counts, then each label, a space and its float32 numbers."""

import re
from collections.abc import Iterator

import numpy as np

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress
from ensy_core.files.formats.text import COUNTS, check_count
from ensy_core.files.limits import LONGEST_LINE
from ensy_core.files.numbers import BLOCK
from ensy_core.files.parts import Part
from ensy_core.files.rows import Format, Rows, refuse_labels
from ensy_core.spaces.space import Space

_SPELLED = re.compile(rb"(?:[-+.,0-9eEnNaAiIfF \t]*+(?:[\r\n]|\Z))")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")


def _recognises(part: Part) -> bool:
    if not (counts := COUNTS.match(part.head.decode("latin-1"))):
        return False
    after_label = part.head[counts.end() :].partition(b" ")[2]
    spelled = _SPELLED.match(after_label)
    if spelled and len(spelled[0].split()) >= min(int(counts[2]), 8):
        return False
    return part.suffix == ".bin" or _CONTROL.search(after_label) is not None


def _read(part: Part, progress: Progress) -> Rows:
    labels: list[str] = []
    stack, rest = bytearray(), b""
    with part.open() as stream:
        count, width = map(int, stream.readline().split())
        part.check(rows=count, dimensions=width)
        while len(rest) < LONGEST_LINE and len(labels) <= count and (block := stream.read(BLOCK)):
            progress(f"Reading {part.name}", len(labels) / max(count, 1))
            data, start = rest + block, 0
            view = memoryview(data)
            while (space := data.find(b" ", start)) >= 0 and (end := space + 1 + 4 * width) <= len(data):
                # The original tool ends each row with a newline; gensim does not.
                labels.append(data[start:space].removeprefix(b"\n").decode(errors="backslashreplace"))
                stack += view[space + 1 : end]
                start = end
            rest = data[start:]
    check_count(part, count, len(labels))
    if rest.strip():
        raise EnsyError(
            f"{part.name} goes on after its {count:,} rows of {width:,} numbers. Check its first line."
        )
    return Rows("word2vec binary", np.frombuffer(stack, "<f4").reshape(count, width), labels)


def _write(space: Space) -> Iterator[bytes]:
    refuse_labels([label for label in space.labels if " " in label or "\n" in label], "word2vec binary")
    yield f"{len(space)} {space.vectors.shape[1]}\n".encode()
    for label, row in zip(space.labels, space.vectors.astype("<f4", copy=False), strict=True):
        yield b"%s %s\n" % (label.encode(), row.tobytes())


FORMAT = Format((".bin",), _recognises, _read, {".bin": _write})
