"""Parts of a page that vary and yet hold none of its data: menus, adverts, the day's top stories."""

from collections import Counter
from collections.abc import Mapping, Sequence

from webclassify.page import rules
from webclassify.page.layout import name_words, noise_named
from webclassify.templates.outline import Node, lead_of
from webclassify.templates.wording import ends_as_label

_KINDS = ("navigation", "footer", "advert", "share", "dialog")
_LARGEST = 0.3  # of a page's texts
_LONG_LIST = 5


def is_boilerplate(nodes: Sequence[Node], sizes: Mapping[int, int]) -> bool:
    """Whether the markup calls them a menu, footer, advert or dialog. A trail of crumbs says what the page is about."""
    first = nodes[0]
    words = name_words(" ".join([first.id, *sorted(first.classes)]))
    named = any(noise_named(word) in _KINDS and "crumb" not in word for word in words[-1:] + words[:1])
    if not (named or first.tag in ("nav", "iframe")) or rules.QUALIFIERS.intersection(words):
        return False
    if any(len(node.texts) > _LARGEST * sizes[node.page] for node in nodes):
        return False
    is_data = (inner.tag in ("h1", "dt", "th") or inner.is_date for inner in first.walk())
    return len(first.texts) > 3 and not any(is_data) and sum(map(ends_as_label, map(lead_of, first.texts))) < 3


def is_shared_list(rounds: Sequence[Node]) -> bool:
    """Whether these are long lists of links, most of which several pages show."""
    pages = {node.page for node in rounds}
    if len(rounds) < _LONG_LIST * len(pages) or not all(any(each.tag == "a" for each in n.walk()) for n in rounds):
        return False
    seen = Counter(texts for texts, _ in {(node.texts, node.page) for node in rounds})
    return 3 * sum(2 * seen[node.texts] > len(pages) > 1 for node in rounds) > 2 * len(rounds)
