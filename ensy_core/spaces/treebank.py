"""The ten steps from the Penn Treebank sample to a lexicon."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from ensy_core.base.errors import EnsyError
from ensy_core.base.job import running
from ensy_core.base.progress import Progress, silent
from ensy_core.base.settings import cache_dir
from ensy_core.base.writing import write_file
from ensy_core.models.handle import AnyModel
from ensy_core.models.loading import handle_of
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.spaces.lexicon import CATEGORIES, Lexicon

_ADDRESS = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/treebank.zip"
_LEAF = re.compile(r"\(([^\s()]+) ([^\s()]+)\)")  # (TAG word)
_SKIPPED_TAGS = {"NNP", "NNPS", "-NONE-"}
_FUNCTION_TAGS = {"DT", "PDT", "IN", "CC", "TO", "MD", "PRP", "PRP$", "WDT", "WP", "WP$", "WRB", "EX", "RP"}
_AUXILIARIES = re.compile("am|are|be|been|being|did|do|does|had|has|have|is|was|were")
_FRAGMENTS = re.compile("ca|wo|ai|de|la|le|del")  # stems of can't, won't and ain't; parts of names


def build_lexicon(
    models: Sequence[AnyModel] = DEFAULT_MODELS,
    treebank: str | Path | None = None,
    *,
    progress: Progress = silent,
) -> Lexicon:
    """Run the pipeline. `treebank` is NLTK's treebank.zip or its folder; by default it is fetched."""
    progress("Reading the treebank", 0)
    path = Path(treebank) if treebank else _installed_treebank()
    tallies = _tally(_tagged_words(path))  # steps 1 to 3, and 9: one entry a form
    candidates = {word: found for word, tally in tallies.items() if (found := _majority(tally))}  # step 4
    handles = [handle_of(model) for model in models]
    for number, model in enumerate(handles):  # steps 5 to 8
        progress(f"Tokenising with {model.title}", number / len(handles))
        ids = model.vocabulary(progress).word_ids(list(candidates))
        candidates = {
            word: candidates[word] for word, id in zip(candidates, ids, strict=True) if id is not None
        }
    ranked = sorted(candidates, key=lambda word: (-tallies[word].total(), word))
    groups = {category: [word for word in ranked if candidates[word] == category] for category in CATEGORIES}
    if not (size := min(map(len, groups.values()))):  # step 10
        raise EnsyError("These models do not share a whole-word token in every category. Leave one out.")
    words = {word: category for category, group in groups.items() for word in sorted(group[:size])}
    return Lexicon([model.name for model in handles], words)


def _tally(tagged: Iterable[tuple[str, str]]) -> dict[str, Counter[str]]:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for form, tag in tagged:
        word = form.lower()
        if re.fullmatch("[a-z]+", word) and tag not in _SKIPPED_TAGS and not _FRAGMENTS.fullmatch(word):
            tallies[word][_category(word, tag)] += 1
    return tallies


def _category(word: str, tag: str) -> str:
    if tag in _FUNCTION_TAGS or _AUXILIARIES.fullmatch(word):
        return "function_word"
    if tag in ("NN", "NNS"):
        return "content_noun"
    return "content_verb" if tag.startswith("VB") else "other"


def _majority(tally: Counter[str]) -> str | None:
    (category, count), *rest = tally.most_common(2)
    tied = rest and rest[0][1] == count
    return category if category in CATEGORIES and not tied else None


def _tagged_words(path: Path) -> Iterable[tuple[str, str]]:
    if path.is_dir():
        trees = [file.read_bytes() for file in path.rglob("wsj_*.mrg")]
    elif is_zipfile(path):
        with ZipFile(path) as archive:
            trees = [archive.read(name) for name in archive.namelist() if Path(name).match("wsj_*.mrg")]
    else:
        raise EnsyError(f"{path} is neither NLTK's treebank.zip nor a folder.")
    if not trees:
        raise EnsyError(f"{path} holds no wsj_*.mrg files. Give NLTK's treebank.zip or its unpacked folder.")
    return ((word, tag) for tree in trees for tag, word in _LEAF.findall(tree.decode("latin-1")))


def _installed_treebank() -> Path:
    """From where NLTK keeps it, or else downloaded."""
    import httpx

    bases = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), str(Path.home() / "nltk_data")]
    ours = cache_dir() / "treebank.zip"
    places = [Path(base, "corpora", name) for base in bases for name in ("treebank", "treebank.zip")]
    if found := next(filter(Path.exists, [*places, ours]), None):
        return found
    try:
        with running.get().waiting():
            reply = httpx.get(_ADDRESS, follow_redirects=True, timeout=60).raise_for_status()
        ours.parent.mkdir(parents=True, exist_ok=True)
    except (httpx.HTTPError, OSError) as error:
        raise EnsyError(
            "The treebank sample could not be downloaded. Check the connection, or put NLTK's treebank.zip "
            "in $NLTK_DATA/corpora, or name it: ensy dataset --treebank FILE."
        ) from error
    return write_file(ours, [reply.content])
