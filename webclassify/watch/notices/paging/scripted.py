"""Any pager that a script draws or works, and any that is a form's button: it is pressed in the script engine."""

import re
from base64 import b85decode, b85encode
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any
from zlib import compress, decompress

from webclassify.templates.document import Element
from webclassify.watch.notices.detection import FoundList, find_lists
from webclassify.watch.notices.extent import shows_more
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.pagers import own_next_controls
from webclassify.watch.notices.paging import links
from webclassify.watch.notices.scripts.tab import Call, Tab
from webclassify.watch.notices.targets import handler_of, passed_address

NAME = "script"
DATA_FAMILY = "json"  # reads what such a pager fetches

_PRESSES = 2  # controls that are tried
_NAMES_A_PAGER = re.compile(r"pag(?:e|ing|ina)|fenye", re.IGNORECASE)
_CURRENT = re.compile(r"cur\w*|now\w*|page_?(?:no|num|number|index|now|cur\w*)?|index", re.IGNORECASE)
_PAGES = re.compile(r"(?:total|all|max)_?pages?\w*|pages|page_?(?:count|total)", re.IGNORECASE)
_ROWS = re.compile(r"(?:total|record|item|data)\w*|count", re.IGNORECASE)
_NAMES_FILES = re.compile(r"'\.?s?html?'")
_ONE_ARGUMENT = re.compile(r"""[^(]*\(\s*(['"])[^'"]*\1\s*\)[^(]*""")


def next_step(reply: Reply) -> Step | None:
    if not applies_to(reply):
        return None
    tab = Tab.of(reply)
    if step := links.next_step(tab.shown) or pressed(tab, reply.step.number):
        return step
    # A function that is not at hand, and is given nothing but an address, can only go there.
    alone = (control for control in own_next_controls(reply) if _ONE_ARGUMENT.fullmatch(handler_of(control)))
    return next(filter(None, (reply.step_to(passed_address(control)) for control in alone)), None)


def applies_to(reply: Reply) -> bool:
    """Not to the last page of a list that plain links have led through, whatever old script it still holds."""
    if reply.is_rendered:  # its scripts have run, and the browser presses its pager
        return False
    if "by script" not in reply.memo:
        controls = list(own_next_controls(reply))
        has_button = any(control.tag in ("input", "button") or handler_of(control) for control in controls)
        is_linked = reply.step.family in ("links", "backwards") and find_lists(reply)
        reply.memo["by script"] = has_button or (reply.has_scripts and not is_linked)
    return bool(reply.memo["by script"])


def pager_places(reply: Reply) -> list[Element]:
    """Where the page's scripts draw a pager, or call a missing function that would: as elements of its markup."""
    tab, elements = Tab.of(reply), list(reply.document.root.iter())
    paged = {row.url for found in find_lists(tab.shown) if found.has_pager for row in found.rows}
    links = [found.entries[-1].link for found in find_lists(reply) if found.rows[-1].url in paged]
    calls = (call for call in tab.report.calls if _numbers(call) or _NAMES_FILES.search(str(call.values)))
    places = (elements[call.place] for call in calls if call.place and 0 < call.place < len(elements))
    return links + [place for place in places if place.tag != "script" or place.getparent().tag not in ("head", "body")]


def pressed(tab: Tab, number: int) -> Step | None:
    """What the list's own pager sends for the page after ``number``. A step to data can bring the tab back."""
    for turned in _turned(tab, number):
        steps = [(asked, step) for asked, request in turned.requests if (step := tab.step_for(request))]
        # A page that is left shows no data. Of several requests for data, a counter's has no page number.
        for asked, step in sorted(steps, key=lambda one: (one[1].is_data, not _has_a_page(one[1], number))):
            return replace(step, family=DATA_FAMILY, state=packed(turned, asked)) if step.is_data else step
    return None


