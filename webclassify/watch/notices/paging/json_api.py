"""A list whose rows a script fetches, by ``XMLHttpRequest``, ``fetch`` or JSONP.

Only a request counts that the page makes when it is shown, or that its pager makes, and whose reply it uses. The
script is given the reply, and the pager is pressed again. Once two requests differ only in numbers, such as a page
number or an offset, these go on by the same amounts.
"""

import json
import re
from dataclasses import replace

from webclassify.watch.notices.detection import find_lists
from webclassify.watch.notices.model import Batch, Reply, Row, Step
from webclassify.watch.notices.paging import scripted
from webclassify.watch.notices.paging.payloads import link_patterns, rows_of_payload
from webclassify.watch.notices.scripts.tab import Tab

NAME = scripted.DATA_FAMILY

MAX_REPLAYED = 2**21  # characters of replies that a step may carry, while no rule is found in its requests

_MOST_GUESSES = 3
_PAGE = r"(?:cur(?:r|rent)?|now|to)?_?page_?(?:no|num|number|index|idx|now)?|cur(?:r|rent)?|pn?|pg"
_PAGE_VALUE = re.compile(rf'((?<![a-z\d])(?:{_PAGE})"?[=:]"?)([0-9]{{1,4}})(?!\d)', re.IGNORECASE)
_PAGE_START = re.compile(rf"""((?<![\w$])(?:{_PAGE})['"]?\s*[=:]\s*['"]?)([01])(?![\w.])""", re.IGNORECASE)
_TAKES_A_PAGE = re.compile(
    rf"(?<![\w$])([\w$]++)\s*+(?:[=:]\s*+(?:async\s*+)?(?:function\s*+)?)?\(\s*+(?:{_PAGE}|[ni]|no|num)\s*+[,)=]", re.I
)
_NUMBERS = re.compile(r"([0-9]{1,18})")
_LISTS = re.compile(r"list|query|search|news|article|notice|\.json", re.IGNORECASE)
_COUNTS = re.compile(r"(?<![a-z])(?:login|visit|count|hits?(?![a-z]))")
_TIME_STAMP = 10**12


def begin(reply: Reply) -> Batch | None:
    if not reply.has_scripts:
        return None
    tab = Tab.of(reply)
    sent = {asked: step for asked, request in tab.requests if (step := tab.step_for(request)) and _may_list(step)}
    turn = scripted.pressed(tab, 1)
    if turn and turn.is_data:  # the list is where its pager asks
        sent = {asked: step for asked, step in sent.items() if _endpoint(step) == _endpoint(turn)}
        if not sent and not any(found.has_pager for found in find_lists(reply)) and (first := _by_parameter(turn, -1)):
            return Batch([], replace(first, state=turn.state | {"links": link_patterns(reply)}))
    seconds, guesses = _with_raised_numbers(tab) if sent else {}, []
    for asked, step in sent.items():
        second = next((one for one in (turn, seconds.get(asked)) if one and _goes_evenly(step, one)), None)
        promise = (4 if second or (turn and turn.is_data) else 2 if _by_parameter(step) else 0) + _names_a_list(step)
        state = {"links": link_patterns(reply), "guess": second and [second.url, second.body]}
        guesses += [(promise, replace(step, state=scripted.packed(tab, asked) | state))] if promise else []
    guesses = sorted(guesses, key=lambda guess: -guess[0])[:_MOST_GUESSES]
    chain = None
    for _, step in reversed(guesses):
        chain = replace(step, otherwise=chain)
    return Batch([], chain, is_sure=guesses[0][0] >= 4) if chain else None


