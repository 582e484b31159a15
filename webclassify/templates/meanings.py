"""What the fields are that no words on the page name, as far as their markup tells."""

import re
from typing import NamedTuple

from webclassify.templates.model import Template
from webclassify.templates.naming import from_markup, label_name
from webclassify.templates.pattern import read_pattern

# The words of classes, in English and in pinyin. The first meaning that fits is taken.
_WORDS = {
    "views": "views|hits|clicks|click|pv|visits|reads|liulan|dianji",
    "date": "date|time|datetime|published|pubdate|pubtime|riqi|shijian|rq|sj",
    "author": "author|writer|byline|editor|zuozhe|zz|bianji",
    "source": "source|origin|laiyuan|ly",
    "price": "price|cost|jiage",
    "rating": "rating|score|stars",
    "comments": "comment|comments|replies|pinglun",
    "tags": "tag|tags|keyword|keywords",
    "category": "category|categories|cat|channel|genre|fenlei",
    "position": "crumb|crumbs|breadcrumb|breadcrumbs|weizhi",
    "address": "address|addr|dizhi",
    "phone": "phone|tel|telephone|mobile|dianhua",
    "email": "email|mail",
    "summary": "summary|desc|description|abstract|intro|excerpt|zhaiyao|jianjie",
    "title": "title|tit|headline|heading|biaoti|bt",
    "name": "name|mingcheng",
}
_NAME = re.compile(r"(?P<stem>.*?)(?:(?:^|_)(?P<part>link|image))?(?:_\d+)?")
_OURS = ("page_title", "link_text", "title", "date", "text")


class Meaning(NamedTuple):
    """A field has the page's ``label``, or a ``word`` of ours, or neither. A ``part`` is its link or its image."""

    label: str = ""
    word: str = ""
    part: str = ""


def meanings(template: Template) -> dict[str, Meaning]:
    """For each field of an induced template, but for those that are named just as the page labels them."""
    slots = list(read_pattern(template.pattern).walk()) if template.pattern else []
    said = (text for slot in slots for text in (slot.fixed, slot.lead, *slot.pieces) if isinstance(text, str))
    of_markup = {from_markup(slot, None) for slot in slots} - set(map(label_name, said))
    found = {}
    for field in template.field_names:
        parts = _NAME.fullmatch(field)
        stem, part = (parts["stem"], parts["part"] or "") if parts else (field, "")
        if stem in _OURS:
            found[field] = Meaning(word=stem, part=part)
        elif stem in ("", "field") or stem in of_markup:
            words = set(stem.split("_"))
            word = next((word for word, signs in _WORDS.items() if words.intersection(signs.split("|"))), "")
            found[field] = Meaning(word=word, part=part)
        elif part:
            found[field] = Meaning(label=stem, part=part)
    return found
