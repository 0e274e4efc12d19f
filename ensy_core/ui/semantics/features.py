"""The Features page's choice of autoencoder, and its sentence."""

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.semantics.bundles import Reading
from ensy_core.semantics.published import EXAMPLES
from ensy_core.tasks.semantics.features import FeaturesRequest
from ensy_core.tasks.semantics.neuronpedia import NeuronpediaRequest
from ensy_core.tasks.task import Task
from ensy_core.ui.pickers import model_picker

_BUILT_IN, _REMOTE = "Built in", "Gemma 2 2B, run by Neuronpedia"


def request_for(text: str, other: str) -> Task[Reading]:
    """Consent is never kept in the URL, so that no link can send anything to Neuronpedia."""
    chosen = st.selectbox(
        "Autoencoder",
        [_BUILT_IN, *EXAMPLES, _REMOTE],
        key="sae",
        bind="query-params",
        accept_new_options=True,
        help="Or type a published one as OWNER/REPO/FOLDER.",
    )
    if chosen == _BUILT_IN:
        return FeaturesRequest(model=model_picker("gpt2"), text=text, other=other or None)
    if chosen != _REMOTE:
        explain = st.toggle(
            "Ask Neuronpedia", help="For explanations and links. It learns which features fire."
        )
        return FeaturesRequest(
            sae=EXAMPLES.get(chosen, chosen), text=text, other=other or None, neuronpedia=explain
        )
    if not st.toggle("Send my words to Neuronpedia"):
        raise EnsyError(
            "Neuronpedia keeps the text that it is sent. To go on, switch on “Send my words to Neuronpedia”."
        )
    return NeuronpediaRequest(text=text, other=other or None)


def sentence(reading: Reading) -> str:
    first, *others = reading.bundles
    if others:
        both = {feature.index for feature in first.features} & {
            feature.index for feature in others[0].features
        }
        names = f"“{first.text}” and “{others[0].text}”"
        return f"{names} share {len(both)} features; their similarity is {reading.similarity:.2f}."
    pieces = f" ({' '.join(first.pieces)})" if 1 < len(first.pieces) <= 8 else ""
    missed = "" if first.unexplained is None else f", which miss {first.unexplained:.0%} of its variance"
    bundle = f"“{first.text}”{pieces} is {len(first.features)} features{missed}"
    return f"In {reading.report.model}, {bundle}. Click one to open it."
