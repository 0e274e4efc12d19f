"""Projections side by side: which is best at what, in marks, in words and as a table."""

from collections import Counter
from typing import Any

from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.quality import METRICS
from ensy_core.spaces.projection import Projection

_DIGITS = 3  # of a score in the grid


def contenders(results: list[Projection]) -> list[Projection]:
    """Only the protocol's engines are ranked against each other."""
    return [result for result in results if ENGINES[result.layout.engine].role == "protocol"]


def best_marks(result: Projection, results: list[Projection]) -> dict[str, list[bool]]:
    """Whether no engine does better on the same model: at each K for a metric, once for the silhouette."""
    rivals = [other for other in contenders(results) if other.origin == result.origin]
    merits = [_merits(other) for other in rivals]
    return {
        name: [
            result in rivals and all(round(value, _DIGITS) >= round(m[name][i], _DIGITS) for m in merits)
            for i, value in enumerate(values)
        ]
        for name, values in _merits(result).items()
    }


def verdict(results: list[Projection], k: int) -> str:
    if not (ranked := sorted(contenders(results), key=lambda result: result.quality.q_nx[k])):
        return ""
    worst, best = ranked[0], ranked[-1]

    def keeps(result: Projection) -> str:
        return f"{k * result.quality.q_nx[k]:.1f} ({result.engine_title} on {result.origin.name})"

    return (
        f"Of a word's {k} nearest neighbours in the model, these pictures keep from {keeps(worst)} to "
        f"{keeps(best)} on average; a random one would keep {k * k / (best.quality.n - 1):.1f}. "
        f"{_winners(ranked, k)}"
    ) + _beyond(results, k)


def _winners(ranked: list[Projection], k: int) -> str:
    """Every engine that is best for some model. Scores that the grid prints alike are a tie."""
    shown = [(result, round(result.quality.q_nx[k], _DIGITS)) for result in ranked]
    most = {result.origin: score for result, score in shown}
    wins = Counter(result.engine_title for result, score in shown if score == most[result.origin])
    (first, count), *others = sorted(wins.items(), key=lambda pair: (-pair[1], pair[0]))
    rest = "".join(f", and {engine} for {count}" for engine, count in others)
    ties = ", counting ties" if wins.total() > len(most) else ""
    return f"{first} keeps the most for {count} of {len(most)} model{'s' * (len(most) > 1)}{rest}{ties}."


def records(results: list[Projection]) -> list[dict[str, Any]]:
    return [
        {
            "meta": result.manifest(),
            "metrics": result.quality.curves()
            | {"silhouette": result.silhouette, "silhouette_original": result.silhouette_original},
        }
        for result in results
    ]


def tidy(results: list[Projection]) -> Table:
    """One row for each result and K, with its manifest."""

    def flat(value: Any) -> Any:
        if isinstance(value, dict):
            return " ".join(f"{name}={part}" for name, part in value.items())
        return " ".join(value) if isinstance(value, list) else value

    return [
        {"model": None, "engine": None}
        | row
        | {name: flat(value) for name, value in result.manifest().items()}
        for result in results
        for row in result.scores()
    ]


def _beyond(results: list[Projection], k: int) -> str:
    if not (found := [result for result in results if ENGINES[result.layout.engine].role == "beyond"]):
        return ""
    most = max(k * result.quality.q_nx[k] for result in found)
    return (
        f" {found[0].engine_title} keeps up to {most:.1f}, but is not ranked: it optimises this very score "
        "at K = 5, 10 and 20."
    )


def _merits(result: Projection) -> dict[str, list[float]]:
    """Higher is better. For B_NX that means nearer to zero."""
    curves = {name: list(getattr(result.quality, name).values()) for name in METRICS}
    silhouette = -1 if result.silhouette is None else result.silhouette
    return curves | {"b_nx": [-abs(value) for value in curves["b_nx"]], "silhouette": [silhouette]}
