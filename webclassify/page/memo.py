"""Remembering what was found out about a short text. A site repeats its menus, names and links on every page."""

from collections.abc import Callable
from typing import TypeVar

MOST_TEXTS = 4096  # for each function
LONGEST_TEXT = 200

Answer = TypeVar("Answer")


class _Answers(dict[str, Answer]):
    def __init__(self, function: Callable[[str], Answer]) -> None:
        self._function = function

    def __missing__(self, text: str) -> Answer:
        answer = self._function(text)
        if len(text) <= LONGEST_TEXT and type(text) is str:  # lxml's strings would keep their trees alive
            if len(self) >= MOST_TEXTS:
                self.clear()
            self[text] = answer
        return answer


def memoised(function: Callable[[str], Answer]) -> Callable[[str], Answer]:
    """For a pure function of one text. Unlike ``lru_cache`` it keeps no long text, so its bytes are bounded too."""
    return _Answers(function).__getitem__
