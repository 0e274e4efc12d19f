"""The faithful engine beside the best protocol engine. It was tuned on BERT, GPT-2 and SmolLM2 only."""

from collections.abc import Iterator
from dataclasses import replace

import ensy_core as ensy
from benchmarks._harness import Row, timed
from ensy_core.spaces.lexicon import frozen_lexicon

ROBERTA, T5 = "FacebookAI/roberta-base", "google-t5/t5-small"


def run() -> Iterator[Row]:
    # The published list differs from the shipped lexicon by the two words that SmolLM2 splits.
    published = [*(set(frozen_lexicon().words) - {"world", "value"} | {"appropriations", "yen"})]
    cases = {
        "BERT, the published words": (ensy.load_space("bert", sorted(published)), "0.48 in 5 s"),
        "GPT-2, the published words": (ensy.load_space("gpt2", sorted(published)), "0.57 in 5 s"),
        "RoBERTa, the lexicon": (ensy.load_space(ROBERTA), "+0.04"),
        "RoBERTa, words 9,000 to 9,800": (ensy.load_space(ROBERTA, 9800).take(range(9000, 9800)), "+0.04"),
        "T5, 1,500 commonest": (ensy.load_space(T5, 1500), "+0.04"),
    }
    ensy.project(ensy.load_space("bert", 50), "faithful")
    for name, (space, target) in cases.items():
        seconds, layout = timed(lambda space=space: ensy.project(replace(space), "faithful"))
        ours = ensy.coranking(space.vectors, layout.coords, (10, 50))
        others = {
            engine: ensy.coranking(space.vectors, ensy.project(space, engine).coords, (10, 50))
            for engine in ("pca", "isomap", "tsne", "umap")
        }
        best = max(others, key=lambda engine: others[engine].q_nx[10])
        note = (
            f"{seconds:.1f} s; continuity {ours.continuity[10] - others['umap'].continuity[10]:+.3f} on UMAP;"
            f" Q_NX(50) {ours.q_nx[50] - max(q.q_nx[50] for q in others.values()):+.3f} on the best"
        )
        yield Row(f"Q_NX(10): {name}", ours.q_nx[10], "", others[best].q_nx[10], best, target, note)
    small, large = (ensy.load_space(ROBERTA, count) for count in (5_000, 15_000))
    times = [timed(lambda s=s: ensy.project(s, "faithful"))[0] for s in (small, large) if s.cloud.nearest(20)]
    yield Row(
        "15,000 points, after the search", times[1], "s", 3 * times[0], "3 x the time of 5,000", "linear"
    )
