"""Chinese and Latin punctuation: where sentences and clauses end, a text without it, and a text's size."""

import re

_CLOSERS = "”’\"'」）)"
_INSIDE = r"\.(?!\s|$)"  # as in 3.5 or example.com
_SENTENCE = re.compile(rf"(?:[^。！？!?.\n]++|{_INSIDE})+[。！？!?.]*[{_CLOSERS}]?")
_CLAUSE = re.compile(rf"(?:[^。！？!?.\n；;，,]++|{_INSIDE}|,(?=\d))+")
# A pattern that opens with one set of characters is searched for much more quickly than one that opens with a choice.
_PUNCTUATION = re.compile(r"[，。！？；,.!?;](?:(?<![,.!?;])|[\"”’)]?(?:\s|$)|(?<=[,;])[^\x00-\x7f])")
_NOT_LETTERS = re.compile(r"[^\u4e00-\u9fa5\w]+")  # the range spares most characters a look into Unicode's tables
_NOT_ASCII_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_SENTENCE_SPACES = 7


def sentences(text: str) -> list[str]:
    """Each with its stop and its closing quote."""
    return [sentence.strip() for sentence in _SENTENCE.findall(text)]


def clauses(text: str) -> list[str]:
    """The pieces of the sentences between commas and semicolons, without those marks."""
    return _CLAUSE.findall(text)


def size_of(text: str) -> float:
    """How much a text says. A Chinese character counts 1 and a letter a third, as their UTF-8 lengths do."""
    return len(text.encode()) / 3


def letters(text: str) -> str:
    """The words alone, in lower case and run together."""
    if text.isascii():
        return text.encode().translate(None, _NOT_ASCII_LETTERS).decode().lower()
    return _NOT_LETTERS.sub("", text).replace("_", "").lower()


def is_punctuated(text: str) -> bool:
    return "，" in text or ", " in text or _PUNCTUATION.search(text) is not None


def ends_as_sentence(text: str) -> bool:
    """A Latin full stop also ends "5 Mar." and "Acme Inc.", so several words must precede it."""
    last = text.rstrip(_CLOSERS)[-1:]
    return last in ("。", "！", "？") or (last in (".", "!", "?") and text.count(" ") >= _SENTENCE_SPACES)
