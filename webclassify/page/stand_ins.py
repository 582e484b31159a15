"""Telling a page that stands in for an article, as a login prompt or a paywall's teaser does, from its new version."""

import re

from webclassify.page import rules
from webclassify.page.model import Page
from webclassify.page.sentences import letters

_RUN = 4  # letters
_MOST_KEPT, _MOST_KEPT_BY_TEASER = 0.6, 0.35
_LONGEST_PROMPT = 200
_PROMPT = re.compile(
    rf"{rules.EXCUSE.pattern}|会员|會員|付费|付費|订阅|注册|註冊|全文|解锁|扫码|客户端|内网|购买|vip|subscri|member|regist",
    re.IGNORECASE,
)


def stands_in_for(page: Page, stored: str) -> bool:
    """Whether most of the ``stored`` text is gone, and the page only says why it will not show it.

    A short text that says something else, such as that the notice is void, is a new version.
    """
    text = page.text or "\n".join(block.text for block in page.blocks if block.kind == "text" and not block.noise)
    lists_much = not page.text and len(page.fields.get("body", "")) > _LONGEST_PROMPT
    if text == stored or lists_much or not (before := _runs(stored)):
        return False
    shown = _runs(text if page.text else "\n".join(block.text for block in page.blocks))
    kept = len(before & shown) / len(before)
    added = "\n".join(line for line in text.splitlines() if 2 * len(_runs(line) & before) < len(_runs(line)))
    if kept > _MOST_KEPT or len(added) > _LONGEST_PROMPT or (page.text and len(added) > 3 * len(stored)):
        return False
    if added:
        return len(_PROMPT.findall(added)) > _prompts_to_expect(stored, added)
    # The prompt may have been taken for noise. A notice may also have given way to an attachment or a picture.
    is_prompted = any(_PROMPT.search(block.text) for block in page.blocks if not block.main)
    return kept < _MOST_KEPT_BY_TEASER and not page.media and (is_prompted or not text)


def _prompts_to_expect(stored: str, added: str) -> float:
    """A notice on how to register or log in uses such words anyway."""
    return 2 * len(_PROMPT.findall(stored)) * len(added) / len(stored)


def _runs(text: str) -> set[str]:
    plain = letters(text)
    return {plain[start : start + _RUN] for start in range(len(plain) - _RUN + 1)}
