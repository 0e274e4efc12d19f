"""Co-ranking and the engines beside ZADU, umap-learn and openTSNE, on 5,000 of RoBERTa's words."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import ensy_core as ensy
from benchmarks._harness import Row, timed

KS = (5, 10, 15, 20)
EQUAL = 0.02  # in Q_NX(10): of the settings this close to its best, a peer runs at its fastest


def run() -> Iterator[Row]:
    import openTSNE
    import umap
    from sklearn.manifold import TSNE
    from zadu import ExecutionConfig, zadu

    warnings.simplefilter("ignore")
    space = ensy.load_space("FacebookAI/roberta-base", words=5000)
    vectors = space.vectors
    for engine in ("umap", "tsne", "faithful"):  # compile everything first
        ensy.coranking(vectors[:300], ensy.project(space.first(300), engine).coords)

    def kept(coords: object) -> float:
        return ensy.coranking(vectors, coords).q_nx[10]

    def measured(fit: Callable[[Any], Any], repeats: int) -> tuple[float, float]:
        seconds, coords = timed(lambda: fit(vectors), repeats)
        return seconds, kept(coords)

    def with_umap(**options: Any) -> tuple[float, float]:
        fit = umap.UMAP(15, 3, "cosine", **options).fit_transform
        fit(vectors)  # compiles
        return measured(fit, 3)

    umaps = {
        "umap-learn, defaults": with_umap(),
        "umap-learn, new optimiser": with_umap(compatibility_layout=False),
        "umap-learn, new optimiser, seeded": with_umap(compatibility_layout=False, random_state=42),
    }
    tsnes = {  # with dof=1.5 openTSNE's kernel is scikit-learn's and ENSy's, up to scale
        "openTSNE": measured(
            openTSNE.TSNE(3, 5, dof=1.5, metric="cosine", n_jobs=-1, random_state=42).fit, 1
        ),
        "scikit-learn": measured(TSNE(3, perplexity=5, metric="cosine", n_jobs=-1).fit_transform, 1),
    }
    for engine, peers in {"umap": umaps, "tsne": tsnes, "faithful": tsnes}.items():
        seconds, layout = timed(
            lambda engine=engine: ensy.project(replace(space), engine), 3
        )  # with its search
        best = max(quality for _, quality in peers.values())
        name = min((name for name in peers if peers[name][1] >= best - EQUAL), key=peers.__getitem__)
        others = "; ".join(f"{peer} {time:.1f} s, {quality:.3f}" for peer, (time, quality) in peers.items())
        note = f"Q_NX(10) {kept(layout.coords):.3f}; {others}"
        yield Row(f"{engine}, 5,000 x 768", seconds, "s", peers[name][0], name, "2x", note)

    spec = [{"id": name, "params": {"k": k}} for name in ("tnc", "lcmc") for k in KS]

    def with_zadu(**options: Any) -> tuple[float, Any]:
        execution = ExecutionConfig(**options)
        return timed(
            lambda: zadu.ZADU(spec, vectors, return_local=True, execution=execution).measure(layout.coords)[0]
        )

    usual, (slow, scores) = with_zadu()[0], with_zadu(backend="torch", device="cpu", dtype="float32")
    slow = min(slow, usual)
    fast, curves = timed(lambda: ensy.coranking(vectors, layout.coords, KS).curves(), 3)
    gap = abs(curves["trustworthiness"][10] - scores[1]["trustworthiness"])
    yield Row(
        "Co-ranking, 5,000 x 768, four K",
        fast,
        "s",
        slow,
        "ZADU",
        "20x",
        f"differs by {gap:.0e}; ZADU's defaults {usual:.1f} s",
    )
    every, _ = timed(lambda: ensy.coranking(vectors, layout.coords, range(1, 51)).curves(), 3)
    yield Row("The same at every K to 50", every, "s", slow, "ZADU, four K")

    large = ensy.load_space("FacebookAI/roberta-base", words="all").first(28_000)
    coords = ensy.project(large, "pca").coords
    seconds, _ = timed(lambda: ensy.coranking(large.vectors, coords, KS).curves())
    yield Row("Co-ranking, 28,000 x 768", seconds)
