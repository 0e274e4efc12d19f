"""Sankey: many sampled continuations of a prompt, flowing from token to token."""

import streamlit as st

from ensy_core.generation.swarm import Swarm
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change_now, open_view
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.fetching import OnPage
from ensy_core.ui.generation.downloads import downloads
from ensy_core.ui.generation.method import SANKEY, TREE
from ensy_core.ui.generation.pictures import sankey_picture, tree_picture
from ensy_core.ui.generation.prompt import prompt_controls
from ensy_core.ui.generation.reading import show_reading
from ensy_core.ui.generation.views import SankeyView
from ensy_core.ui.shell import Heading, how_it_works
from ensy_core.ui.waiting import is_current

TEMPLATE_KEPT = (
    "The chat template is now written out in the prompt, so that the model goes on with its answer."
)


def main() -> None:
    view, heading = open_view(SankeyView), Heading("Sankey")
    more = prompt_controls(view)
    if view.reads:
        show_reading(view, heading)
        return
    with st.sidebar:
        controls.choice("show", st.radio, horizontal=True, label_visibility="collapsed")
    with more:
        for name in ("depth", "count") if view.show == "tree" else ("particles", "steps", "rows"):
            controls.slider(name)
        controls.number("seed")
    (show_tree if view.show == "tree" else show_samples)(view, heading)


def show_tree(view: SankeyView, heading: Heading) -> None:
    how_it_works(TREE)
    heading.tell(picture := tree_picture(view.trees(), OnPage()))
    picture.drawing.show()
    export_menu(downloads("tree", picture, {"Branches (CSV)": ".csv", "Everything (JSON)": ".json"}), picture)


def show_samples(view: SankeyView, heading: Heading) -> None:
    how_it_works(SANKEY)
    if st.session_state.get("written out") == view.prompt:
        st.sidebar.caption(TEMPLATE_KEPT)

    picture = sankey_picture(requests := view.requests(), OnPage())
    heading.tell(picture)
    event = picture.drawing.show()
    swarms: list[Swarm] = picture.drawing.data["results"]
    if event and all(map(is_current, requests)):
        append(view, swarms, **event)

    formats = {"Commonest continuations (CSV)": ".csv", "Every particle (JSON)": ".json"}
    bands = csv_export(
        "sankey-bands",
        lambda: [row for side, swarm in zip("AB", swarms, strict=False) for row in swarm.band_table(side)],
    )
    export_menu({"Bands (CSV)": bands} | downloads("sankey", picture, formats), picture)


def append(view: SankeyView, swarms: list[Swarm], side: int, step: int, token: int) -> None:
    """The path joins the text that the model read, so after a chat template it continues the answer."""
    prompts = {key: swarm.text for key, swarm in zip(("prompt", "prompt2"), swarms, strict=False)}
    prompts[list(prompts)[side]] += swarms[side].text_through(step, token)
    if view.chat:
        st.session_state["written out"] = prompts["prompt"]
    change_now(**prompts, response="", chat=False, node=None)


main()
