"""Reading texts: a folder a label, a table, or single files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files import is_table, read_records, read_text
from webclassify.labelling.progress import Track, untracked

_OTHER_NAMES = {
    "label": ("标签", "类别", "分类", "category", "class"),
    "text": ("正文", "内容", "文本", "content", "body"),
    "title": ("标题", "headline"),
    "id": ("编号", "序号"),
    "url": ("网址", "链接"),
}
_ALIASES = {alias: name for name, aliases in _OTHER_NAMES.items() for alias in aliases}
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md")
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
    def caption(self) -> str:
        opening = self.fields.get("title") or self.fields.get("body", "")
        return re.sub(r"[\s\ud800-\udfff]+", " ", opening[:_CAPTION_LENGTH]).strip()


def read_corpus(path: Path, track: Track = untracked) -> list[Text]:
    """Read labelled texts from a folder a label, or from a table with ``label``, ``text`` and perhaps ``title``."""
    if not path.is_dir():
        return list(_table_texts(path, labelled=True))
    files = [(file, folder.name) for folder in _visible(path) if folder.is_dir() for file in _text_files(folder)]
    return [_file_text(file, file.relative_to(path).as_posix(), label) for file, label in track(files, "Reading")]


def read_texts(path: Path) -> Iterator[Text]:
    """Read texts to label: a table with ``text`` and perhaps ``id`` and ``title``, a file, or a folder of files."""
    if is_table(path):
        return _table_texts(path, labelled=False)
    return (_file_text(file, str(file)) for file in (_text_files(path) if path.is_dir() else [path]))


def _table_texts(path: Path, *, labelled: bool) -> Iterator[Text]:
    for number, record in enumerate(read_records(path, ("label", "text") if labelled else ("text",), _ALIASES), 1):
        cells = {name: "" if value is None else str(value).strip() for name, value in record.items()}
        if labelled and not cells["label"]:
            raise UserError(f"{path}: text {number} has no label. Give it one, or remove it.")
        fields = {"title": cells.get("title", ""), "body": cells["text"]}
        yield Text(record["id"] if cells.get("id") else number, fields, cells.get("label", ""))


def _file_text(path: Path, identifier: str, label: str = "") -> Text:
    content = read_text(path).strip()
    headline, _, body = content.partition("\n")
    if not body or len(headline) > _LONGEST_HEADLINE:
        headline, body = "", content
    return Text(identifier, {"title": headline.strip(), "body": body.strip()}, label)


def _visible(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX")))


def _text_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.rglob("*")) if file.is_file() and file.suffix.lower() in _TEXT_SUFFIXES]
