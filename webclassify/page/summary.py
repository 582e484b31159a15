"""An extractive summary."""

import re

from webclassify.page.sentences import sentences, size_of

_SIZE = 140
_SENTENCES_READ = 10
_TEXT_READ = 1500
_IDEOGRAPH = re.compile(r"[^\x00-\u0dff\u1e00-\u2e7f]")  # or a letter of another script that has no spaces


def summarise(title: str, text: str) -> str:
    """The most telling of the opening sentences, in their own order, up to about 140 Chinese characters.

    score = 2 * share of the title's character pairs that it has + share of its own that other sentences repeat
            + 0.5 / position
    """
    if size_of(text[: 3 * _SIZE + 1]) <= _SIZE:
        return " ".join(text.split())
    sizes = {sentence: size_of(sentence) for sentence in sentences(text[:_TEXT_READ])}
    whole = [sentence for sentence, size in sizes.items() if size > 10 and not sentence[-1].isalnum()]
    opening = (whole or list(sizes))[:_SENTENCES_READ]
    fit = sum([sizes[sentence] for sentence in opening]) < _SIZE
    chosen: list[int] = []
    room: float = _SIZE
    for at in range(len(opening)) if fit else _best_first(title, opening):
        if sizes[opening[at]] <= room or not chosen:
            chosen.append(at)
            room -= sizes[opening[at]]
    summary = "".join(opening[at] + " " * opening[at][-1:].isascii() for at in sorted(chosen)).strip()
    longest = int(len(summary) * 1.5 * _SIZE / max(size_of(summary), 1))
    return summary if len(summary) <= longest else summary[:longest] + "…"


def _best_first(title: str, opening: list[str]) -> list[int]:
    pairs = [_pairs(sentence) for sentence in opening]
    seen, shared, wanted = set[object](), set[object](), _pairs(title)
    for own in pairs:
        shared |= seen & own
        seen |= own

    def score(at: int) -> float:
        own = pairs[at]
        return 2 * len(own & wanted) / (len(wanted) + 1) + len(own & shared) / (len(own) + 5) + 0.5 / (at + 1)

    return sorted(range(len(opening)), key=score, reverse=True)


def _pairs(text: str) -> set[object]:
    """The words of a text in an alphabet; of any other, each two neighbouring characters, read as one number."""
    if text.isascii() or not _IDEOGRAPH.search(text):
        return set(text.lower().split())
    codes = memoryview(text.encode("utf-16-le", "replace"))
    return {*_whole_pairs(codes), *_whole_pairs(codes[2:])}


def _whole_pairs(codes: memoryview) -> list[int]:
    return codes[: len(codes) // 4 * 4].cast("I").tolist()
