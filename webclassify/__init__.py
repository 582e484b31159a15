"""Find, watch and classify Chinese web pages, into SQL.

Each function imports what it needs when it is first called, so that importing the package costs nothing.
"""

import importlib.machinery
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webclassify.crawling.progress import Progress
    from webclassify.labelling import Model, Verdict
    from webclassify.page import Page
    from webclassify.spiders.base import FrontierSpider

__version__ = "0.1.0"
__all__ = ["UserError", "__version__", "classify", "crawl", "extract"]


def extract(html: str | bytes, url: str | None = None) -> "Page":
    """Read a web page: its ``title``, ``text``, ``published_at``, ``links`` and more.

    ``url`` is where it came from, against which its links are resolved. A list page has no ``text``.
    Raises ``UserError`` for what is not HTML.

    >>> head = "<h1>主队补时绝杀</h1><div>发布时间：2025-03-02</div>"
    >>> page = extract(head + "<p>足球联赛第十轮昨晚结束，主队二比一获胜，球迷涌入球场。</p>")
    >>> page.title, page.published_at, page.text
    ('主队补时绝杀', '2025-03-02', '足球联赛第十轮昨晚结束，主队二比一获胜，球迷涌入球场。')
    """
    from webclassify.page import read_page

    if not isinstance(html, str | bytes):
        raise UserError(f"extract takes a page as str or bytes, not {type(html).__name__}.")
    return read_page(html, url or "")


def classify(texts: Iterable[str], model: "str | os.PathLike[str] | Model | None" = None) -> "list[Verdict]":
    """Give each text a ``label``, which is None if it fits none, a ``score`` from 0 to 1, and a ``best_label``.

    ``model`` is a model, its file, or its name in the default database. Without one, the starter model is used.

    >>> verdicts = classify(["主队在联赛决赛中补时进球，夺得冠军。", "央行下调利率，银行股价上涨。"])
    >>> [verdict.label for verdict in verdicts]
    ['体育', '财经']
    """
    from webclassify.labelling import Model
    from webclassify.store.named_models import open_model

    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise UserError("classify takes a list of texts. For one text, write classify([text]).")
    for place, text in enumerate(texts := list(texts)):
        if not isinstance(text, str):
            raise UserError(f"classify takes texts as str, and the one at index {place} is {text!r:.40}.")
    opened = model if isinstance(model, Model) else open_model(None if model is None else os.fspath(model))
    return opened.label({"body": text} for text in texts)


def crawl(
    spider: "str | type[FrontierSpider[Any]]", *, settings: Mapping[str, Any] | None = None, **arguments: object
) -> "Progress":
    """Run a crawl to its end, and return its counts, such as ``fetched``, ``kept`` and ``failures``.

    ``spider`` is "topic", "collect", "site" or a class of your own. The ``arguments`` are the spider's, and may be
    lists. ``settings`` are Scrapy's. It can be called again, and in a notebook. Raises ``UserError`` if the arguments
    are wrong or the run fails. Progress is logged at INFO to the logger "webclassify".

    >>> from webclassify.demo.site import serving
    >>> with serving(0) as home:
    ...     counts = crawl("topic", seeds=[home], topic="体育", db="sqlite:///sport.db", settings={"DOWNLOAD_DELAY": 0})
    >>> counts.kept, counts.failures
    (7, {})
    """
    from webclassify.actions.running.delivery.sending import send_after_run
    from webclassify.crawling.embedded import run_crawl

    return run_crawl(spider, settings or {}, arguments, send_after_run)


def _deployed_egg() -> str | None:
    """The egg that scrapyd has activated, if this copy of the package is an installed one that hides it."""
    eggs = (path for path in sys.path if path.endswith(".egg") and "SCRAPY_PROJECT" in os.environ)
    for egg in eggs:
        spec = importlib.machinery.PathFinder.find_spec(__name__, [egg])
        if spec and spec.origin:
            return None if os.path.normpath(spec.origin) == os.path.normpath(__file__) else egg
    return None


if _egg := _deployed_egg():
    sys.path.insert(0, _egg)
    del sys.modules[__name__]
    importlib.import_module(__name__)
else:
    from webclassify.errors import UserError
