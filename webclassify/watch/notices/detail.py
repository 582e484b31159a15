"""A notice, from its page and from what its list said of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from html import escape
from itertools import islice, pairwise

from webclassify.page import Media, Page, join_parts, read_page, rules
from webclassify.page.dates import find_date
from webclassify.page.decoding import decode
from webclassify.page.filetypes import is_attachment
from webclassify.page.gates import is_gate, look_of
from webclassify.page.noise import is_noise
from webclassify.page.sentences import letters
from webclassify.templates import Document, Template, TemplateMismatchError, apply
from webclassify.templates.shown_text import paragraphs
from webclassify.watch.notices.cells import MAX_TITLE, clean_title, uncut
from webclassify.watch.notices.model import Row
from webclassify.watch.notices.templated import DATE, TEXT, TITLE, named

_TAG = re.compile(r"^(?:[\[【][^\]】]{1,12}[\]】]\s*)+")
_ALERT = re.compile(r"""alert\(\s*["']([^"']{1,100})""")
_FEW_LINES = 3
_NO_TEXT = re.compile(r"[\d:：]|^\W*$")
_ALERT_PAGE_SIZE = 2000
_WITHDRAWN = re.compile(
    r"(?:信息|文章|内容|公告|通知|文件|稿件|页面|[帐账]号).{0,10}"
    r"(?:不存在|无法(?:查看|显示)|已经?(?:被.{0,3})?(?:删除|移除|撤[销回稿下]|下[线架]|屏蔽|注销|过期|失效))"
)


@dataclass
class Notice:
    page: Page
    is_recognised: bool  # the page shows the row's title, or at least a dated article: it is no login or error page
    fields: dict[str, list[str]]
    misfit: str | None = None  # why the template's fields could not be read
    shows_title: bool = False  # or fits the template
    is_gate: bool = False
    look: int = 0


def read_notice(parts: Sequence[tuple[str, str, bytes]], row: Row, template: Template | None, now: datetime) -> Notice:
    """``parts`` are the URL, content type and bytes of each page of the notice.

    Nothing is learned from the site's other pages, so the same bytes always give the same notice.
    """
    url, content_type, data = parts[0]
    page = read_page(data, url, content_type=content_type, fetched_at=now)
    shown = page.title if page.page_type == "topic" and _is_same(page.title, row.title) else None
    if not shown and (shown := _headline(paragraphs(Document(data).root), row.title, page.title)):
        page = _read_as_article(parts[0], shown, now)
    is_recognised = bool(shown or (page.page_type == "topic" and page.published_at))
    is_barred, look = not shown and is_gate(page, data, row.title), look_of(page)
    page.not_found = not shown and not is_barred and (page.not_found or _says_withdrawn(page, data))
    page = join_parts([page, *(_read_as_article(part, page.title, now) for part in parts[1:])])
    page.text = page.text or (_under_headline(Document(data), shown) if shown else "")
    is_whole = bool(row.title) and uncut(row.title) == row.title
    page.title = shown or (row.title if is_whole or not is_recognised else page.title) or page.title
    page.published_at = _date(page.published_at, row.published_at)
    notice = Notice(page, is_recognised and not is_barred, {}, shows_title=bool(shown), is_gate=is_barred, look=look)
    if template and template.field_names and not page.not_found:
        _apply(template, parts, notice)
    _complete(page)
    return notice


def file_notice(url: str, row: Row, name: str, text: str) -> Notice:
    """For a row that links straight to a file."""
    stem = name.rpartition(".")[0]
    title = row.title or stem
    if uncut(title) != title:
        title = _headline([stem, *text.splitlines()[:5]], title, "") or title
    page = Page(url, title=title, text=text, published_at=row.published_at, media=[Media(url, "attachment", name)])
    _complete(page)
    return Notice(page, True, {})


def _is_same(title: str, listed: str) -> bool:
    own, stem = letters(title), letters(uncut(listed))
    return bool(stem) and own == stem and uncut(listed) == listed


def _headline(lines: Sequence[str], listed: str, detected: str) -> str | None:
    """The line that is the row's title: in full where the list cut it, without the list's tag, or since corrected."""
    stems = [stem for stem in dict.fromkeys(letters(uncut(t)) for t in (listed, _TAG.sub("", listed))) if len(stem) > 1]
    short = [clean_title(line) for line in lines if len(line) <= MAX_TITLE]
    whole = [line for line in [*short, *map("".join, pairwise(short))] if letters(line) in stems]
    own = letters(detected)
    if own.startswith(tuple(stems)) and uncut(listed) != listed and own in letters("".join(short)):  # on several lines
        return detected
    if whole and uncut(listed) == listed and not letters(detected).startswith(letters(whole[0])):
        return whole[0]
    begun = [line for line in short if letters(line).startswith(tuple(stems)) and not line.endswith(("。", "…", "..."))]
    if detected in begun or (
        detected in short and stems and _is_alike(letters(detected), stems[0]) and not whole + begun
    ):
        return detected
    return next(iter(whole + begun), None)


def _is_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one, other).ratio() > 0.6


def _read_as_article(part: tuple[str, str, bytes], title: str, now: datetime) -> Page:
    """A page that a column lists is an article however little it says: declare its headline, as such a page would."""
    url, content_type, data = part
    declared = f'<meta name="ArticleTitle" content="{escape(title)}">'.encode("ascii", "xmlcharrefreplace")
    page = read_page(data + declared, url, content_type=content_type, fetched_at=now)
    if page.page_type == "hub":
        links = (link for link in page.links if not page.blocks[link.block].noise)
        page.media = [Media(a.url, "attachment", a.anchor) for a in links if is_attachment(a.url, a.anchor)]
        page.text = "\n".join(block.text for block in page.blocks if block.kind == "text" and not block.noise)
    return page


def _under_headline(document: Document, title: str) -> str:
    """A text as short as 详见附件 passes for a label, and is found only by its place."""
    links = set(document.root.iter("a"))
    texts = document.root.xpath("//body//*[not(self::a)][normalize-space(text()) = $title]", title=title)
    for holder in islice(texts[0].iterancestors(), 2) if texts else ():
        lines = paragraphs(holder, links)
        if title in lines and (below := lines[lines.index(title) + 1 :][:_FEW_LINES]):
            return "\n".join(line for line in below if not is_noise(line) and not _NO_TEXT.search(line))
    return ""


def _says_withdrawn(page: Page, data: bytes) -> bool:
    said = "\n".join(block.text for block in page.blocks if block.kind == "text" and not block.noise)
    alerts = _ALERT.findall(decode(data)[0]) if len(data) < _ALERT_PAGE_SIZE else []
    return len(said) < rules.NOT_FOUND_SIZE and any(
        _WITHDRAWN.search(text) or rules.NOT_FOUND.search(text) for text in (said, *alerts)
    )


def _date(own: str | None, listed: str | None) -> str | None:
    """The list's, which cannot be a date from the text. The page adds the time, or a year that the list left out."""
    return (
        max(own, listed, key=len)
        if own and own[:10] == (listed or "")[:10] and listed
        else (own if not listed or (own and own[5:10] == listed[5:10]) else listed)
    )


def _apply(template: Template, parts: Sequence[tuple[str, str, bytes]], notice: Notice) -> None:
    try:
        values = [apply(template, data, url) for url, _, data in parts]
    except TemplateMismatchError as error:
        notice.misfit = str(error).rstrip(".")
        return
    notice.fields, notice.is_recognised, notice.shows_title = values[0], not notice.is_gate, not notice.is_gate
    page = notice.page
    page.title = named(values[0], TITLE) or page.title
    page.published_at = find_date(named(values[0], DATE)) or page.published_at
    page.text = "\n".join(filter(None, (named(part, TEXT) for part in values))) or page.text


def _complete(page: Page) -> None:
    page.page_type = "topic"
    page.fields = page.fields | {"title": page.title, "body": page.text}
