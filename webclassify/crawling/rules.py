"""The ``allow`` and ``deny`` rules of a crawl's URLs."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

# Up to a comma or the end of a line, but for a comma that is escaped, or in [...] or {1,3}.
_PATTERN = re.compile(r"(?:\\.|\[\^?\]?[^\]\n]*\]|\{\d*,\d*\}|[^,，\n])+")
_BEYOND_ASCII = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+")
_LONGEST = 10_000


def url_patterns(text: str) -> tuple[str, ...]:
    """Regular expressions separated by commas or lines. Raise ``ValueError`` with what was expected."""
    from webclassify.templates.expressions import compile_expression

    if len(text) > _LONGEST:
        raise ValueError(f"at most {_LONGEST:,} characters")
    if not (patterns := tuple(filter(None, map(str.strip, _PATTERN.findall(text))))):
        raise ValueError("regular expressions separated by commas")
    for pattern in patterns:
        try:
            compile_expression(pattern)
        except ValueError:
            raise ValueError(
                r"regular expressions such as /login,\.pdf$ with no look-around or back-references "
                f"({pattern} is not one)"
            ) from None
    return patterns


@dataclass(frozen=True)
class UrlRules:
    """``deny`` holds for every request but a seed's. ``allow`` picks the links that are followed.

    So what a page needs, its later parts and its files, need not be allowed.
    """

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.allow or self.deny)

    def refusal(self, url: str, *, is_link: bool = True) -> str | None:
        """Why the URL is not to be fetched, if so: the name of its stat."""
        if self.deny and _matches(self.deny, url):
            return "denied"
        return "not allowed" if is_link and self.allow and not _matches(self.allow, url) else None


def _matches(patterns: tuple[str, ...], url: str) -> bool:
    """Anywhere in the URL: as it is sent, or as a browser shows it, with its Chinese unescaped.

    A pattern also matches its own text, as people paste a part of a URL with its question mark.
    """
    from webclassify.templates.expressions import compile_expression

    spellings = {url, _BEYOND_ASCII.sub(lambda escapes: unquote(escapes[0]), url)}
    return any(one in text or compile_expression(one).search(text) for one in patterns for text in spellings)
