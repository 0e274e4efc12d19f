"""What a visitor brought, as an address names it: `own:` and the id of an item on the browser's shelf."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ensy_core.base import settings, shelf, store
from ensy_core.base.errors import EnsyError
from ensy_core.base.shelf import Item
from ensy_core.files import Upload
from ensy_core.spaces.embedding import Texts
from ensy_core.spaces.space import Space
from ensy_core.ui.address.current import Halt, tab
from ensy_core.ui.holding import Held
from ensy_core.ui.own.openings import OWN, texts_item, vectors_item
from ensy_core.ui.own.reading import one_at_a_time
from ensy_core.ui.waiting import sidecar

_FILE = "file:"  # in the store: what the app reads itself, and the sidecar never sees


def entry_of(item: Item) -> str:
    return OWN + item.id


def title_of(item: Item) -> str:
    return f"{'Yours' if item.owner == shelf.owner_of(tab().browser) else 'Shared'}: {item.title}"


def title_at(entry: str, kind: str) -> str:
    return title_of(item) if (item := lookup(entry, kind)) else "An upload"


def shelved(kind: str) -> dict[str, str]:
    """This browser's things of one kind, for a menu."""
    return {entry_of(item): title_of(item) for item in shelf.items(tab().browser) if item.kind == kind}


def lookup(entry: str, kind: str) -> Item | None:
    if not entry.startswith(OWN):
        return None
    item = shelf.find(tab().browser, entry.removeprefix(OWN))
    if item is None and not tab().introduced:
        raise Halt  # the browser is about to say whose it is
    return item if item and item.kind == kind else None


def item_at(entry: str, kind: str) -> Item:
    if item := lookup(entry, kind):
        opened().update(dict.fromkeys(item.names, item))
        return item
    raise EnsyError(
        "This link needs an upload that is private to another browser, or is no longer kept: uploads stay "
        f"for {settings.store_days():g} days after use. Ask its owner to press Share, or bring it again."
    )


def opened() -> dict[str, Item]:
    """The items that this visit has used, by the names that requests have for their data."""
    return st.session_state.setdefault("opened", {})


def keep(item: Item) -> str:
    """Put it on this browser's shelf, and return what an address calls it."""
    return entry_of(shelf.add(tab().browser, item))


def keep_space(space: Space, file: str | None = None) -> str:
    """`file` held all of the space."""
    with one_at_a_time:
        name = sidecar().keep(space)
    return keep(vectors_item(space, name, file))


def keep_texts(texts: Texts, file: str | None) -> str:
    with one_at_a_time:
        name = sidecar().keep_texts(texts)
    return keep(texts_item(texts, name, file))


def keep_file(kind: str, name: str, data: bytes) -> str:
    return keep(Item(kind, name, [store.keep(_FILE, data)], [name]))


def read_file[T](entry: str, kind: str, read: Callable[[Upload], T]) -> T:
    item = item_at(entry, kind)
    store.renew(item.names[0])
    return _read_once(item.id, item, read).get()


def data_of(item: Item) -> bytes:
    return store.read(item.names[0], f"{item.title} is", "Bring it again")


def delete(item: Item) -> None:
    for name in shelf.remove(item):
        (store.forget if name.startswith(_FILE) else sidecar().forget)(name)


@st.cache_resource(max_entries=64, ttl=600, show_spinner=False)
def _read_once(id: str, _item: Item, _read: Callable[[Upload], Any]) -> Held[Any]:
    with one_at_a_time:
        return Held(_read(Upload(_item.files[0], data_of(_item))))
