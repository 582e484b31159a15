"""Templates: one file format for those induced, learned and written by hand, and one way to apply them."""

from webclassify.templates.describing import describe
from webclassify.templates.document import Document
from webclassify.templates.errors import TemplateError, TemplateMismatchError
from webclassify.templates.extraction import Listing, apply, apply_list, read_field
from webclassify.templates.files import from_data, from_text, load, save, to_text
from webclassify.templates.induction import induce
from webclassify.templates.learning import learn
from webclassify.templates.model import Field, ListSection, Template, UrlFilter
from webclassify.templates.picking import pick, pick_rows
from webclassify.templates.renaming import rename

__all__ = [
    "Document",
    "Field",
    "ListSection",
    "Listing",
    "Template",
    "TemplateError",
    "TemplateMismatchError",
    "UrlFilter",
    "apply",
    "apply_list",
    "describe",
    "from_data",
    "from_text",
    "induce",
    "learn",
    "load",
    "pick",
    "pick_rows",
    "read_field",
    "rename",
    "save",
    "to_text",
]
