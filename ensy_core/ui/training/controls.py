"""The sidebar: a corpus and settings, which become the run on screen when Train is pressed."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ensy_core.base.errors import EnsyError
from ensy_core.base.settings import upload_megabytes
from ensy_core.files import read_text, read_vectors
from ensy_core.tasks.training.word2vec_map import MapRequest
from ensy_core.tasks.training.word2vec_text import TextRequest
from ensy_core.training.settings import Settings
from ensy_core.training.texts import CORPORA, KEPT, MOST_CHARACTERS
from ensy_core.ui.files.reading import read_upload
from ensy_core.ui.pickers import choice, own_files, whole_number
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import sidecar

_SOURCES = CORPORA | {"own": "Your text", "import": "Checkpoint files"}
_STATE = "word2vec choice"
_NUMBERS: dict[str, tuple[str, dict[str, Any]]] = {
    "epochs": ("Epochs", {}),
    "dimensions": ("Dimensions", {"step": 10}),
    "window": ("Window", {}),
    "negatives": ("Negatives", {}),
    "min_count": ("Minimum count", {}),
    "seed": ("Seed", {}),
    "learning_rate": ("Learning rate", {"step": 0.01, "format": "%g"}),
    "subsample": ("Subsampling", {"step": 1e-5, "format": "%g", "placeholder": "By corpus size"}),
}


@dataclass(frozen=True)
class Choice:
    """`run` holds the fields that name the run on screen, or the imported checkpoints, in a request."""

    run: dict[str, Any]
    text: tuple[str, ...] = ()  # the pasted text and the ids of the uploads that it was trained on
    again: bool = False  # training once more a run that is already known
    before: "Choice | None" = None  # what Cancel goes back to
    draft: dict[str, Any] | None = None  # what the controls now say; None for imported checkpoints
    hint: str = ""  # why the picture is not what the controls say


def run_picker(settings: DeltaGenerator) -> Choice:
    """The settings get their own place, below the Train button, which their panel would otherwise cover."""
    source = choice(st.selectbox, "Corpus", _SOURCES, "corpus", persist_state="session")
    current = st.session_state.get(_STATE, Choice({"corpus": "wikipedia", **Settings().model_dump()}))
    if source == "import":
        names = _imported()
        return Choice({"imported": names}) if names else replace(current, hint="Choose checkpoint files.")
    text = _own_text() if source == "own" else ()
    draft = {"corpus": source, **_settings(settings)}
    if _STATE not in st.session_state:  # a link's run starts by itself
        current = current if source == "own" else Choice(draft, before=current)
        st.session_state[_STATE] = current
    if source == "own" and current.run["corpus"].startswith(KEPT) and text in ((), current.text):
        draft["corpus"] = current.run["corpus"]
    if draft["corpus"] == "own" and not text:
        return replace(current, draft=draft, hint="Paste or upload a text, then press Train.")
    return replace(current, draft=draft, hint="" if draft == current.run else "Press Train to run this.")


def train_button(now: Choice, training: bool) -> None:
    if now.again and not training:
        st.session_state[_STATE] = replace(now, again=False)
        st.rerun()
    if training and now.before:
        st.button("Cancel", on_click=st.session_state.__setitem__, args=(_STATE, now.before), width="stretch")
    elif now.draft and st.button("Train", type="primary", width="stretch"):
        try:
            st.session_state[_STATE] = _started(now, now.draft)
        except EnsyError as error:
            st.error(literal(str(error)))
        else:
            st.rerun()


def map_picker(run: dict[str, Any]) -> MapRequest:
    words = choice(st.selectbox, "Words on the map", {"nouns": "Nouns and adjectives", "all": "All"}, "words")
    engine = choice(st.radio, "Projection", {"tsne": "t-SNE", "pca": "PCA"}, "map", horizontal=True)
    return MapRequest.model_validate(run | {"words": words, "engine": engine})


def _started(now: Choice, draft: dict[str, Any]) -> Choice:
    text = now.text if draft["corpus"].startswith(KEPT) else ()
    if st.session_state["corpus"] == "own" and (given := _text_given()):
        files = (read_upload(file, read_text) for file in st.session_state["text files"])
        whole = "\n".join([st.session_state["pasted"], *files])
        if len(whole) > MOST_CHARACTERS:
            raise EnsyError(
                f"The page takes {MOST_CHARACTERS:,} characters. Train on more with `ensy word2vec`."
            )
        draft, text = draft | {"corpus": sidecar().run(TextRequest(text=whole)).corpus}, given
        if len(given) == 2 and not given[0].strip():
            own_files()[draft["corpus"]] = st.session_state["text files"][0].name
    elif draft["corpus"] == "own":
        raise EnsyError("Paste or upload a text first.")
    return Choice(draft, text, again=draft == now.run, before=Choice(now.run, now.text))


def _own_text() -> tuple[str, ...]:
    st.text_area("Paste text", key="pasted", height=90, persist_state="session")
    st.file_uploader(
        "Or upload text files",
        key="text files",
        accept_multiple_files=True,
        max_upload_size=min(50, upload_megabytes()),
    )
    return _text_given()


def _text_given() -> tuple[str, ...]:
    pasted, files = st.session_state["pasted"], st.session_state["text files"]
    return (pasted, *(file.file_id for file in files)) if pasted.strip() or files else ()


def _imported() -> tuple[str, ...]:
    """The uploaded checkpoints' names. The last ones stay when a visit to another page empties the box."""
    about = "Checkpoint JSON files, one an epoch, or any other vector files."
    files = st.file_uploader(
        "Checkpoints", accept_multiple_files=True, help=about, max_upload_size=upload_megabytes()
    )
    known: dict[str, str] = st.session_state.get("checkpoints", {})
    if files:
        st.session_state["checkpoints"] = known = {
            file.file_id: known.get(file.file_id) or sidecar().keep(read_upload(file, read_vectors))
            for file in files
        }
        own_files().update({known[file.file_id]: file.name for file in files})
    return tuple(dict.fromkeys(known.values()))


def _settings(where: DeltaGenerator) -> dict[str, Any]:
    schema, chosen = Settings.model_json_schema()["properties"], {}
    with where.popover("Settings", width="stretch"):
        columns = st.columns(2)
        for place, (name, (label, options)) in enumerate(_NUMBERS.items()):
            field = schema[name]
            limits = field.get("anyOf", [field])[0]
            column: Any = columns[place % 2]
            bounds = (limits["minimum"], limits["maximum"], field["default"])
            about = {"key": name, "help": field["description"], "persist_state": "session", **options}
            if limits["type"] == "integer":
                chosen[name] = whole_number(column, label, *bounds, **about)
            else:
                low, high, default = bounds
                chosen[name] = column.number_input(
                    label, float(low), float(high), default, bind="query-params", **about
                )
    return chosen
