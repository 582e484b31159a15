"""The links of a page that may lead to a column, each with its name and how likely it is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from urllib.parse import parse_qsl, urljoin, urlsplit

from webclassify.page.controls import is_control
from webclassify.page.dates import date_in_url
from webclassify.page.filetypes import is_file
from webclassify.page.sentences import size_of
from webclassify.page.urls import host_of, url_key
from webclassify.templates.document import Element
from webclassify.templates.shown_text import paragraphs, text_of
from webclassify.watch.discovery.model import NOTICES
from webclassify.watch.notices.detection import FoundList
from webclassify.watch.notices.model import Reply
from webclassify.watch.notices.rows import links_under

LONGEST_NAME = 12  # in Chinese characters; a headline is longer

_MORE = re.compile(
    r"\W*(?:(?:查看|点击|了解|显示)?(?:更多|全部).{0,2}|(?:read |view |see )?(?:more|all))?\W*", re.IGNORECASE
)
_NEWS = re.compile("新闻|动态|要闻|资讯|信息|公开|解读|招聘|招生|讲座|活动|工作|快讯|聚焦|news|events", re.IGNORECASE)
_STANDING = re.compile(
    "简介|概况|介绍|沿革|领导|机构设置|组织[机架]构|职[能责]|师资|教授|教师名录|致辞|寄语|about", re.IGNORECASE
)
_NO_COLUMN = re.compile(
    "首页|主页|登录|注册|联系|网站地图|站点地图|隐私|版权|声明|无障碍|[繁简]体|搜索|信箱|^home$|login|english|^en$|英文版",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"^[^\w《“（(【]+|[^\w》”）)】]+$")
_SERIAL = re.compile(r"[\da-f-]{16,}|\d+")
_DATED_FOLDER = re.compile(r"/(?:19|20)\d\d(?:[-/]?\d\d){0,2}/.*")


@dataclass(frozen=True)
class Candidate:
    """``name`` is the link's own, and ``heading`` that of the box of headlines whose 更多 it is."""

    url: str
    priority: int
    name: str = ""
    heading: str | None = None
    menu: str = ""  # the same for the entries of one menu


def candidates(reply: Reply, lists: Sequence[FoundList]) -> list[Candidate]:
    """In the page's order. ``lists`` are the page's own, whose rows show what the site's articles look like."""
    links = _own_links(reply)
    rows = {row.url for found in lists for row in found.rows if row.published_at}
    names = {url: _name(elements) for url, elements in links.items()}
    headlines = {url for url, name in names.items() if size_of(name) > LONGEST_NAME / (2 if url in rows else 1)}
    every, long = Counter(map(shape_of, links)), Counter(map(shape_of, headlines))
    boxes = {box for found in lists if any(row.url in headlines for row in found.rows) for box in _boxes_of(found)}
    found = []
    for url, name in names.items():
        shape = shape_of(url)
        is_like_article = (long[shape] > 1 and 2 * long[shape] > every[shape]) or bool(date_in_url(url))
        if (is_like_article and (url in headlines or not name)) or (url in headlines and url in rows):
            continue
        more = next((link for link in links[url] if _label(link) and _MORE.fullmatch(_label(link))), None)
        heading = None if more is None else _box_heading(more)
        said = f"{name} {heading or ''}".strip()
        is_boxed = any(holder in boxes for link in links[url] for holder in islice(link.iterancestors(), 4))
        priority = 3 * (more is not None or is_boxed) + 3 * bool(NOTICES.search(said)) + bool(_NEWS.search(said))
        priority -= 2 * (url in headlines) + 4 * is_like_article + 3 * bool(_STANDING.search(name)) + (not said)
        if not _is_no_column(name):
            found.append(Candidate(url, priority, name, heading, _menu_of(links[url][0], reply)))
    return [*found, *_folders(reply, lists, {urljoin(one.url, ".") for one in found})]


def shape_of(url: str) -> str:
    """What the addresses of one kind of page share."""
    parts = urlsplit(url)
    return f"{_SERIAL.sub('0', parts.path)}?{'&'.join(sorted(name for name, _ in parse_qsl(parts.query)))}"


def is_same_host(one: str, other: str) -> bool:
    return host_of(one).removeprefix("www.") == host_of(other).removeprefix("www.")


def tidy(name: str) -> str:
    return _DECORATION.sub("", re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", " ".join(name.split())))[:100]


def _is_no_column(name: str) -> bool:
    return bool(_NO_COLUMN.search(name)) and not NOTICES.search(name) and not _NEWS.search(name)


def _own_links(reply: Reply) -> dict[str, list[Element]]:
    """Each page of this host that is linked, with all the links to it. Controls are none."""
    links: dict[str, list[Element]] = defaultdict(list)
    spellings: dict[int, str] = {}
    targets = [(link, url) for holder, inside in links_under(reply).items() for link, url in inside if link is holder]
    for element in reply.document.root.xpath("//area[@href] | //frame[@src] | //iframe[@src]"):
        url = reply.document.resolve(element.get("href") or element.get("src"))
        targets += [(element, url)] if url and not is_control(url, _label(element)) else []
    for link, url in targets:
        if is_same_host(url, reply.url) and not is_file(url):
            links[spellings.setdefault(url_key(url), url)].append(link)
    return links


def _label(link: Element) -> str:
    pictures = (picture.get("alt") for picture in link.iter("img"))
    return (text_of(link) or link.get("title") or link.get("alt") or next(filter(None, pictures), "")).strip()


def _name(links: Sequence[Element]) -> str:
    names = [tidy(label) for label in map(_label, links) if not _MORE.fullmatch(label) and "{" not in label]
    return min(names, key=lambda name: size_of(name) > LONGEST_NAME, default="")


def _menu_of(link: Element, reply: Reply) -> str:
    holder = next((node for node in islice(link.iterancestors(), 3) if len(node) > 2 or node.tag == "ul"), link)
    return f"{reply.url} {reply.document.path_of(holder)}"


def _boxes_of(found: FoundList) -> Iterator[Element]:
    """The elements that hold this list of headlines and little else: its heading, and perhaps that heading's link."""
    most = len(found.holder.findall(".//a")) + 3
    return takewhile(lambda box: len(box.findall(".//a")) <= most, islice(found.holder.iterancestors(), 4))


def _box_heading(more: Element) -> str:
    """The name that stands beside 更多, or first in its box."""
    for box in islice(more.iterancestors(), 3):
        if lines := paragraphs(box, {more}):
            is_name = size_of(lines[0]) <= LONGEST_NAME and not re.search(r"[\d{]", lines[0])
            return tidy(lines[0]) if is_name and not _MORE.fullmatch(lines[0]) else ""
    return ""


def _folders(reply: Reply, lists: Sequence[FoundList], linked: set[str]) -> Iterator[Candidate]:
    """Many systems keep /tzgg/202403/t1.html under its list at /tzgg/, to which no plain link need lead."""
    for found in lists:
        folders = [_DATED_FOLDER.sub("/", row.url) for row in found.rows if row.url and _DATED_FOLDER.search(row.url)]
        if len(folders) > 2 and len(set(folders)) == 1 and is_same_host(folders[0], reply.url):
            near = {folders[0], urljoin(folders[0], "..")} - {urljoin(reply.url, "/")}
            yield from [Candidate(folders[0], 0)] if near and near.isdisjoint(linked) else ()
