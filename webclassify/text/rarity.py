"""How rare a term is in the language at large, with no model needed."""

from functools import cache

from webclassify.text.lexicon import jieba_table, packaged_words, stop_words

_UNKNOWN = 12.0  # the median of jieba's table
_COMMON = 4.0  # about that of 问题 or 发展
_STOP_WORD = 1.0


def idf(term: str) -> float:
    """Return a folded term's inverse document frequency, from 1 (everywhere) to about 14 (rare)."""
    known = _table().get(term)
    if known is not None:
        return known
    # jieba's table has no single characters, and neither they nor numbers name a subject.
    return _COMMON if len(term) < 2 or term.rstrip("%").replace(".", "").isdigit() else _UNKNOWN


@cache
def _table() -> dict[str, float]:
    shared_float = cache(float)  # 270,000 terms have a few thousand values
    table = {term.lower(): shared_float(value) for term, value in jieba_table("analyse/idf.txt")}
    table.update(dict.fromkeys(packaged_words("common_english.txt"), _COMMON))
    table.update(dict.fromkeys(stop_words(), _STOP_WORD))
    return table
