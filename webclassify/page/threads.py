"""Forum threads, whose replies are part of what the page says."""

from collections import defaultdict

from webclassify.page import rules
from webclassify.page.layout import Box, Layout, name_words
from webclassify.page.metadata import Metadata


def is_thread(layout: Layout, metadata: Metadata, headline: int | None) -> bool:
    """Whether the site's name, its software or the boxes around the headline speak of a forum."""
    if headline is None:
        return False
    line = layout.lines[headline]
    site = metadata.title.partition(line.text[-6:])[2]
    if rules.FORUM_SITE.search(
        " ".join([site, *(metadata.values.get(name, "") for name in ("generator", "ld:@type"))])
    ):
        return True
    box: Box | None = line.box
    while box and rules.FORUM_NAMES.isdisjoint(name_words(box.name)):
        box = box.parent
    return box is not None


def posts(layout: Layout, headline: int, opening: Box) -> list[Box]:
    """The bodies of the posts: of all sets of boxes marked up alike, the one whose scores add up to most.

    ``opening`` is the best single box. It joins them if it stands first, as a question marked up apart does.
    """
    alike: dict[tuple[str, tuple[str, ...]], list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if box.start > headline and not box.inherited and box.tag != "p" and (words := name_words(box.name)):
            group = alike[box.tag, words[:3]]
            if not group or group[-1].end <= box.start:
                group.append(box)

    def worth(group: list[Box]) -> float:
        named = any(map(rules.CONTENT_NAMES.fullmatch, name_words(group[0].name)))
        return sum(max(box.score, -rules.LINE_COST) for box in group) * (rules.NAMED_CONTENT if named else 1.0)

    bodies = max((group for group in alike.values() if len(group) > 1), key=worth, default=[])
    if not bodies or worth(bodies) <= 0:
        return [opening]
    if opening.end <= bodies[0].start:
        return [opening, *bodies]
    return bodies if worth(bodies) > opening.score * 0.6 else [opening]
