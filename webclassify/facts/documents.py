"""An official document's number, issuer and date, from where GB/T 9704 puts them.

The number stands alone above the text. The issuer signs below it, over the date of issue, and attachments follow with
signatures of their own. Sites repeat all three on an index card (发文字号, 发文机关, 成文日期) beside the text.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from webclassify.facts.bodies import first_issuer
from webclassify.facts.doc_numbers import doc_number, number_alone, number_in_title
from webclassify.facts.labelled import Text, label
from webclassify.facts.model import Fact
from webclassify.facts.moments import DAY, day_of

_HEAD_LINES = 12
_MOST_SIGNERS = 12

_NUMBER = label("发文字号|发文文?号|文件[编字]?号|(?:公文|决定书)文号|文号")
_ISSUER = label("发文机[关构]|发文单位|制[定发]机关|颁布(?:单位|机关|部门)")
_PUBLISHER = label("发布机[构关]")  # of the page, so it counts last
_WRITTEN = label("成文日期|成文时间|签发日期")
_SENT = label("发文日期|印发日期|颁布日期")
_SIGNED = re.compile(rf"(?P<names>[^\d。，：:]{{0,60}}?)\s*(?P<day>{DAY})")
_DATED_HEAD = re.compile(rf"[（(]({DAY})[)）]")
_TITLE = re.compile(r"(?:标\s*题[:：]\s*)?(?:\S+号\s*)?(.{2,120}?)\s*(?:关于|印发|转发|对|令$|公告$|通告$)")
_ADDRESSEE = re.compile(r"(?:各|.*(?:政府|单位|部门|[厅局委办]))[^\d:：]*(?<!发文单位)(?<!发布单位)[:：]")
_SIGNER = re.compile(r"(?:总理|主席|[部省市局县区署]长|主任)\s*\S{2,4}$")


def own_number(title: str, lines: Sequence[str], card: Text) -> Fact | None:
    for place, line in enumerate(head := lines[:_HEAD_LINES]):
        joined = f"{(head[place - 1] if place else title)}{line}" if line.startswith(("第", "20", "（第")) else line
        if number := number_alone(line) or number_alone(joined):
            return Fact(number, joined)
        if _ADDRESSEE.fullmatch(line):
            break
    for hit in card.hits(_NUMBER):
        if hit.joint and (not hit.before.strip() or hit.before[-1] in " 【[|") and (number := doc_number(hit.rest)):
            return card.fact(number, hit.start, hit.end + len(hit.rest))
    return Fact(number, title) if (number := number_in_title(title)) else None


def issue(title: str, lines: Sequence[str], card: Text) -> tuple[Fact | None, Fact | None]:
    """Who issued the document, and when."""
    signer, signed = _signature(lines)
    issuer = card.first(_ISSUER, first_issuer)
    titled = next(filter(None, map(_issuer_in_title, (title, *_own_title(lines)))), None)
    if titled and signer and titled.value.startswith(signer.value):  # the signature is cut short
        signer = titled
    if signer and (broken := _broken_signature(title, lines, signer)):
        signer = broken
    head = next((Fact(day, line) for line in lines[:4] if (day := _day_under_title(line))), None)
    return (
        issuer or signer or titled or _letterhead(lines) or card.first(_PUBLISHER, first_issuer),
        card.first(_WRITTEN, day_of) or signed or head or card.first(_SENT, day_of),
    )


def _broken_signature(title: str, lines: Sequence[str], signer: Fact) -> Fact | None:
    """A long name is signed on two lines, and stands whole at the head of the title."""
    whole = "".join(title.partition("关于")[0].split())
    first = whole.removesuffix(signer.value)
    return Fact(whole, f"{first} {signer.passage}") if first != whole and first in lines and not _signs(first) else None


def _letterhead(lines: Sequence[str]) -> Fact | None:
    """The name above the number, with or without 文件 after it."""
    for above, line in pairwise(lines[:_HEAD_LINES]):
        if number_alone(line) and "关于" not in above and (name := _first_signer(re.sub(r"\s*文\s*件$", "", above))):
            return Fact(name, above)
    return None


def _own_title(lines: Sequence[str]) -> list[str]:
    """The title as the text repeats it, which may name the issuer where the page's does not."""
    short = [line for line in lines[:4] if len(line) < 160 and not line.endswith(("。", "：", ":"))]
    return ["".join(short[start:]) for start in range(len(short)) if any("关于" in line for line in short[start:])]


def _issuer_in_title(title: str) -> Fact | None:
    found = _TITLE.match(title)
    name = first_issuer(found[1]) if found and "文件" not in found[1] else None
    return Fact(name, title) if name else None


def _day_under_title(line: str) -> str | None:
    found = _DATED_HEAD.fullmatch(line)
    return day_of(found[1]) if found else None


def _signature(lines: Sequence[str]) -> tuple[Fact | None, Fact | None]:
    """The first date on a line of its own that a body has signed, or else the first that ends the text."""
    unsigned = None
    for place, line in enumerate(lines):
        found = _SIGNED.fullmatch(line) if len(line) < 80 and (line[-1:] == "日" or line[-1:].isdigit()) else None
        if not found or not (day := day_of(found["day"])) or (found["names"] and not first_issuer(found["names"])):
            continue
        signers = [found["names"]] if found["names"] else []
        for above in reversed(lines[max(0, place - _MOST_SIGNERS) : place]):
            if not (_signs(above) or (not signers and _SIGNER.match(above))):
                break
            signers.insert(0, above)
        passage = " ".join([*signers, found["day"]])
        names = [name for one in signers if "代章" not in one and (name := _first_signer(one))]
        if names and (place > 2 or line.endswith("日")):
            return Fact(names[0], passage), Fact(day, passage)
        if line.endswith("日") and "年" in line and place:
            unsigned = unsigned or Fact(day, passage)
    return None, unsigned


def _signs(line: str) -> bool:
    return len(line) < 60 and not re.search(r"[。，；：:\d《]|^附件?|关于", line) and _first_signer(line) is not None


def _first_signer(line: str) -> str | None:
    """A short name is spaced out to the width of the others: 教 育 部."""
    return first_issuer(re.sub(r"(?<!\S\S) (?=\S(?!\S))", "", line))
