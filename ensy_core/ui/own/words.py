"""A visitor's word list or texts. A short, typed list is in the address, and all else on the shelf."""

from typing import Any, Self
from urllib.parse import quote_plus

from ensy_core.files import Upload, WordList, read_words
from ensy_core.files.sources import TextSource
from ensy_core.files.texts import EXAMPLE
from ensy_core.geometry.quality import TABLE_K
from ensy_core.spaces.projection import MOST_K
from ensy_core.ui.address import controls
from ensy_core.ui.address.view import Number, Switch, Text, View
from ensy_core.ui.own import things
from ensy_core.ui.own.openings import OWN

PASTED = "The pasted text"
_MOST_IN_ADDRESS = 6_000  # bytes; many proxies refuse an address of over 8 KB


class ListedView(View):
    """What Manifold and Metrics Grid share."""

    list_ = Text("Word list")
    only = Switch("Only my words", True)
    texts = Text("Texts")  # an upload, or the example
    k = Number("K", TABLE_K, 1, MOST_K, in_scene=True)

    def consequences(self, before: Self, changed: set[str]) -> dict[str, Any]:
        return {"texts": None} if "list" in changed and self.list_ else {}

    def own_words(self) -> WordList | TextSource | None:
        """The visitor's texts, or word list while its switch is on."""
        if self.texts:
            return TextSource(
                EXAMPLE if self.texts == EXAMPLE else things.item_at(self.texts, "texts").names[0]
            )
        if not (self.list_ and self.only):
            return None
        if self.list_.startswith(OWN):
            return things.read_file(self.list_, "words", read_words)
        return read_words(Upload(PASTED, self.list_.encode()))

    def typed_words(self) -> str:
        """The text for the box that the list was pasted into."""
        if not self.list_.startswith(OWN):
            return self.list_
        item = things.lookup(self.list_, "words")
        return things.data_of(item).decode() if item and item.files == [PASTED] else ""


def list_entry(name: str, data: bytes) -> str:
    """What an address says for this list. A file's words never go into it."""
    if name == PASTED and len(quote_plus(data)) <= _MOST_IN_ADDRESS and not data.startswith(OWN.encode()):
        return data.decode()
    return things.keep_file("words", name, data)


def words_switch(view: ListedView) -> WordList | TextSource | None:
    if view.texts or things.shelved("texts"):
        titles = {"": "None: the model's words", EXAMPLE: "Wikipedia sentences"} | things.shelved("texts")
        controls.choice("texts", titles={view.texts: things.title_at(view.texts, "texts")} | titles)
    words = view.own_words()
    if view.list_ and not isinstance(words, TextSource):
        controls.switch("only", label=f"Only my {len(words):,} words" if words else "Only my words")
    return words
