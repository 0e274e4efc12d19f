"""A visitor's word list: in the address if it was typed and is short, and else on the shelf."""

from urllib.parse import quote_plus

from ensy_core.files import Upload, WordList, read_words
from ensy_core.geometry.quality import TABLE_K
from ensy_core.spaces.projection import MOST_K
from ensy_core.ui.address import controls
from ensy_core.ui.address.view import Number, Switch, Text, View
from ensy_core.ui.own import things

PASTED = "The pasted text"
_MOST_IN_ADDRESS = 6_000  # bytes; many proxies refuse an address of over 8 KB


class ListedView(View):
    """What Manifold and Metrics Grid share."""

    list_ = Text("Word list")
    only = Switch("Only my words", True)
    k = Number("K", TABLE_K, 1, MOST_K, in_scene=True)

    def own_words(self) -> WordList | None:
        """The visitor's word list, while its switch is on."""
        if not (self.list_ and self.only):
            return None
        if self.list_.startswith(things.OWN):
            return things.read_file(self.list_, "words", read_words)
        return read_words(Upload(PASTED, self.list_.encode()))

    def typed_words(self) -> str:
        """The text for the box that the list was pasted into."""
        if not self.list_.startswith(things.OWN):
            return self.list_
        item = things.lookup(self.list_, "words")
        return things.data_of(item).decode() if item and item.files == [PASTED] else ""


def list_entry(name: str, data: bytes) -> str:
    """What an address says for this list. A file's words never go into it."""
    if (
        name == PASTED
        and len(quote_plus(data)) <= _MOST_IN_ADDRESS
        and not data.startswith(things.OWN.encode())
    ):
        return data.decode()
    return things.keep_file("words", name, data)


def words_switch(view: ListedView) -> WordList | None:
    words = view.own_words()
    if view.list_:
        controls.switch("only", label=f"Only my {len(words):,} words" if words else "Only my words")
    return words
