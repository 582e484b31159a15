"""The one form in which text is matched."""

import re
import unicodedata
from functools import cache, lru_cache

from opencc import OpenCC

_UNENCODABLE = re.compile("[\0\ud800-\udfff]")  # OpenCC and rjieba take C strings of valid UTF-8
# NFKC skips text that is already normal, and these are all that keeps most Chinese text from being so.
_COMMON_WIDE_FORMS = [(wide, unicodedata.normalize("NFKC", wide)) for wide in "，：；！？（）…％\u3000\xa0"]
_WORTH_REMEMBERING = range(200, 20_000)


def fold(text: str) -> str:
    """Return ``text`` in NFKC, lower case and simplified characters: ``ＮＢＡ體育`` becomes ``nba体育``."""
    if text.isascii():
        return text.lower().replace("\0", " ")
    return _remembered(text) if len(text) in _WORTH_REMEMBERING else _fold(text)


def _fold(text: str) -> str:
    for wide, plain in _COMMON_WIDE_FORMS:
        text = text.replace(wide, plain)
    text = unicodedata.normalize("NFKC", _UNENCODABLE.sub(" ", text)).lower()
    return str(_simplifier().convert(text))


_remembered = lru_cache(maxsize=64)(_fold)  # an article is folded for dedup, and soon after for segmenting


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")
