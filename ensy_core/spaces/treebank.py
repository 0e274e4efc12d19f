"""The ten steps from the Penn Treebank sample to a lexicon."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from zipfile import is_zipfile

from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.settings import cache_dir
from ensy_core.models.hub import locate
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.models.vocabulary import load_vocabulary
from ensy_core.spaces.lexicon import CATEGORIES, Lexicon

_TREEBANK_NAMES = ("treebank", "treebank.zip")
_SKIPPED_TAGS = {"NNP", "NNPS", "-NONE-"}
_FUNCTION_TAGS = {"DT", "PDT", "IN", "CC", "TO", "MD", "PRP", "PRP$", "WDT", "WP", "WP$", "WRB", "EX", "RP"}
_AUXILIARIES = re.compile("am|are|be|been|being|did|do|does|had|has|have|is|was|were")
_FRAGMENTS = re.compile("ca|wo|ai|de|la|le|del")  # stems of can't, won't and ain't; parts of names


def build_lexicon(
    models: Sequence[str] = DEFAULT_MODELS, treebank: str | Path | None = None, *, progress: Progress = silent
) -> Lexicon:
    """Run the pipeline. `treebank` is NLTK's treebank.zip or its folder; by default NLTK fetches it."""
    progress("Reading the treebank", 0)
    tallies = _tally(_tagged_words(treebank))  # steps 1 to 3, and 9: one entry a form
    candidates = {word: found for word, tally in tallies.items() if (found := _majority(tally))}  # step 4
    repos = [locate(model) for model in models]
    for number, repo in enumerate(repos):  # steps 5 to 8
        progress(f"Tokenising with {repo.title}", number / len(repos))
        ids = load_vocabulary(repo, progress).word_ids(list(candidates))
        candidates = {
            word: candidates[word] for word, id in zip(candidates, ids, strict=True) if id is not None
        }
    ranked = sorted(candidates, key=lambda word: (-tallies[word].total(), word))
    groups = {category: [word for word in ranked if candidates[word] == category] for category in CATEGORIES}
    if not (size := min(map(len, groups.values()))):  # step 10
        raise EnsyError("These models do not share a whole-word token in every category. Leave one out.")
    words = {word: category for category, group in groups.items() for word in sorted(group[:size])}
    return Lexicon([repo.name for repo in repos], words)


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


def _tagged_words(treebank: str | Path | None) -> Iterable[tuple[str, str]]:
    import nltk
    from nltk.corpus.reader import BracketParseCorpusReader

    path = (Path(treebank) if treebank else _installed_treebank()).resolve()
    nltk.data.path.append(str(path if path.is_dir() else path.parent))  # NLTK reads only below these folders
    if is_zipfile(path):
        root = nltk.data.ZipFilePathPointer(str(path))
    elif path.is_dir():
        root = nltk.data.FileSystemPathPointer(str(path))
    else:
        raise EnsyError(f"{path} is neither NLTK's treebank.zip nor a folder.")
    reader = BracketParseCorpusReader(root, r".*wsj_.*\.mrg")
    if not reader.fileids():
        raise EnsyError(f"{path} holds no wsj_*.mrg files. Give NLTK's treebank.zip or its unpacked folder.")
    return reader.tagged_words()


def _installed_treebank() -> Path:
    import nltk

    ours = cache_dir() / "nltk"
    nltk.data.path.append(str(ours))
    places = [Path(base, "corpora", name) for base in nltk.data.path for name in _TREEBANK_NAMES]
    if not any(map(Path.exists, places)) and not nltk.download("treebank", str(ours), quiet=True):
        raise EnsyError(
            "The treebank sample could not be downloaded. Check the connection, or put NLTK's treebank.zip "
            "in $NLTK_DATA/corpora, or name it: ensy dataset --treebank FILE."
        )
    return next(filter(Path.exists, places))