def read(reply: Reply) -> Batch:
    step, state = replace(reply.step, otherwise=None), reply.step.state
    rows = rows_of_payload(reply.text, state["base"], state.get("links", ()), reply.now)
    if "tab" in state:
        tab = scripted.answered(reply)
        drawn = _drawn_rows(tab)
        is_plain = {row.url for row in drawn} <= {row.url for row in rows}  # then the script is needed no longer
        rows = rows if is_plain else _joined(drawn, rows)
        if rows and "first" not in state:
            turn = scripted.pressed(tab, step.number)
            if turn and _parts(turn) != _parts(step) and not _goes_evenly(step, turn):
                turn = replace(turn, state=turn.state | {"links": state.get("links", ())})
                return Batch(rows, turn if len(json.dumps(turn.state)) < MAX_REPLAYED else None, is_cut_short=True)
            second = _parts(turn) if turn and _goes_evenly(step, turn) else _guessed(step)
            state = state | {"first": _parts(step), "second": second, "index": 0}
        state = {key: value for key, value in state.items() if key != "tab" or not is_plain}
    if not rows or not state["second"]:
        return Batch(rows, None)
    index = state["index"] + 1
    url, body = (
        one and _continued(one, two, index) for one, two in zip(state["first"][:2], state["second"], strict=False)
    )
    return Batch(rows, replace(step, url=url, body=body, state=state | {"index": index}))


def _drawn_rows(tab: Tab) -> list[Row]:
    """Those that the script has made of the reply."""
    had = {tab.page.document.resolve(href) for href in tab.page.document.root.xpath("//a/@href")}
    lists = (found.rows for found in find_lists(tab.shown))
    return next((rows for rows in lists if 2 * sum(row.url in had for row in rows) < len(rows)), [])


def _joined(drawn: list[Row], recorded: list[Row]) -> list[Row]:
    """A script may cut a title or leave out a date that the record has."""
    by_url = {row.url: row for row in recorded}
    return [by_url.get(row.url, row) for row in drawn]


def _guessed(step: Step) -> list[str | None] | None:
    """With no pager to press. One that has been pressed before, and now offers nothing, is at the list's end."""
    if sum("answer" in action for action in step.state["tab"]["actions"]):
        return None
    second = _by_parameter(step)
    return step.state.get("guess") or (_parts(second) if second else None)


def _with_raised_numbers(tab: Tab) -> dict[int, Step | None]:
    """What the page would ask for if its scripts began one page further on."""
    code = "\n".join(tab.page.document.root.xpath("//script/text()"))
    names = "|".join(map(re.escape, set(_TAKES_A_PAGE.findall(code)[:50]) - {"function", "if", "for", "while"}))
    patterns = [_PAGE_START, *([re.compile(rf"((?<![\w$])(?:{names})\s*\(\s*)([01])(?=\s*[,)])")] if names else [])]

    def raised(script: str) -> str:
        for pattern in patterns:
            script = pattern.sub(lambda found: f"{found[1]}{int(found[2]) + 1}", script)
        return script

    later = replace(tab, rewrite=raised)
    return {asked: later.step_for(request) for asked, request in later.requests} if raised(code) != code else {}


def _by_parameter(step: Step, amount: int = 1) -> Step | None:
    def moved(text: str) -> str:
        return _PAGE_VALUE.sub(
            lambda found: f"{found[1]}{int(found[2]) + amount}" if int(found[2]) < 3 else found[0], text
        )

    other = replace(step, url=moved(step.url), body=step.body and moved(step.body))
    return other if other != step else None


def _may_list(step: Step) -> bool:
    return step.is_data and not _COUNTS.search(step.url.partition("?")[0].split("/")[-1])


def _names_a_list(step: Step) -> bool:
    return bool(_LISTS.search(step.url.split("/", 3)[-1]))


def _endpoint(step: Step) -> str:
    return re.sub(r"[_-]?\d+|\?.*", "", step.url)


def _parts(step: Step) -> list[str | None]:
    return [step.url, step.body]


def _goes_evenly(first: Step, second: Step) -> bool:
    """Whether they differ only as page numbers and offsets do, unlike the ids of a cursor, or signatures."""
    one, two = (_NUMBERS.split(f"{step.url} {step.body}") for step in (first, second))
    if one[::2] != two[::2]:
        return False
    pairs = zip(map(int, one[1::2]), map(int, two[1::2]), strict=True)
    moves = [(a, b - a) for a, b in pairs if a != b and not _TIME_STAMP < a < b]
    return bool(moves) and all(0 < move <= 1000 and start % move in (0, 1) for start, move in moves)


def _continued(first: str, second: str, index: int) -> str:
    pairs = zip(_NUMBERS.split(first), _NUMBERS.split(second), strict=False)
    return "".join(a if a == b or int(a) > _TIME_STAMP else str(int(a) + index * (int(b) - int(a))) for a, b in pairs)
