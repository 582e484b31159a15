"""Check a spider's arguments, which all arrive as text, and turn them into values."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar, Self

from webclassify.crawling.seeds import read_seeds
from webclassify.errors import UserError
from webclassify.page.dates import find_date, has_ambiguous_date
from webclassify.page.urls import hide_logins, host_of, split_login
from webclassify.store.sealing import SealError, seal, unseal

MAX_BUDGET = 2_000_000_000
_MEDIA = {"attachments": "attachment", "images": "image", "audio": "audio", "video": "video"}
_WHERE_KEPT = {"db": "SQLAlchemy URL of the database", "crawl": "A name. The same name resumes the crawl"}


def argument(parse: Callable[[str], Any], default: Any = None, *, about: str = "") -> Any:
    """Declare a field of an arguments class. ``parse`` raises ``ValueError`` with what it expected."""
    return field(default=default, metadata={"parse": parse, "about": about})


def page_count(text: str) -> int:
    digits = re.sub(r"[,_](?=\d{3}(?!\d))", "", text)
    if not digits.isdecimal() or not 0 < int(digits) <= MAX_BUDGET:
        raise ValueError(f"a whole number from 1 to {MAX_BUDGET:,}")
    return int(digits)


def day(text: str) -> str:
    if not (found := find_date(text)) or has_ambiguous_date(text):
        raise ValueError("a date such as 2024-03-05")
    return found[:10]


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return text.lower()

    return parse


def between_commas(text: str) -> list[str]:
    return list(filter(None, (word.strip() for word in re.split(r"[,，、;；\n]", text))))


def word_list(text: str) -> tuple[str, ...]:
    if not (words := tuple(between_commas(text))):
        raise ValueError("words separated by commas")
    return words


def media_kinds(text: str) -> tuple[str, ...]:
    """From "images,audio" to the kinds of ``Page.media``."""
    words = [word.lower() for word in word_list(text) if word.lower() != "none"]
    if any(word not in (*_MEDIA, *_MEDIA.values()) for word in words):
        raise ValueError(f"some of {', '.join(_MEDIA)}, or none")
    return tuple(_MEDIA.get(word, word) for word in words)


def model_reference(text: str) -> str:
    """A file is remembered by its whole path, so that the crawl resumes from any folder."""
    return str(Path(text).resolve()) if Path(text).is_file() else text


def _meaning(declared: Field[Any]) -> str:
    about, default = declared.metadata["about"], declared.default
    return f"{about}. Default: {default}" if default and isinstance(default, str | int) else str(about)


@dataclass(frozen=True)
class CrawlArguments:
    """What every spider takes, beside ``db`` and ``crawl``, which say where the crawl is kept."""

    # What makes a crawl the crawl that it is: these give its default name, with the seeds, and cannot change.
    IDENTITY: ClassVar[tuple[str, ...]] = ()

    seeds: tuple[str, ...] = argument(
        lambda text: tuple(read_seeds(text)),
        (),
        about="URLs separated by commas, or a text file or spreadsheet of them",
    )
    max_pages: int | None = argument(page_count, 1000, about="Requests in this run")
    model: str | None = argument(model_reference, about="A model's file or stored name, in place of the starter model")
    logins: str | None = argument(str)  # the seeds' passwords, sealed: this is how a crawl remembers them

    @classmethod
    def meanings(cls) -> dict[str, str]:
        """Every argument's name, with a line for ``--help``."""
        return {
            declared.name: _meaning(declared) for declared in fields(cls) if declared.name != "logins"
        } | _WHERE_KEPT

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> Self:
        parsers = {declared.name: declared.metadata["parse"] for declared in fields(cls)}
        values = {}
        for name, text in given.items():
            if name not in parsers:
                known = list(cls.meanings())
                hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, n=1))
                raise UserError(f"Unknown argument {name!r}.{hint} This spider takes: {', '.join(known)}.")
            try:
                if not text.strip():
                    raise ValueError("given a value, or left out")
                values[name] = parsers[name](text.strip())
            except ValueError as expected:
                raise UserError(f"{name} must be {expected}, not {hide_logins(text)!r}.") from None
        seeds = [split_login(url) for url in values.get("seeds", ())]
        values["seeds"] = tuple(dict.fromkeys(url for url, _ in seeds))
        if logins := {url: login for url, login in seeds if login}:
            values["logins"] = seal(json.dumps(logins))
        return cls(**values)

    def authorizations(self) -> dict[str, str]:
        """The ``Authorization`` header of each seed that was given with a password."""
        try:
            logins: dict[str, str] = json.loads(unseal(self.logins)) if self.logins else {}
        except SealError as error:
            raise SealError(f"Give the seeds again with their password. {error}", chinese=error.chinese) from None
        hosts = set(map(host_of, self.seeds))
        return {url: login for url, login in logins.items() if host_of(url) in hosts}

    @property
    def downloads(self) -> tuple[str, ...]:
        """The kinds of a page's files to download."""
        return tuple(getattr(self, "media", ()))

    def to_save(self, given: Mapping[str, str]) -> dict[str, str]:
        """The arguments as a crawl keeps them: with what their files held, as these may move."""
        whole = {"seeds": "\n".join(self.seeds), "model": self.model, "logins": self.logins}
        return dict(given) | {name: text for name, text in whole.items() if text}

    def default_name(self, spider: str) -> str:
        identity = repr([sorted(self.seeds), *(getattr(self, name) for name in self.IDENTITY)])
        return f"{spider}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class DatedArguments(CrawlArguments):
    since: str | None = argument(day, about="Keep what was published on or after this day")
    until: str | None = argument(day, about="Keep what was published on or before this day")

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise UserError(f"since ({self.since}) is later than until ({self.until}).")

    def in_range(self, published_at: str | None) -> bool:
        """Both ends count, and so does a page with no date."""
        return not published_at or (self.since or "") <= published_at[:10] <= (self.until or "9")
