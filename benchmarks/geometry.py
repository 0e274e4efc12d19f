"""Co-ranking and the engines beside ZADU, umap-learn and openTSNE, on 5,000 of RoBERTa's words."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import ensy_core as ensy
from benchmarks._harness import Row, timed

KS = (5, 10, 15, 20)


def run() -> Iterator[Row]:
    import openTSNE
    import umap
    from zadu import zadu

    warnings.simplefilter("ignore")
    space = ensy.load_space("FacebookAI/roberta-base", words=5000)
    vectors = space.vectors
    peers = {
        "umap": ("umap-learn", lambda rows: umap.UMAP(15, 3, "cosine", random_state=42).fit_transform(rows)),
        "tsne": ("openTSNE", openTSNE.TSNE(3, 5, metric="cosine", n_jobs=-1, random_state=42).fit),
    }
    for engine in ("umap", "tsne", "faithful"):  # compile everything first, the peers' approximate search too
        ensy.coranking(vectors[:300], ensy.project(space.first(300), engine).coords)
    umap.UMAP(15, 3, "cosine", random_state=42, force_approximation_algorithm=True).fit(vectors[:300])

    def kept(coords: object) -> str:
        return f"{ensy.coranking(vectors, coords).q_nx[10]:.3f}"

    theirs = {engine: timed(lambda fit=fit: fit(vectors)) for engine, (_, fit) in peers.items()}
    for engine, peer in {"umap": "umap", "tsne": "tsne", "faithful": "tsne"}.items():
        seconds, layout = timed(lambda engine=engine: ensy.project(replace(space), engine))  # with its search
        target = "2x, higher Q_NX" if engine == "faithful" else "1x"
        note = f"Q_NX(10) {kept(layout.coords)}; peer {kept(theirs[peer][1])}"
        yield Row(f"{engine}, 5,000 x 768", seconds, "s", theirs[peer][0], peers[peer][0], target, note)

    spec = [{"id": name, "params": {"k": k}} for name in ("tnc", "lcmc") for k in KS]
    slow, (scores, _) = timed(lambda: zadu.ZADU(spec, vectors, return_local=True).measure(layout.coords))
    fast, curves = timed(lambda: ensy.coranking(vectors, layout.coords, KS).curves(), 3)
    gap = abs(curves["trustworthiness"][10] - scores[1]["trustworthiness"])
    yield Row("Co-ranking, 5,000 x 768, four K", fast, "s", slow, "ZADU", "20x", f"differs by {gap:.0e}")
    every, _ = timed(lambda: ensy.coranking(vectors, layout.coords, range(1, 51)).curves(), 3)
    yield Row("The same at every K to 50", every, "s", slow, "ZADU, four K")

    large = ensy.load_space("FacebookAI/roberta-base", words="all").first(28_000)
    coords = ensy.project(large, "pca").coords
    seconds, _ = timed(lambda: ensy.coranking(large.vectors, coords, KS).curves())
    yield Row("Co-ranking, 28,000 x 768", seconds)
