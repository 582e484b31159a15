"""Text as search compares it: one number for each character.

Chinese has no spaces, so a word is found wherever its characters stand in a row, also inside a longer word. In
alphabets, the first and last letter of a word are marked, so that "AI" is not found in "said".
"""

import numpy as np
from numpy.typing import NDArray

from webclassify.text.folding import fold

BREAK = 0  # ends a word, and cannot be searched for
_SPACE = 1  # left out, as in the headline "通 知"
_UNKNOWN = 2
_BREAKS = frozenset("\t\n\r,、;。!?:\"'“”‘’「」『』《》〈〉()[]〔〕【】")
_VARIANTS = {"著": "着"}  # which of them 著 means depends on the word
_FIRST_IDEOGRAPH = 0x2E80
_LETTER, _FIRST, _LAST = 1 << 21, 1 << 22, 1 << 23  # above every code point
_symbols = np.full(0x110000, _UNKNOWN, np.int32)  # by code point, filled as characters turn up

Symbols = NDArray[np.int32]
Positions = NDArray[np.intp]


def encode(text: str) -> tuple[Symbols, Positions]:
    """Return the symbols, and where in ``text`` each one stands. Case, width and traditional forms are folded."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    for code in np.unique(codes[_symbols[codes] == _UNKNOWN]).tolist():
        _symbols[code] = _symbol(chr(code))
    symbols = _symbols[codes]
    letters = np.concatenate([[False], symbols >= _LETTER, [False]])
    symbols[letters[1:-1] & ~letters[:-2]] |= _FIRST
    symbols[letters[1:-1] & ~letters[2:]] |= _LAST
    offsets = np.flatnonzero(symbols != _SPACE)
    return symbols[offsets], offsets


def search_words(typed: str) -> list[str]:
    """The words between spaces and punctuation."""
    return " ".join(search_phrases(typed)).split()


def search_phrases(typed: str) -> list[str]:
    """The pieces between punctuation, with their spaces."""
    plain = "".join({BREAK: "\n", _SPACE: " "}.get(_symbol(character), character) for character in typed)
    return [" ".join(piece.split()) for piece in plain.split("\n") if piece.strip()]


def find(word: Symbols, symbols: Symbols) -> Positions:
    """Where ``word`` starts in ``symbols``."""
    starts = np.flatnonzero(symbols[: max(0, len(symbols) - len(word) + 1)] == word[0])
    for step in range(1, len(word)):
        starts = starts[symbols[starts + step] == word[step]]
    return starts


def _symbol(character: str) -> int:
    folded = fold(character)
    plain = _VARIANTS.get(folded, folded) if len(folded) == 1 else character
    if plain in _BREAKS:
        return BREAK
    if plain.isspace() or not plain.isprintable():
        return _SPACE
    return ord(plain) | (_LETTER if plain.isalpha() and ord(plain) < _FIRST_IDEOGRAPH else 0)
