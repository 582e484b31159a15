"""A template, printed for a person."""

from collections.abc import Iterator, Mapping

from webclassify.templates.model import Field, Template


def describe(template: Template) -> str:
    lines = [f"Template {template.name}".rstrip()]
    lines += (f"Only URLs that match {rule}" for rule in template.urls.include)
    lines += (f"No URLs that match {rule}" for rule in template.urls.exclude)
    if section := template.list:
        lines += ["", f"List, with rows at {' or else '.join(section.rows)}", *_fields(section.fields)]
        lines += [f"Rows are told apart by {', '.join(section.key)}"] if section.key else []
        lines += _fields({"Next page": section.next}) if section.next else []
    if template.fields:
        lines += ["", "Fields", *_fields(template.fields)]
    if template.pattern:
        lines += [
            "",
            "Pattern (? optional, + repeated, * both, = fixed, ... free text, ! required)",
            *template.pattern,
        ]
    return "\n".join(lines)


def _fields(fields: Mapping[str, Field]) -> Iterator[str]:
    for name, field in fields.items():
        notes = [field.type, *["many"] * field.many, *["optional"] * (not field.required)]
        yield f"  {name} ({', '.join(notes)})"
        yield from (f"    {'or' if number else 'at'} {selector}" for number, selector in enumerate(field.select))
        steps = {"attribute": field.attribute, "without": ", ".join(field.omit), "match": field.match}
        yield from (f"    {step} {value}" for step, value in (steps | {"split at": field.split}).items() if value)
