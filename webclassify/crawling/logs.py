"""Keep the default log to what a user of the crawl needs."""

import logging

from webclassify.errors import UserError

_CHATTY_AT_START = (
    "scrapy.addons",
    "scrapy.core.engine",
    "scrapy.middleware",
    "scrapy.spidermiddlewares.httperror",
    "scrapy.utils.log",
    "alembic.runtime.migration",
    "alembic.runtime.plugins",
)
# What these report about a single URL ends in the failures view, and is counted at the end.
_TOLD_IN_FAILURES = (
    "scrapy.downloadermiddlewares.httpcompression",
    "scrapy.core.downloader.handlers._base_streaming",
)


def quieten_scrapy() -> None:
    """Filters, not levels: Scrapy resets the levels of its loggers. Any ``-L`` shows everything again."""
    for name in _CHATTY_AT_START:
        logging.getLogger(name).addFilter(lambda record: record.levelno >= logging.WARNING)
    for name in _TOLD_IN_FAILURES:
        logging.getLogger(name).addFilter(lambda record: False)
    logging.getLogger("scrapy.crawler").addFilter(lambda record: not str(record.msg).startswith("Overridden"))
    logging.getLogger("scrapy.core.scraper").addFilter(_is_not_told_at_exit)


def _is_not_told_at_exit(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], UserError))
