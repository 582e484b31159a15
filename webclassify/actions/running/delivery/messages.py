"""What each kind of webhook is sent: its body, its signature, its limits, and how it says no."""

import base64
import hmac
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from webclassify.actions.running.delivery.report import Entry, Report, Trouble, is_web_link, one_line
from webclassify.actions.running.delivery.wording import Wording

JSON_VERSION = 1
# These bound a line, so that any one line fits in the smallest message.
_LONGEST_TITLE, _LONGEST_NOTE, _LONGEST_LINK = 150, 120, 1800
# The chat apps' markdown has no dependable escape, so its marks are replaced by their full-width twins.
_INERT = {ord(mark): ord(mark) + 0xFEE0 for mark in "\\`*_[]<>#~|&@"}


@dataclass(frozen=True)
class Message:
    body: bytes
    query: dict[str, str] = field(default_factory=dict, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)


class Webhook:
    """Plain JSON, and what the other kinds have in common."""

    hosts: tuple[str, ...] = ()
    max_bytes = 1_000_000
    max_items = 200
    pause_seconds = 0.0
    takes_secret = True
    is_for_people = False
    code_field: str | None = None  # of the reply, where 0 means that the message was taken
    content_codes: tuple[str, ...] = ()  # by which it refuses a message for what that says

    def message(self, report: Report, secret: str | None, unix_time: float) -> Message:
        told = {
            "entries": [entry.fields for entry in report.entries],
            "broken": [trouble.fields for trouble in report.troubles if not trouble.has_ended],
            "recovered": [trouble.fields for trouble in report.troubles if trouble.has_ended],
            "health": report.health and asdict(report.health),
        }
        body = _encoded({"version": JSON_VERSION, "digest": report.title, **told})
        signature = {"X-Webclassify-Signature": f"sha256={_hmac(secret, body).hex()}"} if secret else {}
        return Message(body, headers=signature)

    def split(self, report: Report) -> Iterator[Report]:
        """Parts that each fit in a message, in order. The troubles and the health come last."""
        items: list[Entry | Trouble] = []
        for item in (report.for_a_reader() if self.is_for_people else report).items:
            if isinstance(item, Entry) and not self._fits(report, [item]):
                item = item.bare
            if items and not self._fits(report, [*items, item]):
                yield report.part(items)
                items = []
            items.append(item)
        yield report.part(items, is_last=True)

    def _fits(self, report: Report, items: list[Entry | Trouble]) -> bool:
        size = len(self.message(report.part(items, is_last=True), "room for a signature", 2e9).body)
        return size <= self.max_bytes and len(items) <= self.max_items


class DingTalk(Webhook):
    hosts = ("oapi.dingtalk.com",)
    max_bytes = 20_000
    max_items = 40
    pause_seconds = 3.1  # 20 messages a minute
    is_for_people = True
    code_field = "errcode"
    content_codes = ("430101", "430102", "430103", "430104")

    def message(self, report: Report, secret: str | None, unix_time: float) -> Message:
        body = _encoded({"msgtype": "markdown", "markdown": {"title": report.title, "text": _markdown(report, "\n\n")}})
        if not secret:
            return Message(body)
        timestamp = str(int(unix_time * 1000))
        sign = base64.b64encode(_hmac(secret, f"{timestamp}\n{secret}".encode())).decode()
        return Message(body, query={"timestamp": timestamp, "sign": sign})


class WeCom(Webhook):
    hosts = ("qyapi.weixin.qq.com",)
    max_bytes = 4096
    pause_seconds = 3.1  # 20 messages a minute
    takes_secret = False
    is_for_people = True
    code_field = "errcode"

    def message(self, report: Report, secret: str | None, unix_time: float) -> Message:
        return Message(_encoded({"msgtype": "markdown", "markdown": {"content": _markdown(report, "\n")}}))


class Feishu(Webhook):
    hosts = ("open.feishu.cn", "open.larksuite.com")
    max_bytes = 20_000
    max_items = 40
    pause_seconds = 0.7  # 100 messages a minute
    is_for_people = True
    code_field = "code"
    content_codes = ("230022", "230028")

    def message(self, report: Report, secret: str | None, unix_time: float) -> Message:
        paragraphs = [
            [
                {"tag": "a", "text": text, "href": line.link}
                if place == 1 and line.link
                else {"tag": "text", "text": text}
                for place, text in enumerate([line.mark, line.text, line.note and f" {line.note}"])
                if text
            ]
            for line in _lines(report)
        ]
        payload = {"msg_type": "post", "content": {"post": {"zh_cn": {"title": report.title, "content": paragraphs}}}}
        if secret:
            # Unlike DingTalk's: the time and the secret are the key, and the message is empty.
            timestamp = str(int(unix_time))
            payload |= {"timestamp": timestamp, "sign": base64.b64encode(_hmac(f"{timestamp}\n{secret}", b"")).decode()}
        return Message(_encoded(payload))


WEBHOOKS = {"json": Webhook(), "dingtalk": DingTalk(), "wecom": WeCom(), "feishu": Feishu()}


class _Line(NamedTuple):
    text: str
    style: str = ""  # in markdown, around the text
    mark: str = ""
    link: str | None = None
    note: str = ""


def _lines(report: Report) -> Iterator[_Line]:
    say = Wording(report)
    for section, entries in report.sections:
        if {entry.section for entry in report.entries} != {"other"}:
            yield _Line(say.word(section), "**")
        for entry in entries:
            yield _headline(say.mark(entry), entry.title.strip() or say.word("untitled"), entry.url, say.origin(entry))
            # The wide space keeps a line that starts with "1." or "-" from becoming a list.
            yield from (_Line(f"　{_inert(line, _LONGEST_TITLE)}") for line in say.details(entry))
    for trouble in report.troubles:
        yield _headline(say.mark(trouble), trouble.source, trouble.url, say.note(trouble))
    if report.health:
        yield _Line(say.health() if report.items else f"{say.word('nothing')} {say.health()}")


def _headline(mark: str, title: str, url: str | None, note: str) -> _Line:
    link = quote(url or "", safe="%/:?=&#+,;~$!", errors="replace")
    shown = link if is_web_link(link) and len(link) <= _LONGEST_LINK else None
    return _Line(_inert(title, _LONGEST_TITLE), "", f"【{mark}】", shown, _inert(note, _LONGEST_NOTE))


def _inert(text: str, longest: int) -> str:
    return one_line(text, longest).translate(_INERT)


def _markdown(report: Report, line_break: str) -> str:
    lines = (
        f"{mark}[{text}]({link}) {note}" if link else f"{mark}{style}{text}{style} {note}".rstrip()
        for text, style, mark, link, note in _lines(report)
    )
    return line_break.join([f"### {_inert(report.title, _LONGEST_NOTE)}", *lines])


def _encoded(payload: dict[str, Any]) -> bytes:
    return json.dumps(payload, ensure_ascii=False, default=datetime.isoformat).encode(errors="replace")


def _hmac(key: str, message: bytes) -> bytes:
    return hmac.digest(key.encode(), message, "sha256")
