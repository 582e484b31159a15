"""Segmenters: text in, terms out."""

import logging
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files import is_table, read_rows, read_text
from webclassify.text.folding import fold
from webclassify.text.lexicon import jieba_table, stop_words
from webclassify.text.matching import MaximumMatcher

SEGMENTERS = ("jieba", "jieba-python", "forward", "backward", "bidirectional")
_FREQUENCY_AND_TAG = re.compile(r"\s\d+(\s[a-z]+)?$|(?<=[^\x00-\x7f])\s[a-z]{1,4}$")

Cut = Callable[[str], list[str]]


@dataclass(frozen=True)
class Segmenter:
    """A way to cut text, which a model records.

    ``jieba`` is jieba's algorithm and dictionary on the rjieba engine, ``jieba-python`` is jieba itself, and the
    others are maximum matching on jieba's dictionary. ``words`` join the dictionary; ``noise_words`` join it too,
    so that they are cut whole, and are then dropped like stop words.
    """

    name: str = "jieba"
    words: tuple[str, ...] = ()
    noise_words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.name not in SEGMENTERS:
            raise UserError(f"There is no segmenter {self.name!r}. Choose from {', '.join(SEGMENTERS)}.")

    def terms(self, text: str) -> list[str]:
        """Return the folded words of ``text`` in order, without punctuation and stop words."""
        return self._telling(self._cut(fold(text)))

    def count(self, text: str) -> list[tuple[str, int]]:
        """Return each of the ``terms`` once, with the number of its occurrences."""
        words = Counter(self._cut(fold(text)))
        return [(term, words[term]) for term in self._telling(words)]

    def _telling(self, words: Iterable[str]) -> list[str]:
        dropped = self._dropped
        return [word for word in words if word not in dropped and word[0].isalnum()]

    def __getstate__(self) -> dict[str, object]:
        """For another process, which builds its own engine."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _dropped(self) -> frozenset[str]:
        return stop_words().difference(map(fold, self.words)).union(map(fold, self.noise_words))

    @cached_property
    def _cut(self) -> Cut:
        added = tuple(fold(word) for word in (*self.words, *self.noise_words) if word)
        if self.name == "jieba":
            return _rjieba(added)
        if self.name == "jieba-python":
            return _jieba(added)
        cut: Cut = getattr(_matcher(added), self.name)
        return cut


def read_words(path: Path) -> tuple[str, ...]:
    """Read a word list. Lines in jieba's form (word, frequency, part of speech) and ``#`` comments may be there."""
    lines = [" ".join(cells) for cells in read_rows(path)] if is_table(path) else read_text(path).splitlines()
    entries = (_FREQUENCY_AND_TAG.sub("", line.strip()) for line in lines if not line.lstrip().startswith("#"))
    return tuple(dict.fromkeys(word for entry in entries for word in listed_words(entry)))


def listed_words(listed: str) -> list[str]:
    return re.findall(r"[^\s,，;；、]+", listed)


@lru_cache(maxsize=2)
def _rjieba(added: tuple[str, ...]) -> Cut:
    import rjieba

    engine = rjieba.Jieba() if added else rjieba  # the module's own engine is shared, so it stays as it is
    for word in added:
        engine.add_word(word, None, None)
    cut: Cut = engine.cut
    return cut


@lru_cache(maxsize=2)
def _jieba(added: tuple[str, ...]) -> Cut:
    with warnings.catch_warnings(action="ignore"):  # about jieba's use of pkg_resources, and its escapes
        import jieba

    jieba.setLogLevel(logging.WARNING)
    engine = jieba.Tokenizer()
    # Left to itself, jieba would unmarshal a cache from the temporary folder, which anyone may write to.
    engine.FREQ, engine.total = engine.gen_pfdict(engine.get_dict_file())
    engine.initialized = True
    for word in added:
        engine.add_word(word)
    cut: Cut = engine.lcut
    return cut


@lru_cache(maxsize=2)
def _matcher(added: tuple[str, ...]) -> MaximumMatcher:
    return MaximumMatcher([*(row[0].lower() for row in jieba_table("dict.txt")), *added])
