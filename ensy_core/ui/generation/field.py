"""Which frames of the field the page asks for: no more than the visitor has reached for."""

from typing import Any

import streamlit as st

from ensy_core.tasks.generation.field_frames import FieldFramesRequest
from ensy_core.ui.generation.prompt import Side, scrubbed
from ensy_core.ui.generation.showing import chosen_step


def chosen_layers(last: int = 999) -> dict[str, Any]:
    """The scene's two layers. The default to-layer, whatever the model's depth, is None."""
    from_layer, to_layer = (round(scrubbed(name, 0, 0, last)) for name in ("from", "to"))
    return {"from_layer": from_layer, "to_layer": to_layer or None}


def frames_request(side: Side, number: int, settings: dict[str, Any]) -> FieldFramesRequest:
    plain, memory = FieldFramesRequest(**side.fields, **settings), f"field frames {number}"
    request = frames_for(plain, chosen_layers(), chosen_step(), st.session_state.get(memory))
    st.session_state[memory] = request
    return request


def frames_for(
    plain: FieldFramesRequest, layers: dict[str, Any], step: int, earlier: FieldFramesRequest | None = None
) -> FieldFramesRequest:
    """The last layer alone at first, and the others once a layer's control has moved."""
    for known in (*FieldFramesRequest.shipped(), earlier, plain):
        if known and _covers(known, plain, layers, step):
            return known
    return plain.model_copy(update=layers | {"sweep": step})


def _covers(known: FieldFramesRequest, plain: FieldFramesRequest, layers: dict[str, Any], step: int) -> bool:
    same_field = known.model_copy(update={"from_layer": 0, "to_layer": None, "sweep": None}) == plain
    at_every_step = {0, None, known.from_layer, known.to_layer}
    return same_field and (known.sweep == step or set(layers.values()) <= at_every_step)
