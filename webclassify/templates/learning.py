"""A template from one example."""

from collections.abc import Mapping, Sequence

from webclassify.templates.document import Source, as_document
from webclassify.templates.errors import TemplateError
from webclassify.templates.model import Field, Template
from webclassify.templates.picking import position
from webclassify.templates.reading import squeeze, text_of


def learn(page: Source, values: Mapping[str, Sequence[str]], *, name: str = "") -> Template:
    """A template that finds each field's ``values`` on this page, and their like on the site's others."""
    document = as_document(page)
    fields = {}
    for field, wanted in values.items():
        holders = [element for element in document.root.iter() if text_of(element) == squeeze(wanted[0])]
        if not holders:
            raise TemplateError(f"The page does not show {wanted[0]!r}.")
        fields[field] = Field(select=[position(holders[-1])])
    return Template(name=name, fields=fields)
