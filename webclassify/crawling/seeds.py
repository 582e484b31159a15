"""Read the ``seeds`` argument: URLs, or a file of them."""

import re
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files.address_lists import BARE_ADDRESS, Entry, read_addresses
from webclassify.files.paths import typed_path
from webclassify.files.rows import WORKBOOK_SUFFIXES
from webclassify.page.urls import clean_typed_url, hide_logins

# A comma may be part of a URL, so it separates only before the next address.
_SEPARATOR = re.compile(
    rf"[\s，；、。]+|^[,;]+|(?<![,;])[,;]++(?=[\s，；、。]|$|[a-z]+://|www\.|{BARE_ADDRESS}/)", re.IGNORECASE
)


def read_seeds(argument: str) -> list[str]:
    """The URLs in order, each once. What a file holds beside its addresses is skipped, and logged."""
    if path := named_file(argument, (".txt", ".csv", ".tsv", *WORKBOOK_SUFFIXES)):
        urls = list(map(entry_url, read_addresses(path)))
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


def entry_url(entry: Entry) -> str:
    try:
        return checked_url(entry.address)
    except UserError as error:
        raise located(entry, error) from None


def located(entry: Entry, error: UserError) -> UserError:
    place, rows = entry.place, [entry.row]
    return UserError(f"{place.rows(rows)}: {error}")


def checked_url(word: str) -> str:
    if url := clean_typed_url(
        f"http://{word}" if re.match(rf"{BARE_ADDRESS}(?=[/?#,;\s]|$)", word, re.IGNORECASE) else word
    ):
        return url
    word = hide_logins(word)
    raise UserError(f"{word!r} is not a web address. Write it like https://example.com/news/.")
