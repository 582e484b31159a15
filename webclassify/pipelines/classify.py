"""Label the items of any Scrapy project."""

import logging
from collections.abc import Mapping
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from webclassify.errors import UserError
from webclassify.labelling import Model
from webclassify.page import read_page
from webclassify.page.decoding import decode
from webclassify.store.named_models import open_model

logger = logging.getLogger("webclassify")

_FIELDS = ("title", "text", "html", "label", "score")


class ClassifyPipeline:
    """Fill ``label`` and ``score`` of an item that has ``text`` or ``html``, and maybe a ``title``.

    ``WEBCLASSIFY_MODEL`` names the model. ``WEBCLASSIFY_FIELDS`` gives the item's own names for these five fields::

        ITEM_PIPELINES = {"webclassify.pipelines.ClassifyPipeline": 300}
        WEBCLASSIFY_FIELDS = {"text": "content", "label": "category"}
    """

    def __init__(self, model: Model, fields: Mapping[str, str]) -> None:
        if unknown := fields.keys() - _FIELDS:
            raise UserError(f"WEBCLASSIFY_FIELDS has {', '.join(sorted(unknown))}. It takes {', '.join(_FIELDS)}.")
        self._model, self._names = model, {name: fields.get(name, name) for name in _FIELDS}
        self._has_warned = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        model = crawler.settings.get("WEBCLASSIFY_MODEL")
        return cls(open_model(str(model) if model else None), crawler.settings.getdict("WEBCLASSIFY_FIELDS"))

    def process_item(self, item: Any) -> Any:
        adapter = ItemAdapter(item)
        if not (fields := self._read(adapter)):
            return item
        [verdict] = self._model.label([fields])
        for name, value in ((self._names["label"], verdict.label), (self._names["score"], verdict.score)):
            try:
                adapter[name] = value
            except KeyError:
                self._warn(f"{type(item).__name__} has no field {name!r}. Declare it")
        return item

    def _read(self, item: ItemAdapter) -> dict[str, str] | None:
        title, text, html = (_joined(item.get(self._names[name])) for name in ("title", "text", "html"))
        try:
            if text or html:
                return {"title": title, "body": text} if text else read_page(html).fields
            self._warn(f"An item has neither {self._names['text']!r} nor {self._names['html']!r}. Fill one")
        except UserError as error:
            logger.warning("An item's html cannot be read, so it gets no label: %s.", error)
        return None

    def _warn(self, trouble: str) -> None:
        if not self._has_warned:
            logger.warning("%s, or name another in WEBCLASSIFY_FIELDS. Such items go on without it.", trouble)
            self._has_warned = True


def _joined(value: Any) -> str:
    """Item loaders and ``getall`` give lists, and ``response.body`` bytes."""
    values = value if isinstance(value, list | tuple) else [value or ""]
    return "\n".join(decode(one)[0] if isinstance(one, bytes) else str(one) for one in values)
