"""Layers: watch an answer form, see where each token looks, and find what carries the answer."""

import streamlit as st

from ensy_core.ui.address import controls
from ensy_core.ui.address.current import open_view
from ensy_core.ui.exports import export_menu
from ensy_core.ui.fetching import OnPage
from ensy_core.ui.generation.downloads import downloads
from ensy_core.ui.generation.prompt import compare_controls, example_picker, steering_controls
from ensy_core.ui.generation.views import CAUSAL, MASKED
from ensy_core.ui.layers.method import METHODS
from ensy_core.ui.layers.pictures import attention_picture, lens_picture, trace_picture
from ensy_core.ui.layers.views import EXAMPLES, LayersView
from ensy_core.ui.own.sources import model_picker
from ensy_core.ui.shell import Heading, how_it_works

ANSWER = "The word to follow. Left empty, it is the model’s own answer."
SECOND = "The prompt that is patched. Leave it empty to leave out each token of the first instead."


def main() -> None:
    view, heading = open_view(LayersView), Heading("Layers")
    with st.sidebar:
        sidebar(view)
    how_it_works(METHODS[view.show])

    fetch = OnPage(patience=0.7)  # most answers come by then, and dimming so many cells would delay them
    if view.show == "lens":
        picture = lens_picture(view.lenses(), fetch)
    elif view.show == "attention":
        picture = attention_picture(view.heads(), fetch, view.head)
    else:
        picture = trace_picture(view.trace(), fetch)
    heading.tell(picture)
    picture.drawing.show()
    formats = {"Numbers (CSV)": ".csv", "Everything (JSON)": ".json"}
    export_menu(downloads(view.show, picture, formats), picture)


def sidebar(view: LayersView) -> None:
    controls.choice("show", st.radio, horizontal=True, label_visibility="collapsed")
    model_picker([*CAUSAL, *MASKED])
    example_picker({name: {"target": None, "foil": None} | values for name, values in EXAMPLES.items()})
    controls.text("prompt", st.text_area, height=68)
    with st.container():
        if view.show == "trace" or view.compare:
            about = SECOND if view.show == "trace" else None
            controls.text("prompt2", st.text_area, view.second_prompt, height=68, help=about)
    steering_controls(view)
    with st.popover("Answer, and more", width="stretch"):
        if view.show != "attention":
            controls.text("target", help=ANSWER)
        if view.show == "lens":
            controls.text("follow", placeholder="Rome, London")
        if view.show == "trace":
            controls.text(
                "foil", help="The word that it is measured against. Left empty, it is B’s own answer."
            )
        else:
            compare_controls(view)
        controls.switch("chat")


main()
