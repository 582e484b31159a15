"""Corpus folders: ours, THUCNews', Sogou's and Fudan's all have a folder a label, but name them differently."""

import re
from collections.abc import Sequence
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files import read_text
from webclassify.files.remarks import Tell

HTML_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")
DOCUMENT_SUFFIXES = (".docx", ".doc", ".wps", ".rtf", ".pdf", ".ofd")
TEXT_SUFFIXES = ("", ".txt", ".text", ".md", *HTML_SUFFIXES, *DOCUMENT_SUFFIXES)
_CLASS_LIST = "ClassList.txt"
_MOST_NAMED = 20
_SPLITS = {"train", "training", "test", "answer", "dev", "val", "valid", "validation"}
_FUDAN_NUMBER = re.compile(r"^C\d+-(?=.)")
_SOGOU_CLASSES = {
    "C000007": "汽车",
    "C000008": "财经",
    "C000010": "IT",
    "C000013": "健康",
    "C000014": "体育",
    "C000016": "旅游",
    "C000020": "教育",
    "C000022": "招聘",
    "C000023": "文化",
    "C000024": "军事",
}


def label_folders(root: Path, tell: Tell = lambda remark: None) -> dict[Path, str]:
    """Return each folder of texts with its label, looking inside a lone wrapper such as Sogou's ``ClassFile``."""
    names = _SOGOU_CLASSES | _class_list(root)
    folders, beside = _subfolders(root), _own_files(root)
    while len(folders) == 1 and (inner := _subfolders(folders[0])):
        names |= _class_list(folders[0])
        folders, beside = inner, beside + _own_files(folders[0])
    if not folders:
        raise UserError(f"{root} has no folders. Put each label's texts in a folder named after the label.")
    if all(folder.name.lower() in _SPLITS for folder in folders):
        raise UserError(f"{root} holds the parts of a corpus, not its labels. Name one part, such as {folders[-1]}.")
    if loose := [file.name for file in beside if file.name != _CLASS_LIST]:
        tell(f"{root}: skipped files that are in no label's folder ({len(loose):,}): {some_names(loose)}")
    return {folder: names.get(folder.name) or _FUDAN_NUMBER.sub("", folder.name) for folder in folders}


def text_files(folder: Path, tell: Tell = lambda remark: None) -> list[Path]:
    """Return the texts, pages and documents at any depth, in order. ``tell`` hears of files of other kinds."""
    files = _files(folder)
    if others := [file.name for file in files if file.suffix.lower() not in TEXT_SUFFIXES]:
        tell(f"{folder}: skipped files of other kinds ({len(others):,}): {some_names(others)}")
    return [file for file in files if file.suffix.lower() in TEXT_SUFFIXES]


def some_names(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + ", …" * (len(names) > _MOST_NAMED)


def _own_files(folder: Path) -> list[Path]:
    return [entry for entry in _visible(folder) if entry.is_file() and entry.name not in ("Thumbs.db", "desktop.ini")]


def _files(folder: Path) -> list[Path]:
    """Hidden files and saved pages' assets are left out."""
    inner = [entry for entry in _subfolders(folder) if not entry.is_symlink() and not entry.name.endswith("_files")]
    return _own_files(folder) + [file for entry in inner for file in _files(entry)]


def _class_list(folder: Path) -> dict[str, str]:
    """Sogou's ``ClassList.txt`` has a folder's code and its label on each line."""
    path = folder / _CLASS_LIST
    rows = map(str.split, read_text(path).splitlines()) if path.is_file() else []
    return {row[0]: row[1] for row in rows if len(row) == 2}


def _subfolders(folder: Path) -> list[Path]:
    return [entry for entry in _visible(folder) if entry.is_dir()]


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$", "__MACOSX")))
    except OSError as error:
        raise UserError(f"Cannot read {folder}: {error.strerror}.") from error
