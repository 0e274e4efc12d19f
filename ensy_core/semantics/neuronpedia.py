"""Neuronpedia: explanations of published features, and the features of a model too large to run here.

Nothing here runs unless it is asked for by name. Each answer is cached as it comes, so a run that is cut
short goes on from there.
"""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import httpx
import numpy as np
from scipy.sparse import csr_array

from ensy_core.base import disk
from ensy_core.base.errors import EnsyError, TemporaryError
from ensy_core.base.job import running
from ensy_core.base.packing import unpack
from ensy_core.base.progress import Progress, silent
from ensy_core.semantics.bank import built_in_bank
from ensy_core.semantics.bundles import FeatureReading, SaeReport, tidy
from ensy_core.semantics.dictionary import Dictionary

_SITE = "https://www.neuronpedia.org"
_SOURCE = re.compile(r"(\w[\w.-]*)/(\d+-(\w[\w.-]*))")
_MOST_INDEX = 2**22
_AT_ONCE = 4  # requests
_EXPLAINED = 40  # features of a text


@dataclass(frozen=True)
class _Hits:
    activations: dict[int, float]
    explanations: dict[int, str]
    skipped: int  # entries of the reply that lacked their values


class _Client:
    def __init__(self, source: str) -> None:
        if not (parts := _SOURCE.fullmatch(source.strip())):
            raise EnsyError(
                f"“{source}” is not a Neuronpedia source. Write it like gemma-2-2b/20-gemmascope-res-16k."
            )
        self.source, (self.model, self.layer, self._set) = parts[0], parts.groups()
        self._site = (os.environ.get("ENSY_NEURONPEDIA_URL") or _SITE).rstrip("/")
        headers = {"x-api-key": key} if (key := os.environ.get("NEURONPEDIA_API_KEY")) else {}
        self.http = httpx.Client(base_url=self._site, headers=headers, timeout=60)
        self.trouble: str | None = None  # once set, nothing more is sent

    def link(self, index: int) -> str:
        return f"{self._site}/{self.source}/{index}"

    def gather[T](
        self, items: Sequence[Any], kind: type[T], fetch: Callable[[Any], T], progress: Progress
    ) -> dict[Any, T]:
        """What the cache holds of these items, and as many of the others as the site will give."""

        def one(item: Any) -> T | None:
            key = disk.key("neuronpedia", 2, self._site, self.source, item)
            if self.trouble:
                return (data := disk.read(key)) and unpack(data, kind)  # type: ignore[return-value]
            try:
                return disk.remember(key, kind, lambda: fetch(item))
            except EnsyError as error:
                self.trouble = str(error)
                return None

        found = {}
        with running.get().waiting(), ThreadPoolExecutor(_AT_ONCE) as workers:
            for done, (item, value) in enumerate(zip(items, workers.map(one, items), strict=True)):
                progress("Asking Neuronpedia", done / len(items))
                found[item] = value
        return {item: value for item, value in found.items() if value is not None}

    def explanation(self, index: int) -> str:
        """Empty where the site has none."""
        return _description(self._ask("GET", f"/api/feature/{self.source}/{index}"))

    def search(self, text: str) -> _Hits:
        """The site reads a text as it is sent, so it gets the space that a word has in mid-sentence."""
        query = {"modelId": self.model, "sourceSet": self._set, "selectedLayers": [self.layer]}
        options = {"text": f" {text}", "sortIndexes": [], "ignoreBos": True, "numResults": 100}
        if (reply := self._ask("POST", "/api/search-all", json=query | options)) is None:
            raise EnsyError(f"Neuronpedia has no source {self.source}. Check its name on the site.")
        if not isinstance(entries := reply.get("result"), list):
            raise TemporaryError("Neuronpedia's reply holds no results. Try again later.")
        activations, explanations, read = {}, {}, 0
        for entry in entries:
            with suppress(KeyError, TypeError, ValueError):
                index, value = int(entry["index"]), float(max(entry["values"][1:]))  # token 0 is BOS
                read += 1
                if (
                    entry.get("layer", self.layer) == self.layer
                    and 0 <= index < _MOST_INDEX
                    and 0 < value < np.inf
                ):
                    activations[index], explanations[index] = value, _description(entry.get("neuron"))
        return _Hits(activations, explanations, len(entries) - read)

    def _ask(self, method: str, path: str, **body: Any) -> dict[str, Any] | None:
        """None for a 404."""
        try:
            reply = self.http.request(method, path, **body)
        except httpx.HTTPError as error:
            raise TemporaryError(
                "Neuronpedia could not be reached. Check the connection and try again."
            ) from error
        if reply.status_code == 404:
            return None
        if reply.status_code == 429:
            raise TemporaryError(
                "Neuronpedia's hourly limit is reached. What it sent is kept; ask again later for the rest."
            )
        if not reply.is_success:
            raise _complaint(reply.status_code, (_tree(reply) or {}).get("error"))
        if (tree := _tree(reply)) is None:
            raise TemporaryError("Neuronpedia's reply was empty or cut short. Try again later.")
        return tree


