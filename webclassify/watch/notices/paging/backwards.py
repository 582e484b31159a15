"""博达 (VSB) numbers its files from the oldest: of 8 pages the second is ``list/7.htm``, and the last ``list/1.htm``.

Every address moves when the list gains a page, so none is remembered. Most such pagers have a next link, which
``links`` follows. This is for those that have only "2/8" and a link to the last page.
"""

import re

from webclassify.page.pager_words import pager_role
from webclassify.watch.notices.controls import label_of
from webclassify.watch.notices.model import Reply, Step

NAME = "backwards"

_FILE = re.compile(r"(.*/)([0-9]{1,6})(\.s?html?)")
_POSITION = re.compile(r"(?<![\d/])1\s?/\s?([0-9]{1,6})(?![\d/])")


def next_step(reply: Reply) -> Step | None:
    if reply.step.family == NAME:
        own = _FILE.fullmatch(reply.url)
        return _file_before(own, int(own[2])) if own else None
    for link in [link for link in reply.document.root.iter("a") if pager_role(label_of(link)) == "last"][:5]:
        last = _FILE.fullmatch(reply.document.resolve(link.get("href", "")) or "")
        around = " ".join(text for holder in list(link.iterancestors())[:3] for text in holder.itertext())
        if last and last[2] == "1" and (position := _POSITION.search(around)):
            return _file_before(last, int(position[1]))
    return None


def _file_before(file: re.Match[str], number: int) -> Step | None:
    return Step(f"{file[1]}{number - 1}{file[3]}") if number > 1 else None
