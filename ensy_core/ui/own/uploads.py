"""The dialog in which a visitor brings vectors, texts, words or a layout, and sees what was read."""

from collections.abc import Callable, Hashable
from functools import partial
from textwrap import shorten
from typing import Any

import streamlit as st

from ensy_core.base.errors import EnsyError, listed
from ensy_core.base.settings import upload_megabytes
from ensy_core.files import Upload, add_layout, read_vectors, read_words
from ensy_core.files.bundle import Several
from ensy_core.files.limits import VISITORS
from ensy_core.files.roles import SeveralColumns
from ensy_core.files.texts import EXAMPLE, read_texts
from ensy_core.files.words import MOST_BYTES
from ensy_core.geometry.engines import usual_engine
from ensy_core.models.menu import ENCODERS, offered, title_of
from ensy_core.spaces.embedding import Texts
from ensy_core.spaces.row_table import RowTable
from ensy_core.spaces.space import Space
from ensy_core.tasks.projections.convert import ConvertRequest
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import change, tab
from ensy_core.ui.holding import Held
from ensy_core.ui.own.openings import LAYOUT
from ensy_core.ui.own.reading import read_upload, read_uploads, release
from ensy_core.ui.own.sources import source_title
from ensy_core.ui.own.things import keep_space, keep_texts
from ensy_core.ui.own.words import PASTED, ListedView, list_entry
from ensy_core.ui.text import clipped, literal
from ensy_core.ui.waiting import hold_news, sidecar

_OPEN, _READ, _FILES = "upload open", "upload read", "upload files"
_PREVIEW = 3  # rows
_FORMATS = (
    "GloVe, word2vec, fastText .vec, Projector, CSV, JSON, Parquet, Arrow, NumPy or safetensors, or a zip. "
    "Files that belong together, such as vectors and their labels, go in together. Only you can see them."
)


def bring_your_own(under: ConvertRequest | None = None) -> None:
    """A button and its dialog. It offers word lists if the view takes one, and a layout of `under`."""
    view = tab().view
    controls.button("Bring your own…", lambda: st.session_state.update({_OPEN: view.query()}))
    if st.session_state.get(_OPEN) == view.query():
        panels: dict[str, Callable[[], None]] = {"Vectors": _vectors}
        panels |= {"Texts": _texts, "Words": partial(_words, view)} if isinstance(view, ListedView) else {}
        panels |= {"Layout": partial(_layout, under)} if under else {}
        hold_news()
        _dialog(panels)
    elif _OPEN in st.session_state:  # the visitor went Back
        _close()


def _close() -> None:
    hold_news(False)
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

    key: Hashable = tuple(file.file_id for file in files)
    chosen: dict[str, Any] = {}

    def read() -> Space:
        return _once(
            "vectors" + "*" * len(chosen),
            (key, *chosen.items()),
            lambda: read_uploads(files, partial(read_vectors, **chosen)),
        )

    for fault, role, question in (
        (Several, "member", "Which of these?"),
        (SeveralColumns, "vectors", "Which column holds the vectors?"),
    ):
        try:
            read()
        except (Several, SeveralColumns) as several:
            if isinstance(several, fault):
                names = {literal(name): name for name in several.names}
                if (name := st.radio(question, names, index=None)) is None:
                    return
                chosen[role] = names[name]
    if (space := read()).row_table.heading:
        chosen |= _columns(key, "label", space.row_table.heading, space.row_table.names)
        space = read()
    settings = {}
    if space.layouts and "engine" in tab().view.fields:
        layouts = {usual_engine(True): "A new one"} | {
            f"{LAYOUT}{n}": name for n, name in enumerate(space.layouts)
        }
        settings["engine"] = st.selectbox("Layout", layouts, format_func=layouts.__getitem__)
    place = _report(space.summary(), space.notes, _first_rows(space.row_table, "label"))
    whole = files[0].name if len(files) == 1 and not chosen else None
    _finish(
        place,
        "Show these vectors",
        "vectors" + "*" * len(chosen),
        lambda found: _show(found, whole, **settings),
    )


