"""Read a webhook's reply: status 200 alone does not show that a message was taken."""

import json
import re
from typing import Any, NamedTuple

from webclassify.actions.running.delivery.messages import Webhook
from webclassify.page.filetypes import html_kind
from webclassify.page.tree import parse

_CODES = ("errcode", "errorcode", "errno", "code", "retcode", "ret", "statuscode", "status")
_MESSAGES = ("errmsg", "msg", "message", "error", "errors", "description", "status", "result")
_THANKS = re.compile(
    r"\W*(?:ok(?:ay)?|success\w*|received|accepted|queued|done|thanks?(?: you)?"
    r"|\w{0,4}(?<![不未])成功|已?收到|已接收)\W*",
    re.I,
)
_COMPLAINT = re.compile(
    r"^\W*(?:err|fail|invalid|unauthori[sz]ed|forbidden|(?:access )?denied)|\b(?:please|must) (?:log|sign) ?in"
    r"|失败|错误|无效|无权|[请未先].{0,2}登[录陆]",
    re.I,
)


class Refusal(NamedTuple):
    cause: str
    is_of_content: bool = False  # so the same message will never be taken, but others may


def refusal_in(webhook: Webhook, status: int, reply: bytes) -> Refusal | None:
    try:
        answer = json.loads(reply)
    except (ValueError, RecursionError):
        answer = None
    fields = {name.lower().replace("_", ""): value for name, value in answer.items()} if type(answer) is dict else {}
    code = fields.get(webhook.code_field or "")
    if code not in (None, 0, "0"):
        return Refusal(f"error {code}, {_message(fields)}", str(code) in webhook.content_codes)
    if status >= 300:
        return Refusal(f"HTTP {status}")
    if webhook.code_field:
        missing = Refusal(f"its reply has no {webhook.code_field}. Check the URL and the format.")
        return missing if code is None else None
    cause = _error_in_text(reply) if answer is None else _error_in_fields(fields)
    return Refusal(cause) if cause else None


def _error_in_fields(fields: dict[str, Any]) -> str | None:
    """By the usual conventions. Some servers mean success by the code 1, so words of success come before a code."""
    flags = [fields[name] for name in ("ok", "success", "status") if isinstance(fields.get(name), bool)]
    error = fields.get("error") or fields.get("errors")
    if not all(flags) or (error and not _is_success(error)):
        return f"error, {_message(fields)}"
    if flags:
        return None
    for code in map(fields.get, _CODES):
        if isinstance(code, str) and _COMPLAINT.search(code):
            return f"error, {_message(fields)}"
        if re.fullmatch(r"-?\d+", str(code)) and not _is_success(code):
            is_thanked = _THANKS.fullmatch(_message(fields)) or (int(str(code)) == 1 and not _message(fields))
            return None if is_thanked else f"error {code}, {_message(fields)}"
    return None


def _error_in_text(reply: bytes) -> str | None:
    """A login page may be an empty shell in any language, so a web page counts only if it is a bare word of thanks."""
    text = reply.decode(errors="replace").strip()
    if html_kind(reply) or re.search("<(?:form|input|script)", text, re.I):
        page = parse(text[:2000])
        if not page.css_first("form, input, script") and page.body and _THANKS.fullmatch(page.body.text()):
            return None
        return "it answered with a web page, such as a login page. Check the URL."
    return text if _COMPLAINT.search(text) else None


def _is_success(value: object) -> bool:
    return bool(re.fullmatch(r"0+|20\d", str(value)) or _THANKS.fullmatch(str(value)))


def _message(fields: dict[str, Any]) -> str:
    return next((str(fields[name]) for name in _MESSAGES if isinstance(fields.get(name), str | dict | list)), "")
