"""From text to numbered words: cleaning, counting and the minimum count."""

import unicodedata
from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
import regex

from ensy_core.base.arrays import Ints
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import words_in

FEWEST_WORDS, FEWEST_DISTINCT = 1000, 10

_PIECE = regex.compile(r"(?s).{1,1000000}+[^\r\n]{0,1000}+\w{0,1000}+")  # a megabyte, to a line or word end
_HEADING = regex.compile(r"(?m)^[ \t]*+=.*=[ \t]*+$")  # == History ==
_UNKNOWN = "<unk>"  # stands for a rare word in WikiText and the Penn Treebank


@dataclass(frozen=True)
class Corpus:
    vocabulary: list[str]  # commonest first; a word's id is its place here
    counts: Ints  # [V]
    ids: Ints  # [N] the text, without the words under the minimum count
    lines: Ints  # [N] the line that each stands on: no window reaches across a line break
    words_read: int
    distinct_read: int


def prepare(text: str, min_count: int, progress: Progress = silent) -> Corpus:
    spellings, ids = _numbered(text, progress)
    is_word = ids > 0
    ids, lines = ids[is_word], np.cumsum(~is_word, dtype=np.int32)[is_word]
    counts = np.bincount(ids, minlength=1)
    common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    kept = counts[ids] >= min_count
    if kept.sum() < FEWEST_WORDS or len(common) < FEWEST_DISTINCT:
        raise EnsyError(
            f"This text is too small to learn from: it has {len(ids):,} words, and {len(common):,} different "
            f"ones reach the minimum count of {min_count}, making {kept.sum():,} in all. Training needs "
            f"{FEWEST_DISTINCT} such words making {FEWEST_WORDS:,}, and meaning takes about 100,000. Add "
            "text, or lower the minimum count."
        )
    rank = np.zeros(len(counts), np.uint32)
    rank[common] = np.arange(len(common))
    vocabulary = [spellings[id] for id in common]
    return Corpus(vocabulary, counts[common], rank[ids[kept]], lines[kept], len(ids), len(spellings) - 1)


def _numbered(text: str, progress: Progress) -> tuple[list[str], Ints]:
    """Each different word, and the text as places in that list. Place 0 is the line break."""
    places = defaultdict(count(1).__next__, {"\n": 0})
    ids = array("I")
    for piece in _PIECE.finditer(text):
        progress("Counting words", piece.start() / len(text))
        clean = unicodedata.normalize("NFKC", "\n".join(piece[0].splitlines())).lower()
        clean = _HEADING.sub("", clean).replace("’", "'").replace(_UNKNOWN, " ")
        ids.extend(map(places.__getitem__, words_in(clean, breaks=True)))
    return list(places), np.frombuffer(ids, np.uint32)
