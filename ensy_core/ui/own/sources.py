"""The choice of a model, or of vectors that the visitor brought or trained."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ensy_core.files.kept import KEPT
from ensy_core.models import menu
from ensy_core.semantics.words import is_glove
from ensy_core.ui.address import controls
from ensy_core.ui.address.current import tab
from ensy_core.ui.address.view import Carried
from ensy_core.ui.own import things
from ensy_core.ui.own.openings import LAYOUT, OWN

_UPLOADS = (OWN, KEPT, "Yours: ")  # only the first can be opened, but none is a model


def usual_model(default: str, models: Sequence[str] = tuple(menu.MENU)) -> str:
    """The default, unless the host's menu leaves it out."""
    return default if default in (offered := menu.offered(models)) else offered[0]


def is_upload(entry: str) -> bool:
    return entry.startswith(_UPLOADS)


def with_its_model(entry: str) -> Carried:
    """A word opens on the word pages in the space that it came from. Features needs a model to run,
    and steering a causal one.
    """
    runs = not (is_upload(entry) or is_glove(entry))
    steers = entry in menu.MENU and menu.MENU[entry].kind == "decoder"
    return {
        "semantic_axes": {"model": entry},
        "features": {"model": entry} if runs else {},
        "thought_sphere": {"model": entry} if steers else {},
    }


def source_of(entry: str) -> str:
    """The name for requests, from the one in an address."""
    return things.item_at(entry, "vectors").names[0] if is_upload(entry) else entry


def entry_of(source: str) -> str:
    """The name for an address, from the one in requests."""
    return things.entry_of(things.opened()[source]) if _is_opened(source) else source


def source_title(source: str) -> str:
    if _is_opened(source):
        return things.title_of(things.opened()[source])
    return "Yours" if source.startswith(KEPT) else menu.title_of(source)


def own_layouts(entry: str) -> dict[str, str]:
    """The names of the layouts that came with the visitor's vectors, by their key among the engines."""
    item = things.lookup(entry, "vectors")
    return {f"{LAYOUT}{number}": name for number, name in enumerate(item.layouts if item else ())}


def model_titles(models: Sequence[str], chosen: Sequence[str], own: bool) -> dict[str, str]:
    """The menu, with `own` the visitor's vectors, and whatever else is chosen."""
    titles = {model: menu.title_of(model) for model in menu.offered(models)}
    return titles | (things.shelved("vectors") if own else {}) | {entry: _title(entry) for entry in chosen}


def typed_models() -> dict[str, Any]:
    """The options of a picker that takes any hub id, unless the host forbids it."""
    return {} if menu.host_menu() else {"accept_new_options": True, "help": "Or type any Hugging Face id."}


def model_picker(models: Sequence[str] = tuple(menu.MENU), *, own: bool = False, name: str = "model") -> None:
    titles = model_titles(models, [tab().view[name]], own)
    controls.choice(name, titles=titles, **typed_models())


def _title(entry: str) -> str:
    return things.title_at(entry, "vectors") if is_upload(entry) else menu.title_of(entry)


def _is_opened(source: str) -> bool:
    return source.startswith(KEPT) and st.runtime.exists() and source in things.opened()
