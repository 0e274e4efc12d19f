"""Metrics Grid's other views as charts: anisotropy, agreement, stability over seeds, and a sweep's table."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ensy_core.base.errors import EnsyError
from ensy_core.base.spreadsheet import Table
from ensy_core.geometry.anisotropy import Anisotropy
from ensy_core.geometry.engines import ENGINES
from ensy_core.spaces.agreement import Agreement
from ensy_core.sweeps.scores import Series
from ensy_core.tasks.projections.layer_agreement import LayerAgreement
from ensy_core.tasks.projections.stability import SEEDED
from ensy_core.ui.charts import Chart, ChartSheet, shaded_grid
from ensy_core.ui.own.sources import source_title
from ensy_core.ui.palette import palette, styled
from ensy_core.ui.text import plotly_text

Found = list[tuple[Any, Any]]  # requests with their results
Drawn = tuple[str, ChartSheet]  # the sentence that says what the charts show, and the charts

METRIC_TITLES = {
    "q_nx": "Q_NX",
    "trustworthiness": "Trustworthiness",
    "continuity": "Continuity",
    "b_nx": "B_NX",
}
LEGEND = {"orientation": "h", "y": 1.0, "yanchor": "bottom"}
_MOST_MODELS, _MOST_SERIES = 24, 600
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SPREADS = {  # by measure: whether it runs through the layers, and its title
    "spectrum": (False, "Embeddings: share of each direction"),
    "mean_cosine": (True, "Layers: mean cosine of two words"),
    "effective_dimension": (True, "Layers: effective dimension"),
}


def anisotropy(found: Found) -> Drawn:
    models, charts = _models(found), []
    for measure, (deep, title) in _SPREADS.items():
        lines = [
            _spread_line(request.model, profile.layers, measure, centred, models.index(request.model))
            for request, profile in found
            for centred in (False, True)
            if request.layers == deep
        ]
        axis = {} if deep else {"type": "log", "dtick": 1, "tickformat": ".1%"}
        layout = {"xaxis_title": "Layer" if deep else "Direction", "yaxis": axis, "legend": LEGEND}
        charts += [Chart(measure, styled(go.Figure(lines), height=370, **layout), title, title)] * bool(lines)
    counts = dict.fromkeys(
        f"{profile.layers[0].points:,}" for request, profile in found if not request.layers
    )
    sources = [f"Embeddings: N = {', '.join(counts)} words."] * bool(counts)
    sources += ["Layers: the words of 40 sentences."] * any(request.layers for request, _ in found)
    cone = "Vectors crowd into a cone, so unrelated words have a cosine above 0."
    return " ".join([cone, "Dashed: what is left once the mean is subtracted.", *sources]), ChartSheet(charts)


def agreement(found: Agreement) -> Drawn:
    rows, columns = np.indices(found.overlap.shape).reshape(2, -1)
    shares, names = (
        found.overlap.ravel(),
        [f"{name}{' ' * found.names[:at].count(name)}" for at, name in enumerate(found.names)],
    )
    where = "before any projection" if found.prose else "in the vectors that words start from"
    labels = [[f"{share:.0%}"] for share in shares]
    figure = shaded_grid(np.take(names, rows), np.take(names, columns), shares, labels, (0, 1), text_size=20)
    return (
        f"How many of a word's {found.k} nearest neighbours two models share, {where}, among "
        f"N = {found.words} words. By chance it would be {found.k / (found.words - 1):.0%}.",
        ChartSheet([Chart("overlap", figure, " ".join(found.sentences()), "Neighbours in common")]),
    )


def layer_agreement(found: LayerAgreement) -> Drawn:
    colours, depths = palette()["categories"], {pair.layers[-1] for pair in found.pairs}
    alike = len({*np.ravel([*depths])}) == 1
    lines = [
        go.Scatter(
            x=[first if alike else first / pair.layers[-1][0] for first, _ in pair.layers],
            y=pair.overlaps,
            name=plotly_text(f"{pair.first} and {pair.second}"),
            mode="lines+markers",
            line={"color": colours[number % len(colours)], "dash": DASHES[number % len(DASHES)], "width": 3},
        )
        for number, pair in enumerate(found.pairs)
    ]
    across = (
        {"title": "Layer", "dtick": 1} if alike else {"title": "Share of the layers", "tickformat": ".0%"}
    )
    layout = {"xaxis": across, "yaxis": {"range": [0, 1.02], "tickformat": ".0%"}, "legend": LEGEND}
    figure, title = styled(go.Figure(lines), height=540, showlegend=True, **layout), "Neighbours in common"
    return (
        f"How many of a word's {found.k} nearest neighbours two models share at each layer, among N = "
        f"{found.pairs[0].words:,} words in their sentences. Each dimension is centred and scaled.",
        ChartSheet([Chart("layers", figure, f"{title}, by layer", title)]),
    )


def stability(found: Found, metric: str) -> Drawn:
    everything = [result.scores[metric] for _, result in found] or [np.zeros(1)]
    limits = [min(map(np.min, everything)) - 0.01, max(map(np.max, everything)) + 0.01]

    def chart(number: int, model: str) -> Chart:
        bands = [_band(r.engine, result.ks, result.scores[metric]) for r, result in found if r.model == model]
        figure = styled(go.Figure(bands), xaxis_title="K", yaxis_range=limits, height=560, legend=LEGEND)
        alt = f"The range of {metric} over seeds, by engine"
        return Chart(f"seeds-{number}", figure, alt, source_title(model))

    seeds = " or ".join(dict.fromkeys(str(request.seeds) for request, _ in found)) or "several"
    return (
        f"Each band spans the worst to the best {METRIC_TITLES[metric]} of {seeds} other seeds. Where bands "
        "overlap, a difference between engines may be luck. None of these runs is among the protocol's.",
        ChartSheet([chart(*numbered) for numbered in enumerate(_models(found))], {"score": metric}),
    )


def sweep(name: str, found: list[Series], metric: str) -> Drawn:
    models, titles = ([*dict.fromkeys(getattr(s, part) for s in found)] for part in ("model", "title"))
    if len(models) > _MOST_MODELS or len(found) > _MOST_SERIES:
        raise EnsyError(f"ENSy draws up to {_MOST_MODELS} models and {_MOST_SERIES} curves. Split the table.")
    curves = [(series, series.across_runs(metric)) for series in found]
    rows = [row for _, curve in curves for row in curve]
    limits = [min(row["lowest"] for row in rows) - 0.01, max(row["highest"] for row in rows) + 0.01]

    def chart(number: int, model: str) -> Chart:
        traces = [t for s, curve in curves if s.model == model for t in _traces(curve, titles.index(s.title))]
        legend = {"orientation": "h", "y": -0.14, "yanchor": "top"}
        layout = {"xaxis_title": "K", "yaxis_range": limits, "legend": legend, "showlegend": True}
        figure = styled(go.Figure(traces), height=560, **layout)
        return Chart(f"sweep-{number}", figure, f"{metric} by K, for each engine", model)

    seeds = max(row["runs"] for row in rows)
    bands = f" A line is the mean of up to {seeds} seeds, and its band spans the worst to the best."
    sheet = ChartSheet([chart(*numbered) for numbered in enumerate(models)], {"score": metric})
    return f"{METRIC_TITLES[metric]} in {name}.{bands if seeds > 1 else ''}", sheet


def _models(found: Found) -> list[str]:
    return [*dict.fromkeys(request.model for request, _ in found)]


def _spread_line(
    model: str, layers: list[Anisotropy], measure: str, centred: bool, number: int
) -> go.Scatter:
    values = [getattr(layer.centred if centred else layer.raw, measure) for layer in layers]
    return go.Scatter(
        y=values[0] if measure == "spectrum" else values,
        x0=int(measure == "spectrum"),
        name=plotly_text(source_title(model)) + ", centred" * centred,
        legendgroup=model,
        showlegend=not centred,
        mode="lines",
        line={"color": palette()["categories"][number], "dash": "dash" if centred else "solid"},
    )


def _band(engine: str, ks: list[int], scores: np.ndarray) -> go.Scatter:
    return go.Scatter(
        x=ks + ks[::-1],
        y=np.concatenate([scores.max(axis=0), scores.min(axis=0)[::-1]]),
        fill="toself",
        fillpattern_shape=["", "/", "."][SEEDED.index(engine) % 3],
        line={"color": palette()["categories"][SEEDED.index(engine)], "width": 1},
        name=ENGINES[engine].title,
    )


def _traces(curve: Table, number: int) -> list[go.Scatter]:
    ks, lowest, mean, highest = ([row[name] for row in curve] for name in ("K", "lowest", "mean", "highest"))
    colours, name = palette()["categories"], plotly_text(curve[0]["engine"])
    line = {"color": colours[number % len(colours)], "dash": DASHES[number % len(DASHES)]}
    band = go.Scatter(x=ks + ks[::-1], y=highest + lowest[::-1], mode="none", fill="toself", opacity=0.22)
    band.update(fillcolor=line["color"], hoverinfo="skip", showlegend=False, legendgroup=name)
    return [band, go.Scatter(x=ks, y=mean, name=name, legendgroup=name, line=line)]