def _texts() -> None:
    pasted = st.text_area("Paste texts, one a line", placeholder="My parcel never came.\nI cannot log in.")
    files = _uploader("Or a table, a file of lines, or many text files", accept_multiple_files=True)
    if not files and not pasted.strip():
        st.caption(
            "CSV, xlsx, Parquet, JSON or plain text. They are embedded here, and only you can see them."
        )
        if st.button("Try it on sentences from Wikipedia"):
            _leave(partial(change, texts=EXAMPLE))
        return

    def read(**chosen: Any) -> Texts:
        if files:
            return read_uploads(files, partial(read_texts, **chosen))
        return read_texts(Upload("Pasted texts", pasted.encode()), **chosen)

    key = tuple(file.file_id for file in files) or pasted
    texts = _once(slot := "texts", key, read)
    if texts.row_table.heading and (
        chosen := _columns(key, "text", texts.row_table.heading, texts.row_table.names)
    ):
        texts = _once(slot := "chosen texts", (key, *chosen.items()), partial(read, **chosen))
    place = _report(f"{texts.name}: {len(texts):,} texts.", texts.notes, _first_rows(texts.row_table, "text"))
    whole = files[0].name if len(files) == 1 and slot == "texts" else None
    encoder = {}
    if "model" in (view := tab().view).fields:
        options = offered(
            dict.fromkeys([*[view["model"]] * bool(view["texts"]), texts.usual_encoder(), *ENCODERS])
        )
        usual = options.index(texts.usual_encoder()) if texts.usual_encoder() in options else 0
        encoder["model"] = st.selectbox("Encoder", options, usual, title_of, key=f"encoder {hash(key)}")
    _finish(place, "Map these texts", slot, lambda found: change(texts=keep_texts(found, whole), **encoder))


def _columns(key: Hashable, role: str, usual: str, others: list[str]) -> dict[str, str]:
    """Menus for the column that names the rows and the one that colours them. Returns what was changed."""
    names = list(dict.fromkeys([usual, *others]))
    if len(names) < 2:
        return {}
    with st.container(horizontal=True):
        named = st.selectbox(f"{role.capitalize()} column", names, key=f"{role} {hash(key)}")
        rest = [name for name in [*others, usual] if name != named] or others
        classes = st.selectbox("Colour by", list(dict.fromkeys(rest)), key=f"classes {hash((key, named))}")
    return {} if (named, [classes]) == (usual, others[:1]) else {role: named, "classes": classes}


def _first_rows(table: RowTable, title: str) -> dict[str, list[str]]:
    first = table.take(range(min(_PREVIEW, len(table))))
    return {title: first.labels} | {
        name + " " * (name == title): cells for name, cells in first.columns.items()
    }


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
    place = _report(
        f"{name}: {len(words):,} words{columns}.", words.notes, {"word": words.words, **words.columns}
    )
    _finish(place, "Show these words", "words", lambda _: change(list=list_entry(name, data()), only=True))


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
    place = _report(space.summary(), space.notes[known:], {})
    _finish(place, "Score this layout", "layout", lambda read: _show(read[0], None, engine=f"{LAYOUT}0"))


def _show(space: Space, file: str | None, **settings: str) -> None:
    entry, view = keep_space(space, file), tab().view
    chosen: dict[str, Any] = {"models": [entry]} if "models" in view.fields else {"model": entry}
    if "draw" in view.fields:
        chosen |= {"engine": usual_engine(True)} | ({"draw": "flat"} if space.row_table.holds_prose else {})
    if isinstance(view, ListedView):
        chosen["texts"] = None
    change(**chosen | settings, **({"only": False} if isinstance(view, ListedView) and view.list_ else {}))


def _uploader(label: str, most: int = VISITORS.size, **options: Any) -> Any:
    megabytes = min(most // 10**6, st.get_option("server.maxUploadSize"))
    chosen = st.file_uploader(label, max_upload_size=min(megabytes, upload_megabytes()), **options)
    files = chosen if isinstance(chosen, list) else filter(None, [chosen])
    st.session_state.setdefault(_FILES, set()).update(file.file_id for file in files)
    return chosen


def _once[T](slot: str, key: Hashable, read: Callable[[], T]) -> T:
    """Kept in this visitor's session, and only while the dialog is open."""
    held = st.session_state.setdefault(_READ, {})
    if held.get(slot, (None,))[0] != key:
        held.pop(slot, None)
        with st.spinner("Reading…"):
            held[slot] = (key, Held(read()))
    return held[slot][1].get()


def _report(summary: str, notes: list[str], columns: dict[str, list[str]]) -> Any:
    """Returns the place beside the summary, where a button is in sight however long the rest is."""
    beside = st.container(horizontal=True, vertical_alignment="center")
    beside.markdown(f"**{literal(summary)}**", width="stretch")
    if notes:
        st.caption("  \n".join(literal(shorten(note, 400, placeholder=" …")) for note in notes))
    if columns:
        st.table(
            {
                literal(name): [literal(clipped(cell, 90)) for cell in cells[:_PREVIEW]]
                for name, cells in list(columns.items())[:6]
            },
            border="horizontal",
        )
    return beside


def _finish(place: Any, label: str, slot: str, act: Callable[[Any], None]) -> None:
    """`act` gets what was read."""
    if place.button(label, type="primary"):
        _leave(lambda: act(st.session_state[_READ][slot][1].get()))


def _leave(act: Callable[[], None]) -> None:
    act()
    _close()
    st.rerun()
