"""Name families after their addresses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

_MOST = 0.8
_LONGEST = 90


def family_names(families: Iterable[Sequence[str]]) -> list[str]:
    """A different name for each family of URLs."""
    names, used = [], Counter[str]()
    for urls in families:
        pattern = url_pattern(urls)[:_LONGEST]
        used[pattern] += 1
        names.append(pattern if used[pattern] == 1 else f"{pattern} ({used[pattern]})")
    return names


def url_pattern(urls: Sequence[str]) -> str:
    """What most of the URLs begin with, then ``*`` and the ending they share: ``example.com/news/*.html``."""
    addresses = [urlsplit(url) for url in urls]
    shared = []
    for steps in zip_longest(*([address.netloc, *address.path.split("/")[1:]] for address in addresses)):
        step, count = Counter(steps).most_common(1)[0]
        if count < _MOST * len(urls):
            suffix, count = Counter(PurePosixPath(address.path).suffix for address in addresses).most_common(1)[0]
            shared.append("*" + (suffix if count >= _MOST * len(urls) else ""))
            break
        if step is None:
            break
        shared.append(step)
    queried = sum(bool(address.query) for address in addresses) >= _MOST * len(urls)
    return readable("/".join(shared)) + "?*" * queried


def readable(address: str) -> str:
    """With its escapes undone, if they spell printable UTF-8."""
    text = unquote(address)
    return text if text.isprintable() and "\ufffd" not in text else address
