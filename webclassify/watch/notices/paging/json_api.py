"""A list that an inline script fetches, with jQuery, axios, ``fetch`` or ``XMLHttpRequest``.

Only a call counts that the page makes when it is shown, or that its pager makes, and whose reply it uses.
The request is worked out for the first page and for the second. The numbers in which the two differ, such as a page
number or an offset, go on by the same amounts.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from webclassify.page.controls import names_a_change
from webclassify.watch.notices.expressions import (
    PLACEHOLDER,
    Evaluation,
    JsonText,
    Unknown,
    as_json,
    as_number,
    as_text,
)
from webclassify.watch.notices.flow import trace
from webclassify.watch.notices.model import FORM, Batch, Reply, Step
from webclassify.watch.notices.pagers import own_next_controls
from webclassify.watch.notices.paging.payloads import link_patterns, rows_of_payload
from webclassify.watch.notices.targets import handler_of

NAME = "json"

_MOST_GUESSES = 3
_JSON = "application/json"
_CALL = re.compile(r"(?<![\w$])(ajax|getJSON|get|post|fetch|axios|request|open|render|load)\s*+\(")
_SEND = re.compile(r"\.send\s*+\(")
_PAGE = r"(?:cur(?:r|rent)?|now|to)?_?page_?(?:no|num|number|index|idx|now)?|cur(?:r|rent)?|pn?|pg"
_PAGE_NAME = re.compile(_PAGE, re.IGNORECASE)
_PAGE_VALUE = re.compile(rf'((?<!\w)(?:{_PAGE})"?[=:]"?)([01])(?!\d)', re.IGNORECASE)
_NUMBERS = re.compile(r"([0-9]{1,18})")
_LISTS = re.compile(r"list|query|search|news|article|notice|\.json", re.IGNORECASE)
_COUNTS = re.compile(r"(?<![a-z])(?:login|visit|count|hits?(?![a-z]))")


class _Request(NamedTuple):
    url: str
    body: str | None
    content_type: str


def begin(reply: Reply) -> Batch | None:
    guesses = sorted(_guesses(reply), key=lambda guess: -guess[0])[:_MOST_GUESSES]
    step, patterns = None, link_patterns(reply) if guesses else []
    for _, first, second in reversed(guesses):
        state = {"base": reply.url, "links": patterns, "first": first, "second": second, "index": 0}
        step = Step(*first, state=state, otherwise=step)
    return Batch([], step, is_sure=guesses[0][0] >= 4) if step else None


def read(reply: Reply) -> Batch:
    state = reply.step.state
    rows = rows_of_payload(reply.text, state["base"], state["links"], reply.now)
    if not rows or not state["second"]:
        return Batch(rows, None)
    index, first, second = state["index"] + 1, _Request(*state["first"]), _Request(*state["second"])
    url, body = (
        _continued(first.url, second.url, index),
        first.body and _continued(first.body, second.body or "", index),
    )
    return Batch(rows, replace(reply.step, url=url, body=body, state=state | {"index": index}, otherwise=None))


def _continued(first: str, second: str, index: int) -> str:
    pairs = zip(_NUMBERS.split(first), _NUMBERS.split(second), strict=False)
    return "".join(a if a == b else str(int(a) + index * (int(b) - int(a))) for a, b in pairs)


def _guesses(reply: Reply) -> Iterator[tuple[int, _Request, _Request | None]]:
    """Each call's promise, its first request, and its second if it has pages."""
    calls = [call for call in reply.scripts.find(_CALL) if _request(call, Evaluation(reply.scripts), reply)]
    running = _running(reply, calls) if calls else {}
    for call in (call for call in calls if running.get(call.start())):
        evaluation = Evaluation(reply.scripts, runs=running.__contains__)
        if not (plain := _request(call, evaluation, reply)) or _changes_something(plain):
            continue
        listing = bool(_LISTS.search(plain.url.split("/", 3)[-1]))
        if paged := _by_variable(call, evaluation, reply):
            yield 4 + listing, *paged
        elif _is_whole(plain) and (second := _by_parameter(plain)) != plain:
            yield 2 + listing, plain, second
        elif _is_whole(plain) and listing:
            yield 1, plain, None


