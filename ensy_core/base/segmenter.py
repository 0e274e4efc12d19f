"""Text into words, in any script. Where words are written without spaces, ICU's dictionaries part them."""

import regex  # unlike re, its \w includes the combining marks that Hindi or Thai words are written with

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
COMMAS = "，、；،"  # as Chinese, Japanese and Arabic keyboards type them

_WORD = regex.compile(r"\w++(?:['’]\w++)*+")
_WORD_OR_BREAK = regex.compile(rf"{_WORD.pattern}|\n")


def words_in(text: str, *, breaks: bool = False) -> list[str]:
    """With `breaks`, each line break counts as a word."""
    runs: list[str] = (_WORD_OR_BREAK if breaks else _WORD).findall(text)
    if text.isascii() or not UNSPACED.search(text):
        return runs
    from icu4py.breakers import WordBreaker

    parted = {run: list(WordBreaker(run, "und")) for run in set(runs) if UNSPACED.search(run)}
    return [word for run in runs for word in parted.get(run, (run,))]


def word_spans(text: str) -> list[tuple[int, int]]:
    spans, end = [], 0
    for word in words_in(text):
        start = text.index(word, end)
        spans.append((start, end := start + len(word)))
    return spans


def split_list(text: str) -> list[str]:
    """Typed or pasted words: parted by commas, semicolons, tabs or lines, else by spaces, else by ICU."""
    parts = regex.split(rf"[,;\t\r\n{COMMAS}]", text.strip())
    if len(parts) == 1 and len(parts := text.split()) == 1 and UNSPACED.match(parts[0]):
        parts = words_in(text)
    words = (word.strip(' \u3000"“”[]') for word in parts)
    return [word for word in words if word.strip()]
