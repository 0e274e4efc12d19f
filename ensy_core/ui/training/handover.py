"""The epoch on screen as downloads, and on the other pages."""

import streamlit as st

from ensy_core.files import vector_bytes
from ensy_core.spaces.space import Space
from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_checkpoint import CheckpointRequest
from ensy_core.ui.address.current import go_to, link_to
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.own.things import keep_space
from ensy_core.ui.picture import Picture
from ensy_core.ui.scenes import Scene
from ensy_core.ui.training.pictures import Shown, asked
from ensy_core.ui.training.views import Word2VecView
from ensy_core.ui.waiting import is_finished, sidecar


def menus(view: Word2VecView, shown: Shown, picture: Picture[Scene]) -> None:
    atlas, report = shown.atlas, shown.report
    if atlas is None or not is_finished():
        return
    epoch = max(
        (each for each in atlas.epochs if view.epoch is None or each <= view.epoch), default=atlas.epochs[0]
    )
    name = f"embeddings_epoch{epoch}"

    def checkpoint() -> Space:
        return sidecar().run(CheckpointRequest(**shown.run, epoch=epoch))

    with st.sidebar.popover(f"Open epoch {epoch} in", width="stretch"):
        pages = st.session_state["pages"]
        chosen = [
            page for page in ("manifold", "semantic_axes") if st.button(pages[page].title, width="stretch")
        ]
    for page in chosen:
        space = atlas.cut_from(checkpoint()) if page == "manifold" else checkpoint()
        word = asked("neighbors", atlas, view.scene_values())[0]
        go_to(link_to(page, {"model": [keep_space(space)], "word": [word]}))
    exports = {
        f"Epoch {epoch} as checkpoint JSON": (f"{name}.json", lambda: vector_bytes(checkpoint(), ".json")),
        f"Epoch {epoch} as word2vec text": (f"{name}.txt", lambda: vector_bytes(checkpoint(), ".txt")),
        "The map at every epoch (CSV)": csv_export("word2vec-map", lambda: shown.request.table(atlas)),
    }
    if report:
        exports["Loss and WordSim-353 (CSV)"] = csv_export(
            "word2vec-curves", lambda: TrainRequest().table(report)
        )
    export_menu(exports, picture)