def _running(reply: Reply, requests: list[re.Match[str]]) -> dict[int, bool]:
    """The calls of the page's own functions are traced too, as they give parameters their values."""
    scripts, on_load = reply.scripts, reply.document.root.xpath("//@onload | //@ng-init | //@x-init")
    started = ";".join([*on_load, *map(handler_of, own_next_controls(reply))])
    own = [at - 1 for function in scripts.functions.values() for at in scripts.calls_of(function)]
    return trace(scripts.source, started, [*own, *(call.start() for call in requests)])


def _changes_something(request: _Request) -> bool:
    name = request.url.partition("?")[0].split("/")[-1]
    return bool(_COUNTS.search(name)) or names_a_change(request.url, request.body)


def _by_variable(call: re.Match[str], plain: Evaluation, reply: Reply) -> tuple[_Request, _Request] | None:
    """Find the variable that holds the page: one so named, or else a parameter that starts at 0 or 1."""
    used = plain.used
    parameters = [n for n, value in used.items() if value in (0, 1) and reply.scripts.function_with(n, call.end())]
    unknown = [name for name, value in used.items() if value == Unknown(name)]
    for name in islice([*filter(_PAGE_NAME.fullmatch, used), *parameters, *unknown], 6):
        start = 0 if as_number(used[name]) == 0 else 1
        pages = (Evaluation(reply.scripts, {name: number}, plain.runs) for number in (start, start + 1))
        first, second = (_request(call, evaluation, reply) for evaluation in pages)
        if not (first and second and _is_whole(first) and _differ_in_numbers(first, second)):
            continue
        if name not in unknown or _PAGE_NAME.fullmatch(name) or _by_parameter(first) == second:
            return first, second
    return None


def _by_parameter(first: _Request) -> _Request:
    def raised(text: str) -> str:
        return _PAGE_VALUE.sub(lambda found: f"{found[1]}{int(found[2]) + 1}", text)

    return first._replace(url=raised(first.url), body=first.body and raised(first.body))


def _differ_in_numbers(first: _Request, second: _Request) -> bool:
    return first != second and all(
        _NUMBERS.split(a or "")[::2] == _NUMBERS.split(b or "")[::2] for a, b in zip(first, second, strict=True)
    )


def _is_whole(request: _Request) -> bool:
    return "%E2%80%B9" not in request.url  # the mark of an unknown part, as a URL spells it


def _request(call: re.Match[str], evaluation: Evaluation, reply: Reply) -> _Request | None:
    name, arguments = call[1], evaluation.arguments(call.end())
    method: Any = "post" if name == "post" else "get"
    if name == "open":
        if len(arguments) < 2 or as_text(arguments[0]).lower() not in ("get", "post"):
            return None
        send = _SEND.search(reply.scripts.source, call.end(), call.end() + 2000)
        method, url, options = (
            *arguments[:2],
            {"data": next(iter(evaluation.arguments(send.end())), None) if send else None},
        )
    elif arguments and isinstance(arguments[0], dict):
        url, options = arguments[0].get("url"), arguments[0]
    else:
        url, second = [*arguments, None, None][:2]
        takes_options = name in ("ajax", "fetch", "axios") or (isinstance(second, dict) and "params" in second)
        options = second if takes_options and isinstance(second, dict) else {"data": second}
    if not isinstance(url, str) or not re.search(r"[/.?]", url):
        return None
    method = as_text(options.get("type") or options.get("method") or method).lower()
    data = next((options[key] for key in ("data", "body", "where") if isinstance(options.get(key), dict | str)), "")
    if name == "render":  # a layui table adds its own paging
        data = {"page": 1, "limit": as_number(options.get("limit")) or 10} | (data if isinstance(data, dict) else {})
    is_axios = re.search(
        r"(?:axios|\$http)\.?$",
        reply.scripts.source[max(0, call.start() - 6) : call.end(1) - len(name) * (name != "axios")],
    )
    if method == "post" and is_axios and isinstance(data, dict):
        data = as_json(data)
    query = [as_text(options.get("params")), "" if method == "post" else as_text(data)]
    for part in filter(None, query):
        url += ("&" if "?" in url else "?") + part
    # An unknown start is the site's root, and an unknown value an empty search box or a time stamp.
    address = reply.document.resolve(re.sub(rf"^{PLACEHOLDER.pattern}/?|(?<==){PLACEHOLDER.pattern}", _blank, url))
    if not address or method not in ("get", "post"):
        return None
    body = PLACEHOLDER.sub("", as_text(data)) if method == "post" else None
    return _Request(address, body, _JSON if isinstance(data, JsonText) else FORM)


def _blank(found: re.Match[str]) -> str:
    return "" if found.start() else "/"
