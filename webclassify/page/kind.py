"""Page type: a topic page says something, a hub lists things."""

import math
from collections.abc import Sequence

from webclassify.page import rules
from webclassify.page.content import is_prose
from webclassify.page.layout import HEADINGS, Line


def type_features(
    lines: Sequence[Line], kept: Sequence[int], *, headline: int | None, dated: bool, attachments: bool
) -> dict[str, float]:
    """The evidence that ``rules.PAGE_TYPE_WEIGHTS`` weighs, each from 0 to 1."""
    prose = sum(
        line.size - line.linked if is_prose(line) else (line.size - line.linked) * rules.UNPUNCTUATED
        for line in map(lines.__getitem__, kept)
    )
    listed = sum(line.linked for line in lines if line.linked > 6 and line.mostly_links and not line.box.inherited)
    span = lines[kept[0] : kept[-1] + 1] if kept else ()
    teasers = sum(line.mostly_links and line.box.tag in HEADINGS for line in span)
    return {
        "bias": 1.0,
        "prose": min(1.0, math.log1p(prose / 20) / math.log1p(20)),
        "headline": float(headline is not None),
        "dateline": float(dated and bool(kept)),
        "attachment": float(attachments),
        "links": listed / (listed + 3 * prose + 1),
        "teasers": min(1.0, 200 * teasers / (prose + 1)) if teasers > 1 else 0.0,
    }


def is_topic(features: dict[str, float]) -> bool:
    return sum(rules.PAGE_TYPE_WEIGHTS[name] * value for name, value in features.items()) > 0
