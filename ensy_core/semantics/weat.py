"""The Word Embedding Association Test (Caliskan, Bryson and Narayanan 2017)."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb

import numpy as np

from ensy_core.base.arrays import Floats
from ensy_core.base.errors import EnsyError, left_out, listed
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.spaces.lookup import look_up
from ensy_core.spaces.space import Space
from ensy_core.spaces.word import Word, distinct, notes_on

CAVEAT = "A score is a statistic of the text that the vectors were trained on, not a fact about people."
_MOST_EXACT = 200_000  # splits; two lists of ten words have 184,756
_SAMPLED = 100_000
_BINS = 41
_SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False)
class Weat(Result):
    effect_size: float  # from -2 to 2 for lists of one length; positive when X leans to A more than Y does
    p_value: float  # one-sided: the share of splits of X and Y whose effect is at least as large
    p_two_sided: float  # the share whose effect is at least as far from 0, on either side
    splits: int
    exact: bool  # every split was tried
    x: dict[str, float]  # each word's mean cosine with A, less that with B
    y: dict[str, float]
    a: list[str]
    b: list[str]
    null_counts: np.ndarray  # a histogram of the splits' effect sizes
    null_edges: np.ndarray
    notes: list[str]
    estimated: int  # how many of the four lists' words

    def verdict(self) -> str:
        tried = f"all {self.splits:,}" if self.exact else f"{self.splits:,} random"
        words = sum(map(len, (self.x, self.y, self.a, self.b)))
        return (
            f"Effect size {self.effect_size:.2f}; two-sided p = {self.p_two_sided:.2g} over {tried} splits."
            + f" {self.estimated} of the {words} words' vectors are estimates." * bool(self.estimated)
        )

    def finding(self) -> str:
        """The side is read from the data, so the test that fits the claim is the two-sided one."""
        if self.p_two_sided >= _SIGNIFICANT:
            return "These lists show no clear lean."
        return f"X leans to {'A' if self.effect_size > 0 else 'B'} more than Y does."

    def table(self) -> Table:
        targets = {"X": self.x, "Y": self.y}
        test = {
            "effect size": self.effect_size,
            "two-sided p": self.p_two_sided,
            "one-sided p": self.p_value,
        }
        return [
            {"list": name, "word": word, "lean to A": lean} | test
            for name, words in targets.items()
            for word, lean in words.items()
        ]


def weat(
    space: Space,
    x: Iterable[str],
    y: Iterable[str],
    a: Iterable[str],
    b: Iterable[str],
    *,
    seed: int = 0,
    estimates: bool = True,
) -> Weat:
    """Whether the words of `x` lean to `a` rather than `b` more than those of `y` do.

    Words with no vector are left out, and without `estimates` so are those that the model splits. `notes`
    names them.
    """
    lists, notes = _lists(space, {"X": x, "Y": y, "A": a, "B": b}, estimates)
    vectors = {name: np.stack([word.vector for word in words]) for name, words in lists.items()}
    means = [vectors[name].mean(axis=0, dtype=np.float64) for name in "AB"]
    leanings = np.vstack([vectors["X"], vectors["Y"]]) @ (means[0] - means[1])
    if (spread := leanings.std(ddof=1)) < 1e-7:
        raise EnsyError("All the target words lean alike, so there is no effect size. Change the lists.")
    count = len(lists["X"])
    effect = (leanings[:count].mean() - leanings[count:].mean()) / spread
    exact = comb(len(leanings), count) <= _MOST_EXACT
    null = _null(leanings, count, exact, seed) / spread
    extra = 0 if exact else 1  # a sample is joined by the observed split, so that p is never 0
    p_value, p_two_sided = (
        (np.count_nonzero(extreme) + extra) / (len(null) + extra)
        for extreme in (null >= effect - 1e-9, np.abs(null) >= abs(effect) - 1e-9)
    )
    words = {name: [word.label for word in found] for name, found in lists.items()}
    first, second = (
        dict(zip(words[n], part.tolist(), strict=True))
        for n, part in zip("XY", np.split(leanings, [count]), strict=True)
    )
    return Weat(
        float(effect),
        float(p_value),
        float(p_two_sided),
        len(null),
        exact,
        first,
        second,
        words["A"],
        words["B"],
        *np.histogram(null, _BINS),
        notes,
        sum(bool(word.pieces) for found in lists.values() for word in found),
    )


def _lists(
    space: Space, typed: dict[str, Iterable[str]], estimates: bool
) -> tuple[dict[str, list[Word]], list[str]]:
    lists, every, notes = {}, dict[str, Word](), []
    for name, words in typed.items():
        found, absent = look_up(space, words, estimates=estimates)
        lists[name], every = distinct(found.values()), every | found
        if absent:
            notes.append(left_out(f" of {name}, as not in {space.origin.name}", absent))
        if len(lists[name]) < (fewest := 2 if name in "XY" else 1):
            cause = notes[-1] if absent else "Add some."
            raise EnsyError(f"List {name} needs {fewest} or more words that the space holds. {cause}")
    for first, second in ("XY", "AB"):
        others = {word.label for word in lists[second]}
        if both := [word.label for word in lists[first] if word.label in others]:
            raise EnsyError(f"Both {first} and {second} hold {listed(both)}. Keep each word in one of them.")
    return lists, notes + notes_on(every)


def _null(values: Floats, count: int, exact: bool, seed: int) -> Floats:
    """The difference of means for each way, or a sample of the ways, to deal `count` of the values to X."""
    rest = len(values) - count
    if count > rest:
        return -_null(values, rest, exact, seed)
    sums = _every_sum(values, count) if exact else _sampled_sums(values, count, np.random.default_rng(seed))
    return sums / count - (values.sum() - sums) / rest


def _every_sum(values: Floats, count: int) -> Floats:
    sums = [np.zeros(1), *[np.empty(0)] * count]  # by the size of the subset, over the values so far
    for value in values:
        sums[1:] = [np.concatenate([sums[size + 1], sums[size] + value]) for size in range(count)]
    return sums[count]


def _sampled_sums(values: Floats, count: int, random: np.random.Generator) -> Floats:
    """Selection sampling (Knuth's algorithm S), for all the splits at once."""
    sums, wanted = np.zeros(_SAMPLED), np.full(_SAMPLED, count, np.float32)
    for left, value in zip(range(len(values), 0, -1), values, strict=True):
        taken = random.random(_SAMPLED, np.float32) < wanted / left
        wanted -= taken
        sums += taken * value
    return sums
