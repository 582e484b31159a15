"""Regular expressions that are slow to search for, behind a quick test."""

import re


class Guarded:
    """``re`` skips ahead only if each choice of a pattern opens with a plain character, and else tries the whole
    pattern at every place. ``signs`` are such choices, and every text that ``pattern`` matches must hold one."""

    def __init__(self, pattern: str, *, signs: str) -> None:
        self.pattern, self._signs = re.compile(pattern), re.compile(signs)

    def search(self, text: str) -> re.Match[str] | None:
        return self._signs.search(text) and self.pattern.search(text)
