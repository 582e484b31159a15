"""A template whose fields have other names, or are left out."""

from collections.abc import Mapping

from webclassify.templates.files import from_data
from webclassify.templates.model import Template
from webclassify.templates.pattern import read_pattern, write_pattern


def rename(template: Template, names: Mapping[str, str]) -> Template:
    """``names`` maps a field to its new name, or to "" to leave it out. A list's fields stay as they are."""
    fields = {new: field for name, field in template.fields.items() if (new := names.get(name, name))}
    lines: list[str] = []
    if template.pattern:
        pattern = read_pattern(template.pattern)
        for hole in pattern.holes:
            hole.name = names.get(hole.name, hole.name)
        lines = write_pattern(pattern)
    return from_data(template.model_dump() | {"fields": fields, "pattern": lines})
