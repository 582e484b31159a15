"""An attachment's real name, and a form of it that is safe on any disk."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from urllib.parse import unquote_to_bytes

from webclassify.attachments.kinds import extension_of
from webclassify.names import as_one_line

MAX_NAME_CHARACTERS = 255
_MAX_STEM_BYTES = 180
_EXTENDED = re.compile(r"""filename\*\s*=\s*"?(?:([\w-]*)'[\w-]*')?([^";]+)""", re.IGNORECASE)
_PLAIN = re.compile(r'filename\s*=\s*(?:"((?:\\"|[^"])*)"|([^;]*))', re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_TWO_BYTES = re.compile("[\x80-\u07ff]")  # in UTF-8
_WORD = re.compile("[\u0370-\u07ff]{3}|[A-Za-z][\x80-\u024f]|[\x80-\u024f][A-Za-z]|[\u4e00-\u9fff]")
_CODE_PAGES = [f"cp{number}" for number in range(1250, 1259)]
_SCRIPTS = frozenset(["jsp", "jspx", "php", "asp", "aspx", "ashx", "do", "action", "cgi", "jhtml"])
_MACHINE_MADE = re.compile(r"download|file|attachment|null|[a-z]{0,2}[\da-f_-]{10,}|\d+", re.IGNORECASE)
_SIZE_NOTE = re.compile(r"[(（\[【][^()（）\[\]【】]{0,6}?[\d.]+ ?[KM]i?B?[)）\]】]$", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)


def attachment_name(url: str, link_text: str = "", disposition: bytes | None = None) -> str:
    """The name from the Content-Disposition header, else the link's text, else the URL.

    The link's text also wins over a header that has only a serial number or "download". A name with no extension
    gets that of another source.

    >>> attachment_name("http://a.example/P020240305.pdf", "申报指南（120KB）")
    '申报指南.pdf'
    """
    sent, addressed = _base_name(_header_name(disposition or b"")), _url_name(url)
    linked = _SIZE_NOTE.sub("", _tidy(link_text)).strip()
    name = (linked if _MACHINE_MADE.fullmatch(_stem(sent)) else "") or sent or linked or addressed or "attachment"
    extension = next((found for found in map(extension_of, (sent, addressed)) if found and found not in _SCRIPTS), "")
    return f"{name}.{extension}" if extension and not extension_of(name) else name


def safe_name(name: str) -> str:
    """``name`` as one part of a path on Linux, macOS and Windows."""
    name = _FORBIDDEN.sub("_", _tidy(name))
    stem = _stem(name).encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip(". ") or "_"
    return ("_" if _DEVICE.match(stem) else "") + stem + name[len(_stem(name)) :]


def decode_name(raw: bytes, charset: str | None = None) -> str:
    """A name is too short for a charset detector, and Chinese servers and zips use one of two."""
    with suppress(UnicodeError, LookupError):
        name = raw.decode(charset or "utf-8")
        with suppress(UnicodeError):
            return name if charset or _is_a_word(name) else raw.decode("gb2312")
        return name
    return raw.decode("gb18030", "replace")


def _is_a_word(name: str) -> bool:
    """通知 in GBK is also valid UTF-8, for two stray signs of other alphabets. Résumé and Отчёт are words of one."""
    foreign = "".join(_TWO_BYTES.findall(name))
    is_of_one_alphabet = any(len(foreign.encode(page, "ignore")) == len(foreign) for page in _CODE_PAGES)
    return not foreign or (is_of_one_alphabet and bool(_WORD.search(name)))


def _header_name(disposition: bytes) -> str:
    header = decode_name(disposition)  # first, as the second byte of a GBK character may be a backslash
    if extended := _EXTENDED.search(header):
        return decode_name(unquote_to_bytes(extended[2]), extended[1])
    if not (plain := _PLAIN.search(header)):
        return ""
    name = (plain[1] or plain[2] or "").replace('\\"', '"').strip("' ")
    if name.startswith("=?"):
        with suppress(HeaderParseError):
            parts = decode_header(name)
            return "".join(decode_name(part, charset) if isinstance(part, bytes) else part for part, charset in parts)
    return _unescape(name.replace("+", " ")) if _ESCAPE.search(name) else name


def _url_name(url: str) -> str:
    """The last part of the path or, of a download script, the parameter that names a file."""
    path, _, query = url.partition("#")[0].partition("?")
    names = [_base_name(_unescape(part.rpartition("=")[2])) for part in [path, *query.split("&")]]
    return next((name for name in names if extension_of(name) not in {"", *_SCRIPTS}), names[0])


def _unescape(text: str) -> str:
    return decode_name(unquote_to_bytes(text.encode(errors="replace"))) if _ESCAPE.search(text) else text


def _base_name(path: str) -> str:
    return _tidy(re.split(r"[/\\]", path)[-1])


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if extension_of(name) else name


def _tidy(name: str) -> str:
    return as_one_line(name)[:MAX_NAME_CHARACTERS]
