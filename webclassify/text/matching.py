"""Segmentation by maximum matching against a dictionary."""

import re
from collections.abc import Callable, Iterable

_HAN = "\u3400-\u9fff\U00020000-\U000323af"
_LATIN_WORD = rf"[^\W_{_HAN}]+(?:\.\d+)?[+#%]*"
_UNITS = re.compile(rf"{_LATIN_WORD}|.", re.DOTALL)
_CLAUSES = re.compile(r"[\w.+#%&·-]+")


class MaximumMatcher:
    """Cuts off the longest dictionary word, again and again. A run of Latin letters and digits is never split."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = frozenset(words)
        # The longest word that starts, and that ends, with each character bounds the search.
        self._longest_from: dict[str, int] = {}
        self._longest_to: dict[str, int] = {}
        for word in sorted(self._words, key=len):
            self._longest_from[word[0]] = self._longest_to[word[-1]] = len(word)

    def forward(self, text: str) -> list[str]:
        return self._by_clause(text, self._forward)

    def backward(self, text: str) -> list[str]:
        return self._by_clause(text, self._backward)

    def bidirectional(self, text: str) -> list[str]:
        """For each clause, take the cut with fewer words, then fewer single characters, then the backward one."""
        return self._by_clause(text, lambda units: min(self._backward(units), self._forward(units), key=_fragments))

    @staticmethod
    def _by_clause(text: str, cut: Callable[[list[str]], list[str]]) -> list[str]:
        return [word for clause in _CLAUSES.findall(text) for word in cut(_UNITS.findall(clause))]

    def _forward(self, units: list[str]) -> list[str]:
        words, start = [], 0
        while start < len(units):
            end = min(len(units), start + self._longest_from.get(units[start][0], 1))
            while (word := "".join(units[start:end])) not in self._words and end - start > 1:
                end -= 1
            words.append(word)
            start = end
        return words

    def _backward(self, units: list[str]) -> list[str]:
        words, end = [], len(units)
        while end > 0:
            start = max(0, end - self._longest_to.get(units[end - 1][-1], 1))
            while (word := "".join(units[start:end])) not in self._words and end - start > 1:
                start += 1
            words.append(word)
            end = start
        return words[::-1]


def _fragments(words: list[str]) -> tuple[int, int]:
    return len(words), sum(len(word) == 1 for word in words)
