"""Find a user's words in a headline, however the segmenter would cut it."""

import re
from collections.abc import Iterable

from webclassify.text import fold

_LETTER = r"[^\W\d_\u2e80-\U0003ffff]"  # of an alphabet


class HeadlineWords:
    """A Chinese word is also found inside a longer one: 体育 in 体育馆. One in an alphabet is found whole."""

    def __init__(self, words: Iterable[str]) -> None:
        patterns = [_pattern(word) for word in map(fold, words) if word.strip()]
        self._pattern = re.compile(f"(?=({'|'.join(patterns)}))") if patterns else None

    def found_in(self, headline: str) -> bool:
        if not self._pattern:
            return False
        folded = fold(headline)
        return any(not _straddles(folded, *found.span(1)) for found in self._pattern.finditer(folded))


def _pattern(word: str) -> str:
    word = re.sub(r"(?<=\w)[\s-]+(?=\w)", "", word.strip())
    is_english = word.isascii() and word.isalpha() and len(word) > 2
    stem = word.removesuffix("s") if is_english and len(word) > 4 and not word.endswith("ss") else word
    pattern = r"[\s-]*".join(map(re.escape, stem)) + "(?:e?s)?" * is_english
    opens, closes = (bool(re.match(_LETTER, end)) for end in (word[0], word[-1]))
    closing = r"(?!\d)" if word[-1].isdigit() else f"(?!{_LETTER})" * closes
    return (r"(?<!\d)" if word[0].isdigit() else f"(?<!{_LETTER})" * opens) + pattern + closing


def _straddles(text: str, start: int, end: int) -> bool:
    """Whether the span is only the end of one word and the start of the next: 体育 in 具体育儿."""
    if text[start:end].isascii():
        return False
    import rjieba

    edges = {edge for _, *span in rjieba.tokenize(text) for edge in span}
    return start not in edges and end not in edges and any(start < edge < end for edge in edges)
