"""Reading texts from folders, tables and single files."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from webclassify.attachments import ocr, read_attachment
from webclassify.errors import UserError
from webclassify.files import is_table, read_bytes, read_records, read_text
from webclassify.files.headings import closed_up, column_names
from webclassify.files.remarks import Place, Tell, log_remark
from webclassify.labelling.layouts import (
    DOCUMENT_SUFFIXES,
    HTML_SUFFIXES,
    TEXT_SUFFIXES,
    label_folders,
    some_names,
    text_files,
)
from webclassify.page import UnreadablePageError, read_page
from webclassify.page.urls import host_of
from webclassify.progress import Track, untracked

_OTHER_NAMES = {
    "label": ("类别", "分类", "category", "class", "标签", "类型", "類別", "分類"),
    "text": ("正文", "内容", "文本", "content", "body", "全文", "文章", "內容"),
    "title": ("标题", "headline"),
    "id": ("编号", "序号"),
    "url": ("网址", "链接"),
}
_ALIASES = {alias: name for name, aliases in _OTHER_NAMES.items() for alias in aliases}
_ENTITY = re.compile(r"&(nbsp;?|[a-z]{2,6};|#\d{2,6};)")  # corpora scraped from the web are full of them
_TOTAL = re.compile(r"(?:[合总小共]计|总数|total)\W*", re.IGNORECASE)
_COUNT = re.compile(r"共?\s*[\d,.]*\s*[条篇个]?")
_FILLED_IN = re.compile(r"(?:填表|制表|填报|审核)(?:人|单位|日期|时间)?\s*[:：]|(?:备注|说明|注)[:：]")
_LONGEST_HEADLINE = 60
_CAPTION_LENGTH = 40


@dataclass(frozen=True, slots=True)
class Text:
    """A text by field (``title``, ``body``, ...), with its label if it has one."""

    id: str | int
    fields: Mapping[str, str]
    label: str = ""
    site: str = ""

    @property
    def title(self) -> str:
        return self.fields.get("title", "")

    @property
    def body(self) -> str:
        return self.fields.get("body", "")

    @property
    def caption(self) -> str:
        return re.sub(r"[\s\ud800-\udfff]+", " ", (self.title or self.body)[:_CAPTION_LENGTH]).strip()


def read_corpus(path: Path, track: Track = untracked, tell: Tell = log_remark) -> list[Text]:
    """Read labelled texts: a folder a label, a table with ``label`` and ``text``, or lines of label, tab, text.

    Blank texts are left out, and a label with no other is an error. ``tell`` hears of what is skipped.
    """
    if not path.is_dir():
        texts = list(_table_texts(path, tell, labelled=True) if is_table(path) else _tabbed_texts(path))
        if not texts and not path.stat().st_size:
            raise UserError(f"{path} is empty.")
        return _without_blanks(texts, (text.label for text in texts), path)
    folders = label_folders(path, tell)
    files = [(file, label) for folder, label in folders.items() for file in text_files(folder, tell)]
    texts = [
        _file_text(file, file.relative_to(path).as_posix(), label, tell) for file, label in track(files, "Reading")
    ]
    if blank := [str(text.id) for text in texts if not (text.title or text.body)]:
        tell(f"{path}: skipped files with no text ({len(blank):,}): {some_names(blank)}")
    return _without_blanks(texts, folders.values(), path)


def read_texts(path: Path) -> Iterator[Text]:
    """Read texts to label: a table with ``text``, a text or HTML file, or a folder of such files."""
    if not path.is_dir():
        if is_table(path):
            return _table_texts(path, log_remark, labelled=False)
        if path.suffix.lower() not in TEXT_SUFFIXES:
            raise UserError(
                f"Cannot take texts from {path}. Give a txt, HTML, Word, PDF, csv, xlsx or jsonl file, or a folder."
            )
        text = _file_text(path, str(path))
        if path.suffix.lower() in DOCUMENT_SUFFIXES and not (text.title or text.body):
            raise UserError(f"{path} has no text that can be read.")
        return iter([text])
    if not (files := text_files(path, log_remark)):
        raise UserError(f"{path} has no txt, HTML, Word or PDF files.")
    return (_file_text(file, str(file)) for file in files)


def _without_blanks(texts: list[Text], labels: Iterable[str], path: Path) -> list[Text]:
    filled = [text for text in texts if text.title or text.body]
    if empty := sorted(set(labels) - {text.label for text in filled}):
        raise UserError(f"{path} has no texts for the label {', '.join(empty[:10])}. Add some, or remove the label.")
    return filled


def _table_texts(path: Path, tell: Tell, *, labelled: bool) -> Iterator[Text]:
    skipped: dict[tuple[Place, str], list[int]] = {}
    records = read_records(path, ("label", "text") if labelled else ("text",), _ALIASES, tell)
    for number, (record, place, row) in enumerate(records, 1):
        cells = {name: "" if value is None else str(value).strip() for name, value in record.items()}
        label, fields = closed_up(cells.get("label", "")), {"title": cells.get("title", ""), "body": cells["text"]}
        is_blank = not any(fields.values())
        if labelled and _is_footer(label, cells["text"], is_blank):
            skipped.setdefault((place, f"skipped, a total or a footer ({label[:20]!r})"), []).append(row)
            continue
        if labelled and is_blank:
            skipped.setdefault((place, "skipped, with no text"), []).append(row)
        elif labelled and not label:
            raise UserError(f"{place.rows([row])}: text {number} has no label. Give it one, or remove it.")
        if label or not labelled:
            identifier = record["id"] if cells.get("id") else cells.get("url") or number
            yield Text(identifier, fields, label, host_of(cells.get("url", "")))
    for (place, text), rows in skipped.items():
        tell(place.remark(text, rows))


def _is_footer(label: str, text: str, is_blank: bool) -> bool:
    if _TOTAL.fullmatch(label):
        return _COUNT.fullmatch(text) is not None
    return _FILLED_IN.match(label) is not None or (is_blank and "：" in label)


def _tabbed_texts(path: Path) -> Iterator[Text]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        label, tab, body = line.strip(" ").partition("\t")
        if number == 1 and tab and column_names([label, body], _ALIASES) == ["label", "text"]:
            continue
        if tab and label:
            yield Text(number, {"title": "", "body": body.strip()}, closed_up(label))
        elif line.strip():
            raise UserError(
                f"{path}, line {number}, is not a label, a tab and a text. "
                "A corpus is such a file, a folder a label, or a csv, xlsx or jsonl file."
            )


def _file_text(path: Path, identifier: str, label: str = "", tell: Tell = log_remark) -> Text:
    """A text file's first line is its headline if it is short and more follows."""
    if path.suffix.lower() in HTML_SUFFIXES:
        try:
            return Text(identifier, read_page(read_bytes(path)).fields, label)
        except UnreadablePageError as error:
            raise UserError(f"Cannot read {path}: {error}.") from error
    if path.suffix.lower() in DOCUMENT_SUFFIXES:
        _, whole, unread = read_attachment(read_bytes(path), path.name)
        content = "\n".join(line for line in whole.split("\n") if line not in (ocr.BEGINS, ocr.ENDS))
        if unread:
            tell(f"{path}: read in part, {unread}" if content else f"{path}: no text, {unread}")
    else:
        content = _ENTITY.sub(lambda entity: html.unescape(entity[0]), read_text(path)).rstrip()
    headline, _, body = content.partition("\n")
    if not body or len(headline) > _LONGEST_HEADLINE:
        headline, body = "", content
    return Text(identifier, {"title": headline.strip(), "body": body.strip()}, label)
