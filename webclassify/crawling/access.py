"""Where a crawl's requests may go, by which proxy, and with which credentials."""

from collections.abc import Iterable

from scrapy import Request
from scrapy.settings import BaseSettings

from webclassify.crawling.arguments import CrawlArguments
from webclassify.crawling.host_secrets import unlocked
from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.credentials import Credentials, Keyring, is_public
from webclassify.entities import Source
from webclassify.store.secret_values import reveal


class Access:
    """A request is one of the source whose id is its ``cookiejar``. What a source has of its own comes first."""

    def __init__(self, settings: BaseSettings, arguments: CrawlArguments, sources: Iterable[Source]) -> None:
        seeds = arguments.seeds
        self.seeds, self.rules = frozenset(seeds), arguments.rules
        trusted = seeds if settings.getbool("WEBCLASSIFY_TRUST_SEEDS") else ()
        self.addresses = AddressRules(settings.getlist("WEBCLASSIFY_ALLOWED_NETWORKS"), trusted)
        given = settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        private = Credentials.of({name: str(value) for name, value in given if value and not is_public(name)})
        self._keyring = Keyring.of([*((url, private) for url in seeds), *arguments.credentials()])
        self._proxy = arguments.proxy and unlocked("proxy", reveal(arguments.proxy))
        self._sources: dict[int | None, Source] = {source.id: source for source in sources}

    def source_of(self, request: Request) -> Source | None:
        return self._sources.get(request.meta.get("cookiejar"))

    def proxy_for(self, request: Request) -> str | None:
        source = self.source_of(request)
        return (source and source.proxy) or self._proxy

    def keyring_for(self, request: Request) -> Keyring:
        if not (source := self.source_of(request)):
            return self._keyring
        return self._keyring.plus(source.url, Credentials.of(source.headers, source.cookies))
