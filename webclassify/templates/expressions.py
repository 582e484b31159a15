"""Users' regular expressions. RE2 runs them, in time linear in the text."""

import re
from functools import lru_cache
from typing import Any

import re2

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|.)", re.DOTALL)


@lru_cache(maxsize=1024)
def compile_expression(expression: str) -> Any:
    """Raise ``ValueError`` with the reason if RE2 cannot run it."""
    options = re2.Options()
    options.log_errors = False
    options.dot_nl = True
    # [\u4e00-\u9fa5] is how people write "a Chinese character"; RE2 spells it otherwise.
    spelt = _ESCAPE.sub(lambda found: rf"\x{{{found[1]}}}" if found[1] else found[0], expression)
    try:
        return re2.compile(spelt, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(
            f"not a regular expression that can be run ({reason}). Look-around and back-references are not supported"
        ) from error


def part_of(text: str, expression: str) -> str:
    """The first group that takes part in the first match, or the whole match, or ""."""
    found = compile_expression(expression).search(text)
    return str(next((group for group in found.groups() if group is not None), found[0])).strip() if found else ""
