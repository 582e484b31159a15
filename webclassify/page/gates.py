"""Telling a gate from the page that was asked for: a firewall, a captcha, a login form or a notice of maintenance."""

import re
import zlib

from webclassify.page.model import Page
from webclassify.page.sentences import letters

_MOST_LETTERS, _MOST_LINKS = 500, 8
_LEAST_TITLE = 6  # letters; a shorter link, such as 详情, promises no headline
_BARRIER = re.compile(
    r"拦截|攔截|防火墙|防火牆|(?:安全|人机|滑[块动]|身份|完成)验证|验证码|驗證碼|(?:访问|请求|操作).{0,6}(?:频繁|过快|异常|受限|被?拒绝)"
    r"|(?:系统|网站|站点|服务器?|平台).{0,6}(?:维护|升级|繁忙|不可用)|(?:维护|升级)中|请先?登[录陆]|登[录陆]后"
    r"|captcha|firewall|\bwaf\b|access denied|been blocked|(?:checking|verify).{0,20}(?:browser|human)"
    r"|(?:under|for) maintenance|temporarily unavailable|(?:log|sign) in to",
    re.IGNORECASE,
)
_TO_THE_VISITOR = re.compile(r"[您你请請]|稍[后後候]|\b(?:your?|please)\b", re.IGNORECASE)
_CHALLENGE = re.compile(rb"document\s*(?:\.\s*cookie|\[\s*.cookie.\s*\])\s*=|\beval\s*\(")
_VARYING = re.compile(r"\d{1,2}:\d\d(?::\d\d)?|\d+(?:\.\d+){3}|[0-9a-f-]{8,}", re.IGNORECASE)


def is_gate(page: Page, data: bytes, expected_title: str = "") -> bool:
    """By its words, or by a script that must be run to pass. An article about such things has its link's title."""
    if is_blank(page):
        return bool(_CHALLENGE.search(data))
    if not may_be_gate(page, expected_title):
        return False
    said = _all_of(page)
    return bool(_BARRIER.search(said) and (_TO_THE_VISITOR.search(said) or len(letters(said)) < 40))


def may_be_gate(page: Page, expected_title: str) -> bool:
    """It is small, leads almost nowhere, and is not what its link promised."""
    if len(page.links) > _MOST_LINKS or len(shown := letters(_all_of(page))) > _MOST_LETTERS:
        return False
    promised = letters(expected_title)
    return not (len(promised) >= _LEAST_TITLE and promised[: 2 * _LEAST_TITLE] in shown)


def is_blank(page: Page) -> bool:
    return not (page.text or page.links or page.media or page.refresh_url or any(block.text for block in page.blocks))


def promises_a_title(anchor: str) -> bool:
    return len(letters(anchor)) >= _LEAST_TITLE


def look_of(page: Page) -> int:
    """The same for one gate at any address: without the times and the incident numbers that it shows."""
    words = letters(_VARYING.sub("", _all_of(page)))
    return zlib.crc32(" ".join([words, *(medium.url for medium in page.media)]).encode())


def _all_of(page: Page) -> str:
    return "\n".join([page.title, *(f"{block.heading}\n{block.text}" for block in page.blocks)])