def is_cut_short(reply: Reply, found: FoundList) -> bool:
    """For a page with no next step: whether its pager shows more pages, also one that a script draws or would draw."""
    if not applies_to(reply):
        return shows_more(reply, found)
    tab, urls = Tab.of(reply), {row.url for row in found.rows}
    drawn = next((one for one in find_lists(tab.shown) if urls & {row.url for row in one.rows}), None)
    if not (shows_more(reply, found) or (drawn and shows_more(tab.shown, drawn))):
        return any(_says_more(call, reply.step.number, len(urls)) for call in tab.report.calls)
    return not any(_turns_in_place(tab, turned, urls) for turned in _turned(tab, reply.step.number))


def packed(tab: Tab, asked: int) -> dict[str, Any]:
    """For a step's state: the tab, and the number of the request that awaits its reply."""
    page = tab.page
    data = page.data.encode(errors="replace") if isinstance(page.data, str) else page.data
    saved = {"page": b85encode(compress(data)).decode(), "now": page.now.isoformat(), "actions": tab.actions}
    return {"base": page.url, "tab": saved | {"asked": asked}}


def answered(reply: Reply) -> Tab:
    """The tab in the step's state, once it has been given this reply."""
    base, saved = reply.step.state["base"], reply.step.state["tab"]
    data, now = decompress(b85decode(saved["page"])), datetime.fromisoformat(saved["now"])
    page = Reply(Step(base, number=reply.step.number), base, data, now, reply.files)
    return Tab(page, saved["actions"]).after(answer=saved["asked"], text=reply.text)


def _turned(tab: Tab, number: int) -> Iterator[Tab]:
    """The tab after each way of turning the page: a control, or the callback of a widget that is not at hand."""
    tried = tab.page.memo.setdefault("turned", {})
    controls = list(islice(dict.fromkeys(own_next_controls(tab.shown, drawn=True)), _PRESSES))
    actions: list[dict[str, Any]] = [{"press": serial} for serial in tab.serials(controls)]
    for place, call in list(enumerate(tab.report.calls))[tab.report.first_call :]:
        numbers = _numbers(call)
        key = next(filter(_CURRENT.fullmatch, numbers), None)
        if key and _says_more(call, number):
            actions.append({"turn": place, "key": key, "page": numbers[key] + 1})
    for action in actions[: 2 * _PRESSES]:
        yield tried.setdefault((len(tab.actions), str(action)), tab.after(**action))


def _turns_in_place(tab: Tab, turned: Tab, urls: set[str | None]) -> bool:
    """All the rows are in the page, and its pager only hides some."""
    report = turned.report
    if report.has_failed or turned.requests or report.calls[report.first_call :] or report.markup == tab.report.markup:
        return False
    before = urls | {row.url for found in find_lists(tab.shown) for row in found.rows}
    return all(row.url in before for found in find_lists(turned.shown) if found.has_pager for row in found.rows)


def _numbers(call: Call) -> dict[str, int]:
    """The options of a pager's widget that are numbers. One that has no place on the page is a leftover."""
    if call.place is None:
        return {}
    options = [value for value in call.values if isinstance(value, dict) and _NAMES_A_PAGER.search(call.name)]
    return {key: int(value) for one in options for key, value in one.items() if re.fullmatch("[0-9]{1,9}", str(value))}


def _says_more(call: Call, number: int, rows: int = 0) -> bool:
    numbers = _numbers(call)
    if pages := next((value for key, value in numbers.items() if _PAGES.fullmatch(key)), None):
        return number < pages
    size = next((value for key, value in numbers.items() if re.search("(?i)size|limit|per", key)), rows)
    return any(value > number * size for key, value in numbers.items() if _ROWS.fullmatch(key))


def _has_a_page(step: Step, number: int) -> bool:
    return bool(re.search(rf"(?<![\d.])(?:{number}|{number + 1})(?![\d])", f"{step.url.split('/', 3)[3]} {step.body}"))
