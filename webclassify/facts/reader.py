"""From a page, and its files, to its facts."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from webclassify.facts import deadlines, documents, procurement
from webclassify.facts.doc_numbers import number_key, references
from webclassify.facts.kinds import kind_of
from webclassify.facts.labelled import HAN, Text
from webclassify.facts.model import Fact, Facts, File, Kind, Number
from webclassify.page import Page
from webclassify.page.sentences import letters

MAX_CHARACTERS = 100_000
MAX_FILE_CHARACTERS = 20_000  # a tender document opens with its notice, and goes on with blank forms
MAX_FILES = 5
_BESIDE = 1500  # characters on either side of the main text, where an index card or a form's first rows may lie
_FILE_HEAD = 600  # a file that is the document itself has its title there
_LONGEST_TITLE = 300
_CARD_LINES = 25
_COVER_NOTE = 300  # a page with less text than this only hands over its files
_MOST_PROJECT_NUMBERS = 4  # with more, the page lists several projects

_HAN = re.compile(f"[{HAN}]")
_SEE_FILES = re.compile("见.{0,6}附件|见(?:招标|采购|磋商|谈判)(?:文件|公告)")


def read_facts(page: Page, files: Iterable[File] = ()) -> Facts:
    """What the page states. A fact that it leaves to its attachments is read from ``files``.

    >>> text = "项目编号：ZB-2024-017\\n预算金额：37.5万元\\n投标截止时间：2024年3月27日9点30分"
    >>> read_facts(Page(title="教学设备招标公告", text=text)).values
    {'kind': 'tender', 'project_number': 'ZB-2024-017', 'budget': 375000.0, 'deadline': '2024-03-27T09:30'}
    """
    if page.page_type == "hub":
        return Facts()
    if "号" not in page.text and not _HAN.search(page.title + page.text[:_BESIDE]):  # the rules know only Chinese
        return with_files(Facts(), page, files)
    return with_files(_read(page.title, page.text[:MAX_CHARACTERS], *_beside(page), page.published_at), page, files)


def with_files(facts: Facts, page: Page, files: Iterable[File]) -> Facts:
    """The page's own facts, completed from these files instead of any that were read before."""
    found = {name: fact for name, fact in facts.found.items() if not fact.file}
    whole = Facts(facts.kind, found, [number for number in facts.numbers if not number.file])
    is_cover = len(page.text) < _COVER_NOTE
    for file in islice((file for file in files if file.text), MAX_FILES):
        if is_cover or (whole.kind in ("tender", "award", "correction") and _SEE_FILES.search(page.text)):
            _add_file(whole, page, file)
        elif whole.kind == "policy":  # the list of what a decision repeals is often attached
            listed = references(Text(file.text[:MAX_CHARACTERS]), page.title, None)
            _add_numbers(whole, (number for number in listed if number.role == "repeals"), file)
    return whole


def _add_file(whole: Facts, page: Page, file: File) -> None:
    text = file.text[:MAX_FILE_CHARACTERS]
    read = _read(page.title, text, "", "", page.published_at)
    projects = [{number.key for number in facts.numbers if number.role == "project"} for facts in (whole, read)]
    is_of_another_project = all(projects) and projects[0].isdisjoint(projects[1])
    is_another_document = read.kind == "policy" and letters(page.title.partition("关于")[2] or page.title)[
        :12
    ] not in letters(text[:_FILE_HEAD])
    if is_of_another_project or is_another_document or whole.kind not in ("other", read.kind):
        return
    numbered = whole.found.get("doc_number"), read.found.get("doc_number")
    if numbered[0] and numbered[1] and numbered[0].value != numbered[1].value:
        return
    whole.kind = read.kind
    whole.found = {name: fact._replace(file=file.name) for name, fact in read.found.items()} | whole.found
    _add_numbers(whole, read.numbers, file)


def _add_numbers(whole: Facts, numbers: Iterable[Number], file: File) -> None:
    known = {number.key for number in whole.numbers}
    whole.numbers += [number._replace(file=file.name) for number in numbers if number.key not in known]


def _beside(page: Page) -> tuple[str, str]:
    """The text before the main text, and that after it."""
    main = [place for place, block in enumerate(page.blocks) if block.main]
    before, after = (
        "\n".join(block.text for block in blocks if block.kind == "text" and block.noise != "footer")
        for blocks in ((page.blocks[: main[0]], page.blocks[main[-1] + 1 :][:1]) if main else ((), ()))
    )
    return before[-_BESIDE:], after[:_BESIDE]


def _read(title: str, body: str, before: str, after: str, published_at: str | None) -> Facts:
    title = title[:_LONGEST_TITLE]
    lines = [line for line in map(str.strip, body.split("\n")) if line]
    beside = "\n".join([before, *(line for line in lines[:_CARD_LINES] if len(line) < 150 and "。" not in line)])
    number = None
    if "号" in title or "号" in body or "号" in before:  # every number ends so
        above = [line.strip() for line in before.split("\n")[-3:]]
        number = documents.own_number(title, lines, Text(beside)) or documents.own_number("", above, Text(""))
    kind, is_procurement = kind_of(title, body, has_number=bool(number))
    if kind == "other" and not is_procurement and "号" not in body:
        return Facts()
    text, facts = Text(f"{body}\n{before}" if is_procurement else body), Facts(kind)
    found: dict[str, Fact | None] = {}
    if is_procurement:
        projects = procurement.project_numbers(text, title)
        keys = {procurement.project_key(fact.value): fact.passage for fact in reversed(projects)}
        if len(keys) <= _MOST_PROJECT_NUMBERS:
            facts.numbers = [Number("project", key, passage) for key, passage in reversed(keys.items())]
            found = {"project_number": next(iter(projects), None)} | _of_procurement(kind, text, published_at)
    elif kind == "policy":
        issuer, issued_on = documents.issue(title, [*lines, *after.split("\n")[:3]], Text(beside))
        deadline = deadlines.application_deadline(text, title, issued_on.value if issued_on else published_at)
        found = {"doc_number": number, "issuer": issuer, "issued_on": issued_on, "deadline": deadline}
        facts.numbers = [Number("own", number_key(number.value), number.passage)] if number else []
    known = {number.key for number in facts.numbers}
    cited = references(text, title if kind == "policy" else "", number.value if number else None)
    facts.numbers += [one if kind == "policy" else one._replace(role="cites") for one in cited if one.key not in known]
    return replace(facts, found={name: fact for name, fact in found.items() if fact})


def _of_procurement(kind: Kind, text: Text, published_at: str | None) -> dict[str, Fact | None]:
    found = {"purchaser": procurement.purchaser(text)}
    if kind == "correction":
        found |= {
            "budget": procurement.corrected_budget(text),
            "deadline": deadlines.corrected_deadline(text, published_at),
        }
    elif kind != "other":
        found["budget"] = next(procurement.budgets(text), None)
    if kind == "tender":
        found["deadline"] = deadlines.bid_deadline(text, published_at)
    elif kind != "other":
        found["winner"], found["award"] = procurement.outcome(text, is_corrected=kind == "correction")
        if found["winner"]:  # bids were opened long ago
            found.pop("deadline", None)
    return found
