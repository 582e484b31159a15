"""What labels and names look like on any site."""

import re

from webclassify.templates.document import Element

_WORD = r"[^\W\d]"
# 作者： anywhere; "Publication date:" and 作 者： only at the start, where no value can run into them.
LABEL = re.compile(
    rf"(?:^{_WORD}[\w ./#&'()（）-]{{0,24}}?|(?<![^\W\d]){_WORD}{{2,12}}) ?(?:：|:(?!//))(?<!\d[:：](?=\d\d))"
)
_SEPARATOR = re.compile(r"[\W_]*(?:(?:and|or|和|及|与)[\W_]*)?")
_NAME = re.compile(r"[^\W\d][\w-]{0,59}")
_GENERATED = re.compile(r"\d{4}|\d\d[a-z]+\d|^(?:css|sc|jsx)-")
_STATE = re.compile(
    r"odd|even|alt|first|last|active|on|cur|current|selected|hover|clear\w*|clear-fix|cf|fl|fr", re.IGNORECASE
)
TERM_TAGS = frozenset({"th", "dt", "label"})  # their text is a label, with a colon or without
LABEL_TAGS = TERM_TAGS.union({"b", "strong", "h2", "h3", "h4", "h5", "h6"})
LONGEST_LABEL = 30


def is_separator(text: str) -> bool:
    """Whether a text only stands between values, as a comma does."""
    return len(text) < 8 and _SEPARATOR.fullmatch(text) is not None


def ends_as_label(text: str) -> bool:
    return 1 < len(text) <= LONGEST_LABEL and text.endswith((":", "：")) and sum(map(str.isdigit, text)) <= 2


def lasting_id(element: Element) -> str:
    """The element's id, unless it looks made for this page alone, as post-20391 does."""
    name = element.get("id")
    return str(name) if name and _lasts(name) else ""


def lasting_classes(element: Element) -> list[str]:
    """The element's classes, but for those made for this page and those of a passing state, such as "odd"."""
    return [name for name in element.get("class", "").split() if _lasts(name) and not _STATE.fullmatch(name)]


def _lasts(name: str) -> bool:
    return _NAME.fullmatch(name) is not None and not _GENERATED.search(name)
