"""The epoch on screen as downloads, and on the other pages."""

import streamlit as st

from ensy_core.files import vector_bytes
from ensy_core.spaces.space import Space
from ensy_core.tasks.training.word2vec import TrainRequest
from ensy_core.tasks.training.word2vec_checkpoint import CheckpointRequest
from ensy_core.ui.exports import csv_export, export_menu
from ensy_core.ui.pickers import adopt
from ensy_core.ui.scenes import Mounted
from ensy_core.ui.training.view import Shown, asked
from ensy_core.ui.waiting import sidecar

_MANIFOLD = ""  # its path: it is the home page


def menus(shown: Shown, view: Mounted) -> None:
    atlas, report = shown.atlas, shown.report
    if atlas is None or shown.training or len(atlas.coords) < len(atlas.epochs):
        return
    epoch = next((each for each in atlas.epochs if str(each) == view.view.get("epoch")), atlas.epochs[-1])
    name = f"embeddings_epoch{epoch}"

    def checkpoint() -> Space:
        return sidecar().run(CheckpointRequest(**shown.run, epoch=epoch))

    with st.sidebar.popover(f"Open epoch {epoch} in", width="stretch"):
        for path in (_MANIFOLD, "semantic_axes"):
            page = st.session_state["pages"][path]
            if st.button(page.title, width="stretch"):
                space = atlas.cut_from(checkpoint()) if path == _MANIFOLD else checkpoint()
                query = {"model": adopt(space), "word": asked("neighbors", atlas, view.view)[0]}
                st.switch_page(page, query_params=query)
    exports = {
        f"Epoch {epoch} as checkpoint JSON": (f"{name}.json", lambda: vector_bytes(checkpoint(), ".json")),
        f"Epoch {epoch} as word2vec text": (f"{name}.txt", lambda: vector_bytes(checkpoint(), ".txt")),
        "The map at every epoch (CSV)": csv_export("word2vec-map", lambda: shown.request.table(atlas)),
    }
    if report:
        exports["Loss and WordSim-353 (CSV)"] = csv_export(
            "word2vec-curves", lambda: TrainRequest().table(report)
        )
    export_menu(exports, view, [shown.request])
