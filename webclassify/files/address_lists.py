"""Lists of web addresses as clerks keep them. An address is known by its content; headings choose among columns."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from webclassify.files.headings import column_names, plain_heading
from webclassify.files.plain import UnreadableFileError, read_text
from webclassify.files.remarks import Place, Tell, log_remark
from webclassify.files.rows import read_sheets, refuse_overlong
from webclassify.files.sheets import Row, Sheet
from webclassify.files.tables import MAX_ROWS_ABOVE_HEADER, is_json, is_table, read_table
from webclassify.page.filetypes import is_file
from webclassify.page.urls import suffix_list

BARE_ADDRESS = r"(?:(?:[a-z0-9-]+\.)+[a-z]{2,}|(?:\d+\.){3}\d+|localhost)(?::\d+)?(?![\w@-]|\.\w|:/)"

_HEADINGS = {
    "url": "栏目网址 栏目链接 栏目地址 栏目url 列表页 列表页网址 网址 链接 链接地址 地址 網址 連結"
    " link address urls 首页 主页 官网 home",
    "office": "单位名称 单位 部门名称 部门 机构名称 机构 网站名称 网站 来源 單位名稱 單位 source site",
    "name": "栏目名称 栏目名 栏目 欄目名稱 欄目 名称 名稱 标题 column title",
    "template": "模板 模板名称",
    "render": "渲染 是否渲染 浏览器渲染",
    "headers": "请求头 header",
    "cookies": "cookie",
    "proxy": "代理 代理地址",
    "task": "任务 任务名称 任務",
}
_ALIASES = {other: name for name, others in _HEADINGS.items() for other in others.split()}
_SETTINGS = ("template", "headers", "cookies", "proxy")  # these may hold addresses of another kind
# Of several columns with addresses, those with the highest rank are taken. The first pattern that fits gives it.
_RANKS = {
    r"^url$": 4,
    r"备注|说明|示例|样例|举例|邮箱|remark|note|example|comment": 0,
    r"首页|主页|官网|门户|home": 1,
    r"栏目|欄目|列表|频道|list|column": 3,
    r"": 2,
}

_UNSEEN = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\ufeff\xad]")
_WIDE_SCHEME = re.compile(r"(https?)\s?[:：]\s?[/／]{2}\s?", re.IGNORECASE)
_WIDE_ADDRESS = re.compile(r"(?:[ｈＨ][ｔＴ]{2}[ｐＰ]|[ｗＷ]{3})[\uff0d-\uff5a＆＃％]+")
_REST = r"""(?:(?![,;]{1,3}(?:[a-z]{2,6}://|www\.)|(?<!_)[(\[,;][^\x00-\x7f])[^\s<>"“”‘’（）【】《》「」，；、。！])*"""
_ADDRESS = re.compile(
    rf"(?P<whole>(?:(?<![a-z])[a-z]{{2,6}}:?//|https?[:：]){_REST})"
    rf"|(?:(?<![\w@./-])|(?<=[^\x00-\x7f])|(?<=\b\d\.)(?=www)|(?<=\b\d\d\.)(?=www))(?!\d+\.www)(?P<host>{BARE_ADDRESS})(?P<path>[/?#]{_REST})?",
    re.IGNORECASE | re.ASCII,
)
_REMARK_AFTER = re.compile(r"^([^?]*?(?:\.s?html?|\.jsp|\.aspx?|\.php)|[a-z]+://[\w.:-]+)[^\x00-\x7f][^./]*$", re.ASCII)


class Entry(NamedTuple):
    """An address as it is written, which may be malformed, with its row's ``name``, ``template`` and other options."""

    address: str
    options: dict[str, str]
    place: Place
    row: int


def read_addresses(path: Path, tell: Tell = log_remark, *, of_homes: bool = False) -> list[Entry]:
    """From a spreadsheet, JSON or lines of text. ``tell`` hears of every row, column and sheet that is left out.

    Where a sheet has both columns' addresses and home pages', ``of_homes`` chooses. A file with none is refused.
    """
    if is_json(path):
        records = list(read_table(path, ["url"], _ALIASES))
        names = list({name: None for record in records for name in record})
        rows = [
            Row(number, [record.get(name, "").strip() for name in names]) for number, record in enumerate(records, 1)
        ]
        sheets = [Sheet(Place(path), [Row(0, names), *rows])]
    elif is_table(path):
        sheets = list(read_sheets(path, tell, with_links=True))
    else:
        lines = enumerate(map(str.strip, read_text(path).split("\n")), 1)
        sheets = [Sheet(Place(path), [Row(number, [line]) for number, line in lines if line[:1] not in ("", "#")])]
    if entries := [entry for sheet in sheets for entry in _entries(sheet, tell, of_homes=of_homes)]:
        return entries
    raise UnreadableFileError(
        f"{path} holds no URL in a row that is shown. Write one on each line, such as https://example.com/news/."
    )


def addresses_in(text: str) -> list[str]:
    """Without the numbers, names, brackets and remarks around them."""
    text = _WIDE_ADDRESS.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), _UNSEEN.sub("", text))
    text = re.sub(r"[^\S\n]", " ", text)
    found = _ADDRESS.finditer(_WIDE_SCHEME.sub(r"\1://", text))
    return [_trimmed(one[0]) for one in found if one["whole"] or one["path"] or _is_host(one["host"])]


def _is_host(name: str) -> bool:
    """Rather than a file's name, such as list.xlsx."""
    if ":" in name or name.lower().startswith("www.") or name == "localhost" or name.replace(".", "").isdecimal():
        return True
    is_known = suffix_list()(name).suffix or name.endswith((".example", ".test", ".local"))
    return bool(is_known) and not is_file(f"http://host/{name}") and not name.endswith(".md")


def _trimmed(address: str) -> str:
    address = _REMARK_AFTER.sub(r"\1", address.partition("](")[0])
    while address[-1] in ",;'" or (
        address[-1] in ")]" and address.count("(["[address[-1] == "]"]) < address.count(address[-1])
    ):
        address = address[:-1]
    return address


def _entries(sheet: Sheet, tell: Tell, *, of_homes: bool) -> Iterator[Entry]:
    place, header = sheet.place, _header(sheet.rows)
    names = column_names(header.cells, _ALIASES)
    rows = [row for row in sheet.rows if row.number > header.number and row.cells != header.cells]
    held = [{x: found for x in _columns(row, names) if (found := _in_cell(row, x))} for row in rows]
    ranks = {x: _rank(header, x, of_homes=of_homes) for cells in held for x in cells}
    taken = sorted(x for x, rank in ranks.items() if rank == max(ranks.values()))
    if not taken:
        if rows and place.sheet:
            tell(place.remark("skipped, as it has no web address"))
        return
    if others := [header.cells[x] for x in sorted(ranks) if x not in taken and x < len(names) and header.cells[x]]:
        chosen, left = (
            ", ".join(map(repr, one)) for one in ([header.cells[x] for x in taken if x < len(names)], others)
        )
        tell(place.remark(f"the addresses under {chosen} are taken, not those under {left}"))
    empty, hidden, torn = [], [], []
    for row, cells in zip(rows, held, strict=True):
        if max(taken) < len(names):
            refuse_overlong(place, row, len(names))
        if row.is_hidden:
            hidden.append(row.number)
        elif not (addresses := [address for x in taken for address in cells.get(x, ())]):
            empty.append(row.number)
        else:
            options = {name: cell for name, cell in zip(names, row.cells, strict=False) if name in _HEADINGS and cell}
            options["name"] = _name(dict(zip(names, row.cells, strict=False)), of_home=of_homes)
            torn += [row.number] * any(x in cells and _leads_elsewhere(row.links.get(x), cells[x]) for x in taken)
            yield from (Entry(address, options, place, row.number) for address in addresses)
    above = [row.number for row in sheet.rows if row.number < header.number and any(map(addresses_in, row.cells))]
    for numbers, text in (
        (above, "skipped, above the headings"),
        (empty, "skipped, with no web address"),
        (hidden, "skipped, hidden or filtered out"),
        (torn, "the address shown is taken, though its link leads elsewhere"),
    ):
        if numbers:
            tell(place.remark(text, numbers))


def _name(cells: Mapping[str, str], *, of_home: bool) -> str:
    """By office and column, as every office has a 通知公告. Beside a column's name, a plain 名称 is the office's."""
    parts = cells.get("office") or cells.get("名称", ""), cells.get("name", "")
    office, column = ("" if addresses_in(part) == [part] else part for part in parts)
    if of_home:
        return office or column
    return column if office in column else f"{office} {column}".strip()


def _header(rows: Sequence[Row]) -> Row:
    """The row that names most columns. A title may stand above it, and instructions with an example."""
    best, most = Row(-1, []), 0
    for row in rows[: MAX_ROWS_ABOVE_HEADER + 1]:
        if row.links or any(map(addresses_in, row.cells)):
            if most > 1 or sum(map(bool, row.cells)) > 1 or any(cell in addresses_in(cell) for cell in row.cells):
                break
        elif (known := len(_HEADINGS.keys() & column_names(row.cells, _ALIASES))) and known >= most:
            best, most = row, known
    return best


def _columns(row: Row, names: Sequence[str]) -> list[int]:
    return [x for x in sorted({*range(len(row.cells)), *row.links}) if x >= len(names) or names[x] not in _SETTINGS]


def _in_cell(row: Row, x: int) -> list[str]:
    """A whole address that the cell shows wins over its hyperlink, which stays behind when the text is typed over."""
    shown = addresses_in(row.cells[x]) if x < len(row.cells) else []
    link = row.links.get(x, "")
    is_whole = len(shown) > 1 or any(re.search(r"[^:/]/.", one) and not re.search(r"\.\.\.|…", one) for one in shown)
    return [link] if link.lower().startswith("http") and not is_whole else shown


def _leads_elsewhere(link: str | None, addresses: Sequence[str]) -> bool:
    return bool(link) and not any(address.rstrip("/") in unquote(link or "") + f" {link}" for address in addresses)


def _rank(header: Row, x: int, *, of_homes: bool) -> int:
    heading = plain_heading(header.cells[x]) if x < len(header.cells) else ""
    rank = next(rank for pattern, rank in _RANKS.items() if re.search(pattern, heading))
    rank = {1: 3, 3: 1}.get(rank, rank) if of_homes else rank
    # A column that is called an address wins over names that are links.
    return 2 * rank + bool(re.search("址|链接|連結|url|link", heading))
