"""How a spider brings its Scrapy components along, and hands them what they need.

A component never looks at the spider. It asks for a ``Session``, an ``Access`` or the like, and where the spider is
not one of ours, as in ``scrapy shell``, it gets ``NotConfigured`` and stays out of the way.
"""

from typing import TypeVar

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from webclassify import settings as ours

T = TypeVar("T")

_ORDERED = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "EXTENSIONS", "DOWNLOAD_HANDLERS")
_THE_PROJECTS_OWN = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "LOG_LEVEL", "LOG_FORMAT", "CONCURRENT_ITEMS")


def bring_settings(settings: BaseSettings) -> None:
    """Make our settings the defaults, in any Scrapy project. What that project sets comes first."""
    for name, value in vars(ours).items():
        if name in _ORDERED:
            # Not as a default, which Scrapy would replace with its own, unguarded, download handler.
            priority = max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["project"])
            settings.set(name, value | settings.getdict(name), priority)
        elif name.isupper() and name not in _THE_PROJECTS_OWN and not settings.getpriority(name):
            settings.set(name, value, "default")


def provide(crawler: Crawler, *things: object) -> None:
    vars(crawler).setdefault(__name__, {}).update({type(thing): thing for thing in things})


def find(crawler: Crawler, kind: type[T]) -> T | None:
    thing: T | None = vars(crawler).get(__name__, {}).get(kind)
    return thing


def require(crawler: Crawler, kind: type[T]) -> T:
    if (thing := find(crawler, kind)) is None:
        raise NotConfigured
    return thing
