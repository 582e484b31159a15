"""Where a crawl's requests may go, by which proxy, and with which credentials."""

from collections.abc import Iterable, Mapping, Sequence

from scrapy import Request
from scrapy.settings import BaseSettings

from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.credentials import Credentials, Keyring, is_public
from webclassify.entities import Source


class Access:
    """A request is one of the source whose id is its ``cookiejar``. ``logins`` are Authorization headers by URL."""

    def __init__(
        self, settings: BaseSettings, seeds: Sequence[str], logins: Mapping[str, str], sources: Iterable[Source]
    ) -> None:
        self.seeds = frozenset(seeds)
        trusted = seeds if settings.getbool("WEBCLASSIFY_TRUST_SEEDS") else ()
        self.addresses = AddressRules(settings.getlist("WEBCLASSIFY_ALLOWED_NETWORKS"), trusted)
        given = settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        private = Credentials.of({name: str(value) for name, value in given if value and not is_public(name)})
        signed = [(url, Credentials({"Authorization": login})) for url, login in logins.items()]
        self._keyring = Keyring.of([*((url, private) for url in seeds), *signed])
        self._sources: dict[int | None, Source] = {source.id: source for source in sources}

    def source_of(self, request: Request) -> Source | None:
        return self._sources.get(request.meta.get("cookiejar"))

    def keyring_for(self, request: Request) -> Keyring:
        if not (source := self.source_of(request)):
            return self._keyring
        return self._keyring.plus(source.url, Credentials.of(source.headers, source.cookies))
