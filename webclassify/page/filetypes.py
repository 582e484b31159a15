"""Telling a file from a page: by the link to it, or by its first bytes."""

import re
from typing import Literal

from webclassify.page.memo import memoised
from webclassify.page.model import MediaKind

_EXTENSIONS: dict[MediaKind, str] = {
    "attachment": "pdf|docx?|xlsx?|pptx?|wps|et|dps|ofd|rtf|od[tsp]|csv|txt|epub|caj|zip|rar|7z|gz|tgz|xz|bz2|tar",
    "image": "jpe?g|png|gif|webp|bmp|svg|ico|tiff?",
    "audio": "mp3|wav|wma|m4a|aac|ogg|flac",
    "video": "mp4|flv|avi|wmv|mov|mkv|webm|m3u8|mpe?g|rmvb|swf",
}
_KINDS = {kind: re.compile(extensions) for kind, extensions in _EXTENSIONS.items()}
_FILE = re.compile("|".join([*_EXTENSIONS.values(), "exe|msi|apk|dmg|iso|jar"]))
_NAMES_A_DOCUMENT = re.compile(rf"\.(?:{_EXTENSIONS['attachment']})(?![\w./-])", re.ASCII)
_SERVES_FILES = re.compile(
    r"(?:down(?:load)?|attach(?:ment)?|annex|accessory|fujian|(?:get|read|show|view|fetch|open)_?(?:file|doc(?:ument)?|pdf)"
    r"|^files?|^oss)(?:_?(?:file|attach\w*|doc|by_?id|servlet|action|handler))?s?(?:\.\w+)?$"
)
_FILE_ID = re.compile(r"[\da-f-]+|(?=[a-z_]*\d)\w{16,}", re.ASCII)
_LISTS_FILES = re.compile(r"(?:page|p|type|cat\w*|lang)=")
_ASKS_FOR_A_FILE = re.compile(
    r"&(?:\w*(?:file|att|attach|attachment|annex|fj)_?(?:[gu]u?id|id|code|key|path)=."
    r"|(?:mod|method|action|act|cmd|op)=(?:down(?:load)?|attachment|getfile))"
)
_CALLS_IT_ATTACHED = re.compile(r"\W*(?:附件|附表)\s?(?:[\d一二三四五六七八九十]+(?![\d个])|[:：])")
_PAGE_ENDINGS = ("html", ".htm", "/")
_HTML = re.compile(
    rb"(?:\s|<!--.*?-->|<\?[^>]*>)*+<(?:!doctype html|html|head|body|meta|title|script|div|p|table)[\s/>]", re.I | re.S
)
_HEAD = 2048  # bytes


def is_file(url: str) -> bool:
    """Whether the URL's extension is that of a document, an archive, a program or media."""
    return not url.endswith(_PAGE_ENDINGS) and _FILE.fullmatch(_extension(url)) is not None


def media_kind(url: str) -> MediaKind | None:
    return _kind_of(_extension(url))


@memoised
def _kind_of(extension: str) -> MediaKind | None:
    return next((kind for kind, extensions in _KINDS.items() if extensions.fullmatch(extension)), None)


def is_attachment(href: str, text: str) -> bool:
    """Whether a link leads to a document: its URL or its text says so, or the URL is a download script's."""
    if not href or href.endswith(_PAGE_ENDINGS) or href.startswith(("#", "javascript:", "mailto:")):
        return False
    return _leads_to_a_document(href) or ("." in text and names_a_document(text)) or calls_it_attached(text)


@memoised
def _leads_to_a_document(href: str) -> bool:
    return names_a_document(href) or _is_download(href.lower())


def _is_download(href: str) -> bool:
    path, _, query = href.partition("?")
    folder, _, name = path.rpartition("/")
    if query and (
        _ASKS_FOR_A_FILE.search(f"&{query}") or (_SERVES_FILES.search(name) and not _LISTS_FILES.match(query))
    ):
        return True
    if name == "download":  # /documents/7/download
        return _FILE_ID.fullmatch(folder.rpartition("/")[2]) is not None
    return bool(_FILE_ID.fullmatch(name) and _SERVES_FILES.search(folder.rpartition("/")[2]))


def names_a_document(text: str) -> bool:
    return _NAMES_A_DOCUMENT.search(text.lower()) is not None


def calls_it_attached(text: str) -> bool:
    """Such as 附件1：申报表."""
    return "附" in text and _CALLS_IT_ATTACHED.match(text) is not None


def may_be_a_file(href: str) -> bool:
    """Whether nothing in an address speaks against it."""
    path = href.partition("#")[0].partition("?")[0]
    return bool(path) and not path.endswith(_PAGE_ENDINGS) and not href.startswith(("javascript:", "mailto:"))


def html_kind(data: bytes) -> Literal["page", "office"] | None:
    """Whether the bytes begin as a web page does, as a document that Office saved as HTML, or as no HTML."""
    head = data[:_HEAD].lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\0", b"")  # byte order marks, and UTF-16's zeros
    if not _HTML.match(head):
        return None
    return "office" if b"schemas-microsoft-com:office" in head else "page"


def _extension(url: str) -> str:
    path = url.partition("?")[0].split("/", 3)[-1]
    return path.rpartition(".")[2].lower() if "." in path else ""
