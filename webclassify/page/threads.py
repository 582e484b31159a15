"""Forum threads, whose replies are part of what the page says."""

from collections import defaultdict

from webclassify.page import rules
from webclassify.page.layout import Box, Layout, name_words, names_content
from webclassify.page.memo import memoised
from webclassify.page.metadata import Metadata


def is_thread(layout: Layout, metadata: Metadata, headline: int | None) -> bool:
    """Whether the site's name, its software or the boxes around the headline speak of a forum."""
    if headline is None:
        return _names_a_forum(metadata.title)
    line = layout.lines[headline]
    site = metadata.title.partition(line.text[-6:])[2]
    if any(map(_names_a_forum, (site, metadata.values.get("generator", ""), metadata.values.get("ld:@type", "")))):
        return True
    box: Box | None = line.box
    while box and rules.FORUM_NAMES.isdisjoint(name_words(box.name)):
        box = box.parent
    return box is not None


@memoised
def _names_a_forum(text: str) -> bool:
    return rules.FORUM_SITE.search(text) is not None


def posts(layout: Layout, headline: int, best: Box) -> list[Box]:
    """The bodies of the posts: of all sets of boxes marked up alike, the one whose scores add up to most.

    The best box above them joins them, since the opening post is often marked up apart.
    """
    alike: dict[tuple[str, tuple[str, ...]], list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if box.start > headline and not box.inherited and box.tag != "p" and (words := name_words(box.name)):
            group = alike[box.tag, words[:3]]
            if not group or group[-1].end <= box.start:
                group.append(box)

    def worth(group: list[Box]) -> float:
        named = names_content(group[0].name)
        return sum(max(box.score - 0.5 * (box.end - box.start), -rules.LINE_COST) for box in group) * (
            rules.NAMED_CONTENT if named else 1.0
        )

    bodies = max((group for group in alike.values() if len(group) > 1), key=worth, default=[])
    if not bodies or worth(bodies) <= 0 or (worth(bodies) < best.score * 0.6 and best.end > bodies[0].start):
        return [best]
    above = (box for box in layout.boxes if headline < box.end <= bodies[0].start and not box.inherited)
    opening = max(above, key=lambda box: box.score, default=None)
    return [opening, *bodies] if opening and opening.score > rules.BRIEF / 4 else bodies
