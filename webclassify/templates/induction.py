"""A template from pages of one family."""

from collections import defaultdict
from collections.abc import Iterable

from webclassify.templates.document import Source, as_document
from webclassify.templates.model import MAX_FIELDS, Field, Template
from webclassify.templates.picking import position


def induce(pages: Iterable[Source], *, name: str = "") -> Template:
    """A template whose fields are what varies among ``pages``."""
    seen = defaultdict(set)
    for page in pages:
        for element in as_document(page).root.iter():
            if (element.text or "").strip() and element.tag.isalnum() and element.tag not in ("script", "style"):
                seen[position(element)].add(element.text)
    varying = [place for place, texts in seen.items() if len(texts) > 1][:MAX_FIELDS]
    fields = {f"field_{n}": Field(select=[place], required=False) for n, place in enumerate(varying, 1)}
    return Template(name=name, fields=fields)