def _tree(reply: httpx.Response) -> dict[str, Any] | None:
    with suppress(ValueError):
        return tree if isinstance(tree := reply.json(), dict) else None
    return None


def _complaint(status: int, reason: Any) -> EnsyError:
    """The site gives its reason for what cannot work, such as a layer that it does not run."""
    said = f": “{' '.join(reason.split())[:300]}”" if isinstance(reason, str) else ""
    if status in (401, 403):
        return EnsyError(f"Neuronpedia answered {status}{said}. Check NEURONPEDIA_API_KEY.")
    if status < 500 or (status == 500 and said):
        return EnsyError(f"Neuronpedia answered {status}{said}. Choose another source or text.")
    return TemporaryError(f"Neuronpedia answered {status}{said}. Try again later.")


def with_explanations(
    reading: FeatureReading, source: str | None, progress: Progress = silent
) -> FeatureReading:
    """Add Neuronpedia's explanations and links. Only the features' numbers are sent."""
    if not source:
        return replace(reading, notes=[*reading.notes, "Neuronpedia does not describe this autoencoder."])
    client = _Client(source)
    wanted = dict.fromkeys(
        feature.index for bundle in reading.bundles for feature in bundle.features[:_EXPLAINED]
    )
    with client.http:
        found = client.gather(list(wanted), str, client.explanation, progress)
    notes = [f"{len(found)} of {len(wanted)} features looked up. {client.trouble}"] if client.trouble else []
    return _described(reading, found, client, notes)


def search_all(
    source: str, texts: Sequence[str], background: int = 100, progress: Progress = silent
) -> FeatureReading:
    """The bundles of one or two texts, ranked against `background` fixed words. The site keeps the texts."""
    client, texts = _Client(source), [tidy(text) for text in texts]
    words = _background_words()[:background]
    with client.http:
        own = client.gather(list(dict.fromkeys(texts)), _Hits, client.search, progress)
        if len(own) < len(set(texts)):
            raise EnsyError(client.trouble)
        hits = client.gather(words, _Hits, client.search, progress) | own
    rows = {text: row for row, text in enumerate(hits)}
    cells = np.array(
        [(rows[text], *cell) for text in hits for cell in hits[text].activations.items()]
    ).reshape(-1, 3)
    places = cells[:, :2].T.astype(int)
    codes = csr_array((cells[:, 2], tuple(places)), shape=(len(rows), places[1].max(initial=0) + 1))
    dictionary, chosen = Dictionary(list(rows), codes), codes[[rows[text] for text in texts]].toarray()
    reading = FeatureReading(
        SaeReport(
            client.model,
            f"{client.layer} on Neuronpedia",
            None,
            len(rows),
            None,
            codes.nnz / len(rows),
            None,
            None,
        ),
        [dictionary.bundle(text, [], code, None) for text, code in zip(texts, chosen, strict=True)],
        dictionary.similarity(*chosen) if len(texts) == 2 else None,
        [
            f"Neuronpedia sent {found.skipped} features of “{text}” without values."
            for text, found in own.items()
            if found.skipped
        ],
    )
    explanations = {
        index: text for found in hits.values() for index, text in found.explanations.items() if text
    }
    notes = (
        [f"{len(hits.keys() & words)} of {len(words)} background words. {client.trouble}"]
        if client.trouble
        else []
    )
    return _described(reading, explanations, client, notes)


def _background_words() -> list[str]:
    """The bank's anchors, a pair from each axis in turn, so that any first few are varied."""
    rounds = zip_longest(*(axis.pairs for axis in built_in_bank().axes), fillvalue=())
    return list(dict.fromkeys(word for pairs in rounds for pair in pairs for word in pair))


def _description(feature: Any) -> str:
    match feature:
        case {"explanations": [{"description": str(text)}, *_]}:
            return " ".join(text.split())[:300]
    return ""


def _described(
    reading: FeatureReading, explanations: dict[int, str], client: _Client, notes: list[str]
) -> FeatureReading:
    for bundle in reading.bundles:
        bundle.features[:] = [
            replace(
                feature, explanation=explanations.get(feature.index) or None, url=client.link(feature.index)
            )
            for feature in bundle.features
        ]
    return replace(reading, notes=[*reading.notes, *notes])
