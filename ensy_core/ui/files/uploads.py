"""The dialog in which a visitor brings vectors, words or a layout, and sees what was read."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.settings import upload_megabytes
from ensy_core.files import Upload, WordList, add_layout, read_vectors, read_words
from ensy_core.files.bundle import Several
from ensy_core.files.limits import VISITORS
from ensy_core.files.words import MOST_BYTES
from ensy_core.spaces.space import Space
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.ui.files.reading import read_upload, read_uploads
from ensy_core.ui.holding import Held
from ensy_core.ui.pickers import LAYOUT, adopt, source_title
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import sidecar

T = TypeVar("T")

_OPEN, _READ, _FILES = "upload open", "upload read", "upload files"
_WORDS, _ONLY = "own words", "only own words"
_PREVIEW = 3  # rows
_FORMATS = (
    "GloVe, word2vec, fastText .vec, Projector, CSV, Parquet, NumPy or checkpoint JSON, also as gzip or zip. "
    "Files that belong together, such as vectors and their labels, go in together. Only you can see them."
)


def bring_your_own(
    select: Callable[[str], None], *, words: bool = False, under: ConvertRequest | None = None
) -> None:
    """A button and its dialog. `select` is given the new space's title, to put into the page's picker.

    `words` offers word lists too, for a page that uses `own_words`; `under` offers a layout of these vectors.
    """
    if st.button("Bring your own…", width="stretch"):
        st.session_state[_OPEN] = True
    if st.session_state.get(_OPEN):
        panels: dict[str, Callable[[], None]] = {"Vectors": partial(_vectors, select)}
        panels |= {"Words": _words} if words else {}
        panels |= {"Layout": partial(_layout, select, under)} if under else {}
        _dialog(panels)


def own_words() -> WordList | None:
    """The visitor's word list, while its switch is on."""
    if (words := st.session_state.get(_WORDS)) is None:
        return None
    return words if st.toggle(f"Only my {len(words):,} words", key=_ONLY, persist_state="session") else None


def _close() -> None:
    """Streamlit would hold the uploaded bytes until the visit ends."""
    st.session_state.pop(_OPEN, None)
    st.session_state.pop(_READ, None)
    context: Any = get_script_run_ctx()
    for file_id in st.session_state.pop(_FILES, ()):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


@st.dialog("Bring your own", width="medium", on_dismiss=_close)
def _dialog(panels: dict[str, Callable[[], None]]) -> None:
    for tab, panel in zip(st.tabs(list(panels)), panels.values(), strict=True):
        with tab:
            try:
                panel()
            except EnsyError as error:
                st.error(literal(str(error)))


def _vectors(select: Callable[[str], None]) -> None:
    files = _uploader("Files of vectors and labels", accept_multiple_files=True)
    if not files:
        st.caption(_FORMATS)
        return

    def read(member: str | None = None) -> Space:
        return read_uploads(files, partial(read_vectors, member=member))

    key = tuple(file.file_id for file in files)
    try:
        space, whole = _once(slot := "vectors", key, read), files[0].name if len(files) == 1 else None
    except Several as several:
        names = {literal(path): path for path in several.paths}
        if (name := st.radio("Which of these?", names, index=None)) is None:
            return
        space, whole = _once(slot := "member", (key, name), partial(read, member=names[name])), None
    _report(space.summary(), space.notes, {"label": space.labels, **space.columns})
    _finish("Show these vectors", slot, lambda read: _show(select, read, whole))


def _words() -> None:
    pasted = st.text_area("Paste words", placeholder="cat, animal\ndog, animal\nviolin, music")
    file = _uploader("Or a list as text, CSV or xlsx", MOST_BYTES)
    if not file and not pasted.strip():
        st.caption(
            "One word a line, with its category after a comma if you like. "
            "They are looked up in whichever model you choose."
        )
        return
    if file:
        name, words = file.name, _once("words", file.file_id, partial(read_upload, file, read_words))
    else:
        name = "The pasted text"
        words = _once("words", pasted, partial(read_words, Upload(name, pasted.encode())))
    columns = f", with {listed(list(words.columns))}" if words.columns else ""
    _report(f"{name}: {len(words):,} words{columns}.", words.notes, {"word": words.words, **words.columns})
    _finish("Show these words", "words", lambda read: st.session_state.update({_WORDS: read, _ONLY: True}))


def _layout(select: Callable[[str], None], under: ConvertRequest) -> None:
    file = _uploader("Positions in 2D or 3D")
    if not file:
        st.caption(
            literal(
                f"A layout of {source_title(under.model)} that was made elsewhere, to be scored as it is: "
            )
            + "a table of x, y and z, a NumPy array, or Projector bookmarks. "
            "Rows are matched by label, or else in order."
        )
        return

    def read() -> tuple[Space, int]:
        space = sidecar().run(under)
        return read_upload(file, partial(add_layout, space)), len(space.notes)

    space, known = _once("layout", (file.file_id, under.model_dump_json()), read)
    _report(space.summary(), space.notes[known:], {})
    _finish("Score this layout", "layout", lambda read: _show(select, read[0], None, engine=f"{LAYOUT}0"))


def _show(select: Callable[[str], None], space: Space, file: str | None, **settings: str) -> None:
    select(adopt(space, file))
    st.session_state.update({_ONLY: False, **settings})


def _uploader(label: str, most: int = VISITORS.size, **options: Any) -> Any:
    megabytes = min(most // 10**6, st.get_option("server.maxUploadSize"))
    chosen = st.file_uploader(label, max_upload_size=min(megabytes, upload_megabytes()), **options)
    files = chosen if isinstance(chosen, list) else filter(None, [chosen])
    st.session_state.setdefault(_FILES, set()).update(file.file_id for file in files)
    return chosen


def _once(slot: str, key: Hashable, read: Callable[[], T]) -> T:
    """Kept in this visitor's session, and only while the dialog is open."""
    held = st.session_state.setdefault(_READ, {})
    if held.get(slot, (None,))[0] != key:
        held.pop(slot, None)
        with st.spinner("Reading…"):
            held[slot] = (key, Held(read()))
    return held[slot][1].get()


def _report(summary: str, notes: list[str], columns: dict[str, list[str]]) -> None:
    st.markdown(f"**{literal(summary)}**")
    if notes:
        st.caption("  \n".join(map(literal, notes)))
    if columns:
        st.table(
            {literal(name): [*map(literal, cells[:_PREVIEW])] for name, cells in list(columns.items())[:6]},
            border="horizontal",
        )


def _finish(label: str, slot: str, act: Callable[[Any], None]) -> None:
    """`act` gets what was read. It is a callback, as only one may set a widget that the page has drawn."""

    def click() -> None:
        try:
            act(st.session_state[_READ][slot][1].get())
        except EnsyError as error:
            st.session_state[_READ]["failure"] = error

    if st.button(label, type="primary", on_click=click):
        if failure := st.session_state[_READ].pop("failure", None):
            raise failure
        _close()
        st.rerun()
