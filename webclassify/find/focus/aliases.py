"""Learn which query parameters make no difference to a site's pages."""

from collections.abc import Iterator
from typing import NamedTuple

from webclassify.page.urls import host_of, url_key

IDLE_AFTER = 3
MIN_HEADLINE = 8
MAX_PARAMETERS = 6
REMEMBERED_URLS = 50_000
REMEMBERED_PARAMETERS = 2000
MATTERS = -1


class _Variant(NamedTuple):
    key: int
    pair: str  # the name=value by which it differs from the bare URL; "" for that one itself
    sign: int  # the hash of its headline, or of its content


class Aliases:
    """A URL with one more parameter than another is its twin, if one headline links both or they bring one content.

    A ``name=value`` is suspect on a host after one twin there, or three anywhere. After three twins there it is idle.
    The name is idle with any value after twins of three values, so ``page=1`` says nothing of ``page=2``. A page whose
    content a parameter changes shows for good that it matters.
    """

    def __init__(self) -> None:
        self.twins: dict[str, int] = {}  # "host name=value", "host name?" or "name=value" -> twins, or MATTERS
        self._linked: dict[int, _Variant] = {}  # by the key of the bare URL
        self._read: dict[int, _Variant] = {}

    def plain(self, url: str) -> str:
        """The URL without its host's idle parameters."""
        address, _, query = url.partition("?")
        if not query:
            return url
        host = host_of(url)
        pairs = [pair for pair in query.split("&") if not self._is_idle(host, pair)]
        return address + "?" + "&".join(pairs) if pairs else address

    def linked(self, url: str, key: int, anchor: str) -> int | None:
        """Note a link, and return the key of an earlier one that seems to be the same page."""
        for earlier, pair in _one_parameter_away(self._linked, url, key, hash(anchor)):
            host = host_of(url)
            if len(anchor) >= MIN_HEADLINE and earlier.sign == hash(anchor):
                self._count_twin(host, pair)
            if self._is_suspect(host, pair):
                return earlier.key
        return None

    def read(self, url: str, key: int, content: str) -> None:
        for earlier, pair in _one_parameter_away(self._read, url, key, hash(content)):
            if earlier.sign == hash(content):
                self._count_twin(host_of(url), pair)
            else:
                for name in _names(host_of(url), pair):
                    self._set(name, MATTERS)

    def _is_idle(self, host: str, pair: str) -> bool:
        of_pair, of_name = (self.twins.get(name, 0) for name in _names(host, pair))
        return of_pair != MATTERS and max(of_pair, of_name) >= IDLE_AFTER

    def _is_suspect(self, host: str, pair: str) -> bool:
        of_pair, of_name = (self.twins.get(name, 0) for name in _names(host, pair))
        return of_pair > 0 or (of_pair == 0 and max(of_name, self.twins.get(pair, 0)) >= IDLE_AFTER)

    def _count_twin(self, host: str, pair: str) -> None:
        of_pair, of_name = _names(host, pair)
        for name in (of_pair, pair) if of_pair in self.twins else (of_pair, pair, of_name):
            if (count := self.twins.get(name, 0)) != MATTERS:
                self._set(name, count + 1)

    def _set(self, name: str, value: int) -> None:
        self.twins[name] = value
        if len(self.twins) > REMEMBERED_PARAMETERS:
            del self.twins[next(iter(self.twins))]


def _without_each_parameter(url: str) -> Iterator[tuple[int, str]]:
    address, _, query = url.partition("?")
    pairs = query.split("&") if query else []
    for pair in pairs[-MAX_PARAMETERS:]:
        others = "&".join([other for other in pairs if other != pair])
        yield url_key(f"{address}?{others}" if others else address), pair


def _one_parameter_away(seen: dict[int, _Variant], url: str, key: int, sign: int) -> Iterator[tuple[_Variant, str]]:
    """Note a URL, and yield the earlier ones that have one ``name=value`` more or less, each with that pair."""
    if len(seen) > REMEMBERED_URLS:
        seen.clear()
    earlier, seen[key] = seen.get(key), _Variant(key, "", sign)
    if earlier and earlier.pair:
        yield earlier, earlier.pair
    for bare, pair in _without_each_parameter(url):
        if not (earlier := seen.setdefault(bare, _Variant(key, pair, sign))).pair:
            yield earlier, pair


def _names(host: str, pair: str) -> tuple[str, str]:
    return f"{host} {pair}", f"{host} {pair.partition('=')[0]}?"
