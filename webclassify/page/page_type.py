"""A topic page says something, and a hub lists things."""

import math
import re
from collections.abc import Collection, Sequence

from webclassify.page import rules
from webclassify.page.content import is_prose
from webclassify.page.layout import Box, Line
from webclassify.page.metadata import Metadata
from webclassify.page.sentences import letters

_UNDER_TITLE = 5  # lines from a teaser's title to its text
_SHORTEST_TITLE, _LONGEST_NAME = 5, 12  # of a post; of a list
_HOME = re.compile(r"https?://[^/]+/(?:(?:index|default|main)\.\w+)?", re.IGNORECASE)
_SHORT_LINK = 8
_OPENING = 3  # lines under the headline


def declares_an_article(metadata: Metadata) -> bool:
    values = metadata.values
    is_typed = values.get("ld:@type", "").endswith(("Article", "Posting"))
    return "articletitle" in values or (is_typed and values.get("ld:headline", "\n")[:12] in metadata.title)


def weigh_evidence(
    page: Sequence[Line],
    *,
    headline: Line | None,
    text: Sequence[Line],
    between: Sequence[Line],
    inside: Sequence[Line],
    title: str,
    url: str,
    repeated: Collection[Line],
    dated: bool,
    declared: bool,
    attached: bool,
) -> dict[str, float]:
    """Each feature, from 0 to 1, times its weight. The page is a topic page when they add up to more than 0.

    ``between`` are the lines from the headline to the text, and ``inside`` all lines of the boxes that hold the text.
    What the site has ``repeated`` on other pages, such as a greeting beside each list, says little.
    """
    prose = sum([_said(line) for line in text if dated or line not in repeated])
    crossed = [line.size for line in between if _is_title(line)][2:]  # a dateline and a tool bar may pass for two
    rows = sum(crossed) + sum(
        [line.size for line in inside if line.linked and _is_row(line) and not _is_boilerplate(line)]
    )
    listed = sum([line.linked for line in page if line.linked > _SHORT_LINK and _is_title(line)])
    is_teaser = "teaser" in [line.box.inherited for line in text]
    teased = sum([line.size for line in inside if line.box.inherited == "teaser"]) if is_teaser else 0.0
    features = {
        "bias": 1.0,
        "prose": min(1.0, math.log1p(prose / 20) / math.log1p(20)),  # 0.3 at 30 characters, 1 at 400
        "headline": min(1.0, headline.size / 12) if headline else 0.0,
        "dateline": dated,
        "declared": declared,
        "attachment": attached,
        "alone": headline is not None and not listed and _stands_alone(page, headline, text),
        "links": listed / (listed + 3 * prose + 1),
        "home": listed / (listed + 3 * prose + 1) if _HOME.fullmatch(url) else 0.0,
        "far": min(1.0, len(crossed) / 6),
        "rows": rows / (rows + prose + 40),
        "teasers": 1.0 if _quotes_another_page(page, headline, text, title) else teased / (teased + prose / 4 + 1),
    }
    return {name: weight * features[name] for name, weight in rules.PAGE_TYPE_WEIGHTS.items()}


def _quotes_another_page(page: Sequence[Line], headline: Line | None, text: Sequence[Line], title: str) -> bool:
    """Whether the text stands under a linked title that is not this page's, as in a list of one or two posts."""
    if text and headline and _is_among_teasers(page, text[0]) and letters(headline.text)[:12] not in letters(title):
        return True
    start = page.index(text[0]) if text else -1
    for index in reversed(range(max(0, start - _UNDER_TITLE), start + 1)):
        line = page[index]
        if line.box.tag in ("h1", "h2", "h3") and line.mostly_links and not line.attaches:
            hrefs = [link.attributes.get("href") or "#" for link in line.references if link.tag == "a"]
            if len(hrefs) != 1 or "#" in hrefs[0] or hrefs[0].strip("./") == "":
                return False
            if headline is not None and headline is not line:
                is_name = line.box.tag == "h3" and line.size < _SHORTEST_TITLE  # as of a post's author
                if is_name or headline.size > _LONGEST_NAME or _box_holds(line, start, page.index(headline)):
                    return False
                if (headline.box.tag, line.box.tag) == ("h1", "h2"):
                    return True  # a tag may be named as its only post is
            return bool(title) and letters(line.text)[:12] not in letters(title)
        if line is headline:
            break
    return False


def _is_among_teasers(page: Sequence[Line], line: Line) -> bool:
    """As a row is whose link is missing."""
    box = line.box
    while box.parent and box.end - box.start < _UNDER_TITLE:
        for index in (box.start - 1, box.end):
            other: Box | None = page[index].box if 0 <= index < len(page) else None
            while other and other.parent is not box.parent:
                other = other.parent
            if other and other.noise == "teaser" and (other.tag, other.name) == (box.tag, box.name):
                return True
        box = box.parent
    return False


def _box_holds(line: Line, last: int, other: int) -> bool:
    """Whether the smallest box from the line to the ``last`` one holds the ``other`` too."""
    box = line.box
    while box.end <= last and box.parent:
        box = box.parent
    return box.start <= other < box.end


def _stands_alone(page: Sequence[Line], headline: Line, text: Sequence[Line]) -> bool:
    """Whether a sentence follows the headline, with no excuse for missing content and no list after it."""
    below = page[page.index(headline) + 1 :]
    if not any(is_prose(line) and line in text for line in below[:_OPENING]):
        return False
    if any(_is_row(line) for line in below if line.linked and line.box.inherited is None):
        return False
    opening = " ".join(line.text[: rules.NOT_FOUND_SIZE] for line in (headline, *below[:_OPENING]) if not line.noise)
    return not (rules.EXCUSE.search(opening.lower()) or rules.NOT_FOUND.search(opening))


def _said(line: Line) -> float:
    if line.linked and _is_row(line):
        return 0.0
    return (line.size - line.linked) * (1.0 if is_prose(line) else rules.UNPUNCTUATED)


def _is_row(line: Line) -> bool:
    """A row of a list of links, with or without a remark."""
    if not line.linked or line.attaches:
        return False
    return line.mostly_links or (line.box.tag in ("li", "tr") and not line.text.endswith(("。", ".")))


def _is_boilerplate(line: Line) -> bool:
    return line.box.inherited is not None or line.noise == "navigation"


def _is_title(line: Line) -> bool:
    """A link to another page by its title, as a menu's short links are not."""
    is_long = line.linked > _SHORT_LINK and line.linked > 4 * len(line.references)
    return is_long and not line.attaches and line.box.inherited in (None, "teaser")
