"""What vectors and texts become on the shelf, and the view of Manifold that each opens on."""

from ensy_core.base.shelf import Item
from ensy_core.geometry.engines import usual_engine
from ensy_core.spaces.embedding import Texts
from ensy_core.spaces.space import Space

OWN = "own:"  # before an item's id, names it in an address
LAYOUT = "layout:"  # before its number, names one of a space's own layouts among the engines


def vectors_item(space: Space, name: str, file: str | None) -> Item:
    """`name` is the store's. `file` held all of the space."""
    table, files = space.row_table, [file] if file else []
    return Item(
        "vectors", space.origin.name, [name], files, table.names, list(space.layouts), prose=table.holds_prose
    )


def texts_item(texts: Texts, name: str, file: str | None) -> Item:
    return Item("texts", texts.name, [name], [file] if file else [], texts.row_table.names, prose=True)


def opening_of(item: Item, *, own_layout: bool = False) -> dict[str, str]:
    if item.kind == "texts":
        return {"texts": OWN + item.id}
    engine = f"{LAYOUT}0" if own_layout else usual_engine(own_data=True)
    return {"model": OWN + item.id, "engine": engine, "draw": "flat" if item.prose else "flight"}
