"""Templates as JSON text and files."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from webclassify.files import read_text, write_bytes
from webclassify.templates.errors import TemplateError
from webclassify.templates.model import VERSION, Template

MAX_CHARACTERS = 5_000_000

_WORDING = {
    "extra_forbidden": "there is no such key",
    "string_unicode": "it holds a code that is not a character",
    "missing": "this key is needed",
    "model_type": "should be an object, in { }",
    "dict_type": "should be an object, in { }",
}


def load(path: Path) -> Template:
    return from_text(read_text(path), source=str(path))


def save(template: Template, path: Path) -> None:
    write_bytes(path, to_text(template).encode())


def to_text(template: Template) -> str:
    data = {"version": VERSION} | template.model_dump(exclude_defaults=True)
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


def from_text(text: str, source: str = "The template") -> Template:
    """Raise ``TemplateError``, naming the line or the key, if ``text`` is no template."""
    if len(text) > MAX_CHARACTERS:
        raise TemplateError(f"{source} has more than {MAX_CHARACTERS:,} characters.")
    try:
        data = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        hint = r" Write a backslash twice, as in \\d." if "escape" in error.msg else ""
        raise TemplateError(
            f"{source} is not JSON: line {error.lineno}, column {error.colno}: {error.msg}.{hint}"
        ) from error
    except RecursionError as error:
        raise TemplateError(f"{source} is nested too deeply.") from error
    except ValueError as error:
        raise TemplateError(f"{source}: {error}.") from error
    if not isinstance(data, dict) or "version" not in data:
        raise TemplateError(f'{source} is not a template: it should be an object with "version": {VERSION}.')
    if isinstance(data["version"], int) and data["version"] > VERSION:
        raise TemplateError(f"{source} has version {data['version']}; this webclassify reads {VERSION}. Upgrade it.")
    return from_data(data, source)


def from_data(data: dict[str, Any], source: str = "The template") -> Template:
    """Build a template from plain values, such as a form's, with the errors of ``from_text``."""
    try:
        template = Template.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"]).lstrip(".")
        reason = _WORDING.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        raise TemplateError(f"{source}, at {place or 'the top'}: {reason}.") from error
    if not (template.fields or template.pattern or template.list or template.urls.include or template.urls.exclude):
        raise TemplateError(f"{source} is empty: give it fields, a list, a pattern or urls.")
    return template


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two equal keys, and a copied field would silently replace the first."""
    data = dict(pairs)
    if len(data) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return data
