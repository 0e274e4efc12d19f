import os
import time
from dataclasses import replace

import pytest

from ensy_core.base import shelf
from ensy_core.base.errors import EnsyError
from ensy_core.base.shelf import Item

MINE = Item("vectors", "mine.csv", ["space:1"], ["mine.csv"], ["kind"])


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("ENSY_STORE_DIR", str(tmp_path))


def test_an_item_is_its_owners_until_it_is_shared():
    item, same_file = shelf.add("ann", MINE), shelf.add("bo", MINE)
    assert item.id != same_file.id
    assert (shelf.find("ann", item.id), shelf.find("bo", item.id), shelf.find("bo", "*")) == (
        item,
        None,
        None,
    )
    shelf.save(replace(item, shared=True))
    assert shelf.find("bo", item.id).shared
    assert shelf.items("bo") == [same_file]
    assert (shelf.remove(item), shelf.remove(same_file)) == ([], ["space:1"])


def test_the_same_thing_is_listed_once_and_a_namesake_is_numbered(monkeypatch):
    for item in (MINE, MINE, replace(MINE, names=["space:2"])):
        shelf.add("ann", item)
    assert [item.title for item in shelf.items("ann")] == ["mine.csv", "mine.csv (2)"]
    monkeypatch.setattr(shelf, "MOST_ITEMS", 2)
    with pytest.raises(EnsyError, match="Delete some"):
        shelf.add("ann", replace(MINE, title="third"))


def test_an_item_lasts_a_week_after_its_last_use(tmp_path):
    item = shelf.add("ann", MINE)
    (file,) = tmp_path.rglob("*.json")
    for days, expected in [(6, item), (8, None)]:
        os.utime(file, (then := time.time() - days * 86_400, then))
        assert shelf.find("ann", item.id) == expected
        assert (file.stat().st_mtime > then + 1) == bool(expected)
    shelf.add("bo", MINE)
    assert not file.parent.exists()


def test_format_1_is_read(tmp_path):
    (folder := tmp_path / "ensy-shelves-1" / shelf.owner_of("ann")).mkdir(parents=True)
    (folder / f"{'a' * 32}.json").write_text(
        '{"kind": "run", "title": "A run", "names": [], "files": [], "columns": [], "layouts": [], '
        f'"query": {{"epochs": ["3"]}}, "shared": false, "id": "{"a" * 32}", "owner": "{folder.name}"}}'
    )
    assert shelf.find("ann", "a" * 32).query == {"epochs": ["3"]}
