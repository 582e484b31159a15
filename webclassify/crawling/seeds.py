"""Read the ``seeds`` argument: URLs, or a file of them."""

import re
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files import read_rows, read_text
from webclassify.files.paths import typed_path
from webclassify.page.urls import clean_typed_url, hide_logins

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
_BARE_ADDRESS = r"(?:(?:[a-z0-9-]+\.)+[a-z]{2,}|(?:\d+\.){3}\d+|localhost)(?::\d+)?(?=[/?,;\s]|$)"
_ADDRESS = re.compile(rf"[a-z]*:?//|https?[:：]|{_BARE_ADDRESS}", re.IGNORECASE)
# A comma may be part of a URL, so it separates only before the next address.
_SEPARATOR = re.compile(
    rf"[\s，；、。]+|^[,;]+|(?<![,;])[,;]++(?=[\s，；、。]|$|[a-z]+://|www\.|{_BARE_ADDRESS}/)", re.IGNORECASE
)


def read_seeds(argument: str) -> list[str]:
    """The URLs in order, each once. In a file, words that are no address (a title, a column of names) are skipped."""
    if path := named_file(argument, (".txt", *_TABLE_SUFFIXES)):
        urls = [checked_url(word, f" in {path}") for word in _words_of(path) if _ADDRESS.match(word)]
        if not urls:
            raise UserError(f"{path} holds no URL. Write one on each line, such as https://example.com/news/.")
    else:
        urls = [checked_url(word) for word in _SEPARATOR.split(argument) if word]
        if not urls:
            raise UserError("seeds is empty. Give URLs separated by commas, or a file of them.")
    return list(dict.fromkeys(urls))


def named_file(argument: str, suffixes: tuple[str, ...]) -> Path | None:
    """The path, for an argument that may be either a value or the name of a file."""
    if "://" in argument or "\n" in argument or not 0 < len(argument.encode(errors="replace")) < 255:
        return None
    path = typed_path(argument.strip())
    if path.exists():
        return path
    if path.suffix.lower() in suffixes:
        raise UserError(f"The file {path} does not exist.")
    return None


def _words_of(path: Path) -> list[str]:
    if path.suffix.lower() in _TABLE_SUFFIXES:
        lines = [cell for row in read_rows(path) for cell in row]
    else:
        lines = [line for line in read_text(path).splitlines() if not line.lstrip().startswith("#")]
    # A name may stand right before its URL: "体育：https://...".
    spaced = (re.sub(r"(?<=[^\x00-\x7f])[,:]?(?=https?://)", " ", line, flags=re.IGNORECASE) for line in lines)
    return [word.strip("\"'<>“”") for line in spaced for word in _SEPARATOR.split(line)]


def checked_url(word: str, where: str = "") -> str:
    if url := clean_typed_url(f"http://{word}" if re.match(_BARE_ADDRESS, word, re.IGNORECASE) else word):
        return url
    word = hide_logins(word)
    raise UserError(
        f"{word!r}{where} is not a web address. Write it like https://example.com/news/.",
        chinese=f"“{word}”不是网址。请写成 https://example.com/news/ 这样的形式。",
    )
