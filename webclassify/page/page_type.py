"""A topic page says something, and a hub lists things."""

import math
from collections.abc import Sequence

from webclassify.page import rules
from webclassify.page.content import is_prose
from webclassify.page.layout import Line

_OPENING = 3  # lines under the headline


def weigh_evidence(
    page: Sequence[Line],
    *,
    headline: Line | None,
    text: Sequence[Line],
    between: Sequence[Line],
    inside: Sequence[Line],
    dated: bool,
    declared: bool,
    attached: bool,
) -> dict[str, float]:
    """Each feature, from 0 to 1, times its weight. The page is a topic page when they add up to more than 0.

    ``between`` are the lines from the headline to the text, and ``inside`` all lines of the boxes that hold the text.
    """
    prose = sum([_said(line) for line in text])
    crossed = [line.size for line in between if _is_title(line)][2:]  # a dateline and a tool bar may pass for two
    rows = sum(crossed) + sum([line.size for line in inside if _is_row(line) and not _is_boilerplate(line)])
    listed = sum([line.linked for line in page if _is_title(line)])
    is_teaser = any(line.box.inherited == "teaser" for line in text)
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
        "far": min(1.0, len(crossed) / 6),
        "rows": rows / (rows + prose + 40),
        "teasers": teased / (teased + prose / 4 + 1),
    }
    return {name: weight * features[name] for name, weight in rules.PAGE_TYPE_WEIGHTS.items()}


def _stands_alone(page: Sequence[Line], headline: Line, text: Sequence[Line]) -> bool:
    """Whether a sentence follows the headline, with no excuse for missing content and no list after it."""
    below = page[page.index(headline) + 1 :]
    if not any(is_prose(line) and line in text for line in below[:_OPENING]):
        return False
    opening = " ".join(line.text[: rules.NOT_FOUND_SIZE] for line in (headline, *below[:_OPENING]) if not line.noise)
    if rules.EXCUSE.search(opening) or rules.NOT_FOUND.search(opening):
        return False
    return not any(_is_row(line) and line.box.inherited is None for line in below)


def _said(line: Line) -> float:
    return 0.0 if _is_row(line) else (line.size - line.linked) * (1.0 if is_prose(line) else rules.UNPUNCTUATED)


def _is_row(line: Line) -> bool:
    """A row of a list of links, with or without a remark."""
    if not line.linked or line.attaches:
        return False
    return line.mostly_links or (line.box.tag in ("li", "tr") and not line.text.endswith(("。", ".")))


def _is_boilerplate(line: Line) -> bool:
    return line.box.inherited is not None or line.noise == "navigation"


def _is_title(line: Line) -> bool:
    """A link to another page by its title, as a menu's short links are not."""
    is_long = line.linked > 8 and line.linked > 4 * len(line.references)
    return is_long and not line.attaches and line.box.inherited in (None, "teaser")
