"""The frozen list of words that models are compared on."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, cached_property

from ensy_core.base.errors import EnsyError
from ensy_core.base.result import Result
from ensy_core.base.settings import DATA
from ensy_core.base.spreadsheet import Table

LEXICON_FILE = DATA / "lexicon.json"
CATEGORIES = {"content_noun": "noun", "content_verb": "verb", "function_word": "function word"}


@dataclass(frozen=True)
class Lexicon(Result):
    models: list[str]  # each holds every word as one token
    words: dict[str, str]  # word -> category, by category and then alphabetically

    @cached_property
    def content(self) -> bytes:
        """The bytes of its dataset.json."""
        return json.dumps({"models": self.models, "words": self.words}, indent=1).encode() + b"\n"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def table(self) -> Table:
        return [{"word": word, "category": category} for word, category in self.words.items()]


@cache
def frozen_lexicon() -> Lexicon:
    lexicon = Lexicon(**json.loads(LEXICON_FILE.read_bytes()))
    if lexicon.sha256 != LEXICON_FILE.with_suffix(".sha256").read_text().split()[0]:
        raise EnsyError(f"{LEXICON_FILE.name} does not match its recorded SHA-256. Reinstall ENSy.")
    return lexicon
