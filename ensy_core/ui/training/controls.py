"""The sidebar: a corpus and settings, which become the run on screen when Train is pressed."""

from textwrap import shorten
from typing import Any

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.base.settings import upload_megabytes
from ensy_core.base.shelf import Item
from ensy_core.files import read_text, read_vectors
from ensy_core.tasks.training.word2vec_text import TextRequest
from ensy_core.training.settings import Settings
from ensy_core.training.texts import MOST_CHARACTERS
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change, change_now
from ensy_core.ui.own import things
from ensy_core.ui.own.reading import read_upload, taken_files
from ensy_core.ui.text import literal
from ensy_core.ui.training.views import IMPORT, NEW_TEXT, SETTINGS, SOURCES, Word2VecView
from ensy_core.ui.waiting import sidecar

AGAIN = "train again"  # in the session: the run that is being trained once more, though it is known


def run_controls(view: Word2VecView) -> Any:
    """Returns the place for the Train button: above the settings, whose panel would otherwise cover it."""
    titles = SOURCES | things.shelved("text")
    if view.corpus not in titles:
        titles[view.corpus] = things.title_at(view.corpus, "text")
    controls.choice("corpus", titles=titles)
    with st.container():
        if view.corpus == NEW_TEXT:
            _text_boxes()
        if view.corpus == IMPORT:
            _checkpoint_files(view)
    action = st.container()
    with st.container():
        if view.corpus != IMPORT:
            _settings()
    controls.choice("words")
    controls.choice("map", st.radio, horizontal=True)
    return action


def train_button(view: Word2VecView, training: bool) -> None:
    if training:
        controls.button("Cancel", lambda: change_now(draft=st.session_state.pop(AGAIN, None) is None))
    elif st.session_state.pop(AGAIN, None):
        st.rerun()
    elif view.corpus != IMPORT:
        controls.button("Train", lambda: _train(view), type="primary")


def _train(view: Word2VecView) -> None:
    try:
        corpus = _keep_text() if view.corpus == NEW_TEXT else view.corpus
    except EnsyError as error:
        st.error(literal(str(error)))
        return
    if view.missing():
        _keep_run(view.changed(corpus=corpus, draft=False))
    else:
        st.session_state[AGAIN] = view.run()
    change_now(corpus=corpus, draft=False, epoch=None)


def _keep_run(view: Word2VecView) -> None:
    query = {name: texts for name, texts in view.query().items() if name in ("corpus", *SETTINGS)}
    settings = [f"{SETTINGS[name].title.lower()} {query[name][0]}" for name in SETTINGS if name in query]
    if settings:  # without any, the corpus says it all
        corpus = SOURCES.get(view.corpus) or things.item_at(view.corpus, "text").title
        things.keep(Item("run", f"Word2Vec on {corpus}: {', '.join(settings)}", query=query))


def _text_boxes() -> None:
    st.text_area("Paste text", key="pasted", height=90, persist_state="session")
    most = min(50, upload_megabytes())
    st.file_uploader(
        "Or upload text files", key="text files", accept_multiple_files=True, max_upload_size=most
    )


def _keep_text() -> str:
    pasted, files = st.session_state["pasted"], st.session_state["text files"]
    if not (pasted.strip() or files):
        raise EnsyError("Paste or upload a text first.")
    whole = "\n".join([pasted, *(read_upload(file, read_text) for file in files)])
    if len(whole) > MOST_CHARACTERS:
        raise EnsyError(f"The page takes {MOST_CHARACTERS:,} characters. Train on more with `ensy word2vec`.")
    name, file_names = sidecar().run(TextRequest(text=whole)).corpus, [file.name for file in files]
    title = shorten(", ".join(file_names) or pasted[:200], 40, placeholder="…")
    return things.keep(
        Item("text", title, [name], file_names if len(files) == 1 and not pasted.strip() else [])
    )


def _checkpoint_files(view: Word2VecView) -> None:
    about = "Checkpoint JSON files, one an epoch, or any other vector files. Choose them all at once."
    options: dict[str, Any] = {
        "accept_multiple_files": True,
        "help": about,
        "max_upload_size": upload_megabytes(),
    }
    with taken_files("checkpoints", "Checkpoints", **options) as files:
        if files:
            named = {sidecar().keep(read_upload(file, read_vectors)): file.name for file in files}
            title = shorten(", ".join(named.values()), 60, placeholder="…")
            change(checkpoints=things.keep(Item("checkpoints", title, [*named], [*named.values()])))
    if view.checkpoints:
        st.caption(literal(things.title_at(view.checkpoints, "checkpoints")))


def _settings() -> None:
    with st.popover("Settings", width="stretch"):
        columns = st.columns(2)
        for place, name in enumerate(SETTINGS):
            fine = (
                {"format": "%g", "placeholder": "By corpus size"}
                if name in ("learning_rate", "subsample")
                else {}
            )
            with columns[place % 2]:
                controls.number(name, help=Settings.model_fields[name].description, **fine)
