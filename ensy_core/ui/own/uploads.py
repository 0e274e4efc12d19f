"""The dialog in which a visitor brings vectors, words or a layout, and sees what was read."""

from collections.abc import Callable, Hashable
from functools import partial
from textwrap import shorten
from typing import Any, TypeVar

import streamlit as st

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.settings import upload_megabytes
from ensy_core.files import Upload, add_layout, read_vectors, read_words
from ensy_core.files.bundle import Several
from ensy_core.files.limits import VISITORS
from ensy_core.files.words import MOST_BYTES
from ensy_core.spaces.space import Space
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.ui.address.current import change, tab
from ensy_core.ui.holding import Held
from ensy_core.ui.own.reading import read_upload, read_uploads, release
from ensy_core.ui.own.sources import LAYOUT, source_title
from ensy_core.ui.own.things import keep_space
from ensy_core.ui.own.words import PASTED, ListedView, list_entry
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import sidecar

T = TypeVar("T")

_OPEN, _READ, _FILES = "upload open", "upload read", "upload files"
_PREVIEW = 3  # rows
_FORMATS = (
    "GloVe, word2vec, fastText .vec, Projector, CSV, Parquet, NumPy or checkpoint JSON, also as gzip or zip. "
    "Files that belong together, such as vectors and their labels, go in together. Only you can see them."
)


def bring_your_own(under: ConvertRequest | None = None) -> None:
    """A button and its dialog. It offers word lists if the view takes one, and a layout of `under`."""
    view = tab().view
    if st.button("Bring your own…", width="stretch"):
        st.session_state[_OPEN] = view.query()
    if st.session_state.get(_OPEN) == view.query():
        panels: dict[str, Callable[[], None]] = {"Vectors": _vectors}
        panels |= {"Words": partial(_words, view)} if isinstance(view, ListedView) else {}
        panels |= {"Layout": partial(_layout, under)} if under else {}
        _dialog(panels)
    elif _OPEN in st.session_state:  # the visitor went Back
        _close()


def _close() -> None:
    st.session_state.pop(_OPEN, None)
    st.session_state.pop(_READ, None)
    release(st.session_state.pop(_FILES, ()))


@st.dialog("Bring your own", width="medium", on_dismiss=_close)
def _dialog(panels: dict[str, Callable[[], None]]) -> None:
    for place, panel in zip(st.tabs(list(panels)), panels.values(), strict=True):
        with place:
            try:
                panel()
            except EnsyError as error:
                st.error(literal(str(error)))


def _vectors() -> None:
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
    _finish("Show these vectors", slot, lambda read: _show(read, whole))


def _words(view: ListedView) -> None:
    pasted = st.text_area(
        "Paste words", view.typed_words(), placeholder="cat, animal\ndog, animal\nviolin, music"
    )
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
        name = PASTED
        words = _once("words", pasted, partial(read_words, Upload(name, pasted.encode())))
    data = file.getvalue if file else pasted.encode
    columns = f", with {listed(list(words.columns))}" if words.columns else ""
    _report(f"{name}: {len(words):,} words{columns}.", words.notes, {"word": words.words, **words.columns})
    _finish("Show these words", "words", lambda _: change(list=list_entry(name, data()), only=True))


def _layout(under: ConvertRequest) -> None:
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
    _finish("Score this layout", "layout", lambda read: _show(read[0], None, engine=f"{LAYOUT}0"))


def _show(space: Space, file: str | None, **settings: str) -> None:
    entry, view = keep_space(space, file), tab().view
    chosen = {"models": [entry]} if "models" in view.fields else {"model": entry}
    change(**chosen, **settings, **({"only": False} if isinstance(view, ListedView) and view.list_ else {}))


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
        st.caption("  \n".join(literal(shorten(note, 400, placeholder=" …")) for note in notes))
    if columns:
        st.table(
            {literal(name): [*map(literal, cells[:_PREVIEW])] for name, cells in list(columns.items())[:6]},
            border="horizontal",
        )


def _finish(label: str, slot: str, act: Callable[[Any], None]) -> None:
    """`act` gets what was read."""
    if st.button(label, type="primary"):
        act(st.session_state[_READ][slot][1].get())
        _close()
        st.rerun()
