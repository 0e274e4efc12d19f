"""Words that a model splits, and sentence encoders as word spaces."""

import json
import statistics
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ensy_core as ensy
from benchmarks._harness import PeakMemory, Row, timed
from ensy_core.spaces.english import singulars
from ensy_core.spaces.judgements import similarity_scores
from ensy_core.spaces.lookup import look_up
from ensy_core.spaces.word_sets import word_sets

NEW = ("quokka", "ratatouille", "theremin", "Ouagadougou", "Frida Kahlo", "rizz", "bubble tea")


def run() -> Iterator[Row]:
    for model in ("gpt2", "bert"):
        yield from estimates(model)
    yield from map(encoder, ("minilm", "multilingual"))


def estimates(model: str) -> Iterator[Row]:
    space = ensy.word_space(model)
    with PeakMemory() as peak:
        time, first = timed(lambda: ensy.neighbors(space, "giraffe"))
    yield Row(f"{model}: the first estimate", time, note=f"{peak.added:.0f} MB more. {first.notes[0]}")
    times = [timed(partial(ensy.neighbors, space, word))[0] for word in NEW]
    yield Row(
        f"{model}: a new word", statistics.median(times), target="0.5 s", note=f"at most {max(times):.2f}"
    )
    found = {kind: own_kind(space, words) for kind, words in kinds().items()}
    yield Row(
        f"{model}: its own kind among the five nearest",
        100 * statistics.mean(hit for hits in found.values() for hit in hits),
        "%",
        target="90%",
        note=", ".join(f"{kind} {sum(hits)} of {len(hits)}" for kind, hits in found.items()),
    )


def kinds() -> dict[str, list[str]]:
    listed = json.loads(Path(__file__).with_name("kinds.json").read_bytes())["kinds"]
    sets = word_sets() | {"places": word_sets()["countries"]}
    return {
        kind: [*dict.fromkeys([*words.split(", "), *sets.get(kind, ())])] for kind, words in listed.items()
    }


def own_kind(space, words: list[str]) -> list[bool]:
    """For each word that splits, of the odd half. The method was chosen on the even half."""
    own = {word.lower() for word in words}
    untuned = look_up(space, [word for word in words if zlib.crc32(word.encode()) % 2])[0]
    nearest = (ensy.neighbors(space, typed, 5) for typed, word in untuned.items() if word.pieces)
    return [any(own & {label.lower(), *singulars(label.lower())} for label, _ in five) for five in nearest]


def encoder(model: str) -> Row:
    time, space = timed(lambda: ensy.word_space(model))
    text = statistics.median(timed(partial(ensy.neighbors, space, f"some {word}"))[0] for word in NEW)
    scores = [f"{name} {s.spearman:.3f} on {s.pairs} pairs" for name, s in similarity_scores(space).items()]
    return Row(f"{model}: {len(space):,} words", time, note=f"{', '.join(scores)}; a new text {text:.3f} s")
