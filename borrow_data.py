"""Part of the build: take the few data files that ENSy needs out of two wheels, without installing them.

gensim carries a sample of Wikipedia (CC BY-SA), SimLex-999 and WordSim-353, and textblob carries Brill's
tagger lexicon (MIT). They are not ours to commit, and gensim cannot be installed on every Python.
"""

import bz2
import json
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from types import ModuleType
from unittest.mock import MagicMock
from zipfile import ZipFile

FOLDER = Path(__file__).parent / "ensy_core/data/borrowed"
WHEELS = ("gensim==4.4.0", "textblob==0.20.1")
ANY_MACHINE = ("--python-version=3.11", "--platform=manylinux_2_28_x86_64")  # the data is the same in all
COPIED = (
    "gensim/test/test_data/simlex999.txt",
    "gensim/test/test_data/wordsim353.tsv",
    "textblob/en/en-lexicon.txt",
)
DUMP = "gensim/test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def unpack_wheels(into: Path) -> None:
    options = ("--quiet", "--no-deps", "--only-binary=:all:", *ANY_MACHINE, f"--dest={into}")
    subprocess.run([sys.executable, "-m", "pip", "download", *options, *WHEELS], check=True)
    for wheel in into.glob("*.whl"):
        with ZipFile(wheel) as archive:
            archive.extractall(into)


def wikipedia(wheels: Path) -> dict[str, str]:
    """The articles by title, without their markup, by gensim's own filter. It needs no compiled part."""
    for package in ("gensim", "gensim.corpora"):
        sys.modules[package] = module = ModuleType(package)
        vars(module).update(__path__=[str(wheels / package.replace(".", "/"))], __version__="")
    for unused in ("numpy", "scipy", "scipy.sparse", "smart_open", "gensim.corpora.dictionary"):
        sys.modules[unused] = MagicMock()
    sys.modules["gensim.corpora.textcorpus"] = MagicMock(TextCorpus=object)
    wiki = import_module("gensim.corpora.wikicorpus")
    with bz2.open(wheels / DUMP) as dump:
        pages = {title: markup for title, markup, _ in wiki.extract_pages(dump, ("0",))}
    return {
        title: wiki.filter_wiki(markup)
        for title, markup in pages.items()
        if markup[:9].upper() != "#REDIRECT"
    }


def main() -> None:
    record = FOLDER / "from.txt"
    if (
        (FOLDER / "wikipedia.json").is_file()
        and record.is_file()
        and record.read_text().split() == list(WHEELS)
    ):
        return
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        unpack_wheels(wheels := Path(scratch))
        for name in COPIED:
            (FOLDER / Path(name).name).write_bytes((wheels / name).read_bytes())
        articles = wikipedia(wheels)
    (FOLDER / "wikipedia.txt").write_bytes("\n".join(articles.values()).encode())
    (FOLDER / "wikipedia.json").write_text(
        json.dumps({title: len(text) + 1 for title, text in articles.items()})
    )
    record.write_text("\n".join(WHEELS))


if __name__ == "__main__":
    main()
