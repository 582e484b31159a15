"""What a template holds. docs/formats.md describes each key."""

from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints

from webclassify.templates.expressions import compile_expression
from webclassify.templates.pattern import shared_pattern
from webclassify.templates.selectors import compile_selector

VERSION = 1
MAX_SELECTOR = 2000  # characters, of a regular expression too
MAX_CHOICES = 50
MAX_FIELDS = 500


def _runnable_selector(selector: str) -> str:
    compile_selector(selector)
    return selector


def _runnable_expression(expression: str) -> str:
    compile_expression(expression)
    return expression


def _readable_pattern(lines: list[str]) -> list[str]:
    if lines:
        shared_pattern(tuple(lines))
    return lines


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


_Text = Annotated[str, StringConstraints(min_length=0)]  # a constraint makes pydantic refuse a lone surrogate
_Typed = Annotated[str, StringConstraints(min_length=1, max_length=MAX_SELECTOR)]
_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
_Selector = Annotated[_Typed, AfterValidator(_runnable_selector)]
_Expression = Annotated[_Typed, AfterValidator(_runnable_expression)]
_Selectors = Annotated[list[_Selector], pydantic.Field(max_length=MAX_CHOICES), BeforeValidator(_one_or_more)]
_Expressions = Annotated[list[_Expression], pydantic.Field(max_length=MAX_CHOICES), BeforeValidator(_one_or_more)]
_Pattern = Annotated[list[_Text], AfterValidator(_readable_pattern)]
FieldType = Literal["text", "body", "url", "date"]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Field(_Part):
    """Where a value is, and how to read it. The first selector that gives a value is used."""

    select: _Selectors
    type: FieldType = "text"
    attribute: _Name | None = None
    match: _Expression | None = None
    split: _Expression | None = None
    omit: _Selectors = []
    many: bool = False
    required: bool = True

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_selectors_alone(cls, value: Any) -> Any:
        return {"select": value} if isinstance(value, str | list) else value

    @pydantic.field_validator("select")
    @classmethod
    def _has_a_selector(cls, selectors: list[str]) -> list[str]:
        if not selectors:
            raise ValueError("give at least one selector")
        return selectors


_Fields = Annotated[dict[_Name, Field], pydantic.Field(max_length=MAX_FIELDS)]


class ListSection(_Part):
    """The rows of a list page. The field ``link`` leads to a detail page; ``key`` tells rows without one apart."""

    rows: _Selectors
    fields: _Fields
    key: Annotated[list[_Name], BeforeValidator(_one_or_more)] = []
    next: Field | None = None

    @pydantic.model_validator(mode="after")
    def _rows_can_be_told_apart(self) -> Self:
        if not self.rows:
            raise ValueError("rows needs at least one selector")
        if unknown := [name for name in self.key if name not in self.fields]:
            raise ValueError(f"the key {unknown[0]!r} is not one of the list's fields")
        if not self.key and "link" not in self.fields:
            raise ValueError("give the rows a field named link, or a key if they have no detail page")
        return self


class UrlFilter(_Part):
    include: _Expressions = []
    exclude: _Expressions = []

    def allows(self, url: str) -> bool:
        """Whether ``url`` matches an ``include``, if there is any, and no ``exclude``."""
        included = not self.include or any(compile_expression(rule).search(url) for rule in self.include)
        return included and not any(compile_expression(rule).search(url) for rule in self.exclude)


class Template(_Part):
    version: Literal[1] = 1
    name: _Text = ""
    urls: UrlFilter = UrlFilter()
    fields: _Fields = {}
    pattern: _Pattern = []
    list: ListSection | None = None

    @property
    def field_names(self) -> tuple[str, ...]:
        """The names that ``apply`` gives, in order."""
        names = shared_pattern(tuple(self.pattern)).names if self.pattern else []
        return tuple(dict.fromkeys([*self.fields, *names]))
