"""A model's tokens: which words it holds whole, and how each token is shown."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from ensy_core.base import memo
from ensy_core.base.errors import EnsyError
from ensy_core.base.progress import Progress, silent
from ensy_core.base.segmenter import UNSPACED
from ensy_core.models.hub import Repo

SPACE = "␣"
_VISIBLE = {" ": SPACE, "\n": "↵", "\t": "⇥"}
_LEAD = "a"  # a word is tokenised as it would be in mid-sentence, after this one

# Byte-level BPE writes printable bytes as themselves and the others as U+0100 onward, in order.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + place): byte for place, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))
}
_FALLBACK = re.compile(r"<0x([0-9A-F]{2})>")  # how SentencePiece writes a byte


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self._labels: dict[int, str] = {}
        self.special = {id for id, added in tokenizer.get_added_tokens_decoder().items() if added.special}
        unknown = getattr(tokenizer.model, "unk_token", None)
        if unknown and (unknown_id := tokenizer.token_to_id(unknown)) is not None:
            self.special.add(unknown_id)

    @cached_property
    def ids(self) -> list[int]:
        """Every id that has a token."""
        return sorted(self.tokenizer.get_vocab().values())

    def has_tokens_of(self, other: Vocabulary) -> bool:
        """Whether each id is the same token in both."""
        return self is other or self.tokenizer.get_vocab() == other.tokenizer.get_vocab()

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's tokens in mid-sentence: the bare word for BERT, with its leading space for GPT-2.

        In a script that is written without spaces, none comes before it.
        """
        lead = self.tokenizer.encode(_LEAD, add_special_tokens=False).ids
        gap = " " if isinstance(self.tokenizer.model, WordPiece) else ""  # whose tokens hold no space
        texts = [f"{_LEAD}{gap if UNSPACED.match(word) else ' '}{word}" for word in words]
        found = (phrase.ids for phrase in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False))
        return [
            ids[len(lead) :] if ids[: len(lead)] == lead else self.encode(word, special=False)
            for word, ids in zip(words, found, strict=True)
        ]

    def word_ids(self, words: Sequence[str]) -> list[int | None]:
        """Each word's token, or None if it splits or is unknown."""
        return [
            ids[0] if len(ids) == 1 and ids[0] not in self.special else None for ids in self.pieces(words)
        ]

    def encode(self, text: str, *, special: bool = True) -> list[int]:
        """With `special`, a model that expects a start token gets exactly one."""
        bare = self.tokenizer.encode(text, add_special_tokens=False).ids
        ids = self.tokenizer.encode(text).ids if special else bare
        return bare if ids[1:] == bare and ids[:1] == bare[:1] else ids

    def continuation(self, text: str, more: str) -> list[int]:
        """The tokens of `more` after those of `text`. Alone, some tokenizers would put a space before it."""
        start, whole = (self.encode(part, special=False) for part in (text, text + more))
        return whole[len(start) :] if whole[: len(start)] == start else self.encode(more, special=False)

    def text(self, id: int) -> str:
        """The token as text, with its leading space. Bytes that are only part of a character are escaped."""
        piece = self.tokenizer.id_to_token(id) or ""
        if self._byte_level and all(char in _BYTES for char in piece):
            return bytes(_BYTES[char] for char in piece).decode(errors="backslashreplace")
        if byte := _FALLBACK.fullmatch(piece):
            return bytes.fromhex(byte[1]).decode(errors="backslashreplace")
        return piece.replace("▁", " ")

    def label(self, id: int) -> str:
        """The token for display, with spaces, newlines and control characters made visible."""
        if id not in self._labels:
            self._labels[id] = visible(self.text(id))
        return self._labels[id]

    def labels(self, ids: Iterable[int]) -> dict[int, str]:
        return {id: self.label(id) for id in sorted(set(map(int, ids)))}

    def decode(self, ids: Iterable[int]) -> str:
        """Tokens as running text, with the leading space that some decoders strip from a text's start."""
        lead = self.tokenizer.encode(_LEAD, add_special_tokens=False).ids
        start = self.tokenizer.decode(lead)
        return self.tokenizer.decode([*lead, *map(int, ids)], skip_special_tokens=False).removeprefix(start)

    @cached_property
    def _byte_level(self) -> bool:
        decoder = self.tokenizer.decoder
        return decoder is not None and "ByteLevel" in repr(decoder)


def visible(text: str) -> str:
    return "".join(_VISIBLE.get(char) or (char if char.isprintable() else ascii(char)[1:-1]) for char in text)


def load_vocabulary(repo: Repo, progress: Progress = silent) -> Vocabulary:
    return memo.load(("vocabulary", repo), lambda report: Vocabulary(_tokenizer(repo, report)), progress)


def _tokenizer(repo: Repo, progress: Progress) -> Tokenizer:
    repo.fetch_optional(["tokenizer.json"], progress)
    if (file := repo.first_of("tokenizer.json", "vocab.txt", "vocab.json")) is None:
        raise EnsyError(f"{repo.title} has no tokenizer.json or vocabulary file. Choose a text model.")
    path = repo.fetch(file, progress)
    if file == "tokenizer.json":
        return Tokenizer.from_file(str(path))
    from transformers import AutoTokenizer

    repo.fetch_optional(["merges.txt", "tokenizer_config.json", "special_tokens_map.json"], progress)
    folder = repo.fetch("config.json").parent
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer
