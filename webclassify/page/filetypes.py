"""Telling a file from a page: by the link to it, or by its first bytes."""

import re
from typing import Literal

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
_DOWNLOAD_SCRIPT = re.compile(r"(?:down(?:load)?|attach(?:ment)?|getfile)(?:_?file)?s?(?:\.\w+)?(?:\?.|/[\da-f-]+$)")
_PAGE_ENDINGS = ("html", ".htm", "/")
_HTML = re.compile(
    rb"(?:\s|<!--.*?-->|<\?[^>]*>)*+<(?:!doctype html|html|head|body|meta|title|script|div|p|table)[\s/>]", re.I | re.S
)
_HEAD = 2048  # bytes


def is_file(url: str) -> bool:
    """Whether the URL's extension is that of a document, an archive, a program or media."""
    return not url.endswith(_PAGE_ENDINGS) and _FILE.fullmatch(_extension(url)) is not None


def media_kind(url: str) -> MediaKind | None:
    extension = _extension(url)
    return next((kind for kind, extensions in _KINDS.items() if extensions.fullmatch(extension)), None)


def is_attachment(href: str, text: str) -> bool:
    """Whether a link leads to a document: its URL or its text names one, or the URL is a download script's."""
    if not href or href.endswith(_PAGE_ENDINGS) or href.startswith(("#", "javascript:", "mailto:")):
        return False
    href = href.lower()
    return bool(_NAMES_A_DOCUMENT.search(f"{href} {text.lower()}") or _DOWNLOAD_SCRIPT.search(href))


def html_kind(data: bytes) -> Literal["page", "office"] | None:
    """Whether the bytes begin as a web page does, as a document that Office saved as HTML, or as no HTML."""
    head = data[:_HEAD].lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\0", b"")  # byte order marks, and UTF-16's zeros
    if not _HTML.match(head):
        return None
    return "office" if b"schemas-microsoft-com:office" in head else "page"


def _extension(url: str) -> str:
    path = url.partition("?")[0].split("/", 3)[-1]
    return path.rpartition(".")[2].lower() if "." in path else ""
