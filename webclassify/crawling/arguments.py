"""Check a spider's arguments, which all arrive as text, and turn them into values."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from webclassify.crawling.host_secrets import HostSecrets
from webclassify.crawling.network.credentials import Credentials, checked_proxy
from webclassify.crawling.rules import UrlRules, url_patterns
from webclassify.crawling.seeds import read_seeds
from webclassify.entities import Locked
from webclassify.errors import UserError
from webclassify.page.dates import find_date, has_ambiguous_date
from webclassify.page.urls import hide_logins, host_of, split_login
from webclassify.store.harmless import HIDDEN
from webclassify.store.sealing import SealError, seal, unseal
from webclassify.store.secret_values import conceal, reveal

MAX_BUDGET = 2_000_000_000
_MEDIA = {"attachments": "attachment", "images": "image", "audio": "audio", "video": "video"}
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "on", "是", "需要", "√", "✓"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "off", "否", "不", "不需要", "×"), False),
}
SECRET_ARGUMENTS = ("headers", "cookies", "proxy", "logins")
_WHERE_KEPT = {"db": "SQLAlchemy URL of the database", "crawl": "A name. The same name resumes the crawl"}


def argument(parse: Callable[[str], Any], default: Any = None, *, about: str = "") -> Any:
    """Declare a field of an arguments class. ``parse`` raises ``ValueError`` with what it expected."""
    return field(default=default, metadata={"parse": parse, "about": about})


def page_count(text: str) -> int:
    digits = re.sub(r"[,_](?=\d{3}(?!\d))", "", text)
    if not digits.isdecimal() or not 0 < int(digits) <= MAX_BUDGET:
        raise ValueError(f"a whole number from 1 to {MAX_BUDGET:,}")
    return int(digits)


def yes_or_no(text: str) -> bool:
    if text.lower() not in _ANSWERS:
        raise ValueError("yes or no")
    return _ANSWERS[text.lower()]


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


def or_none(parse: Callable[[str], Any], nothing: Any = None) -> Callable[[str], Any]:
    """``none`` takes back what a named crawl was given before. An empty value may be a variable that was not set."""
    return lambda text: nothing if text.lower() == "none" else parse(text)


def _proxy(text: str) -> str:
    """One with a password is sealed at once, and stays so until a request needs it."""
    if isinstance(url := reveal(text), Locked):
        return text
    return conceal(url) if "@" in checked_proxy(url) else url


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
    allow: tuple[str, ...] = argument(
        or_none(url_patterns, ()), (), about="Follow only the links that match one of these regular expressions"
    )
    deny: tuple[str, ...] = argument(or_none(url_patterns, ()), (), about="Fetch no URL that matches one of these")
    headers: HostSecrets | None = argument(
        or_none(partial(HostSecrets.parse, "headers")), about="Lines of `[HOST] Name: value`, or a file of them"
    )
    cookies: HostSecrets | None = argument(
        or_none(partial(HostSecrets.parse, "cookies")), about="Lines of `[HOST] a=1; b=2`, or a file of them"
    )
    proxy: str | None = argument(or_none(_proxy), about="http://[user:password@]host:port")
    render: bool = argument(yes_or_no, False, about="yes to fetch with a browser")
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
                shown = HIDDEN if name in SECRET_ARGUMENTS and text.strip() else hide_logins(text)
                raise UserError(f"{name} must be {expected}, not {shown!r}.") from None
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
            raise SealError(f"Give the seeds again with their password. {error}") from None
        hosts = set(map(host_of, self.seeds))
        return {url: login for url, login in logins.items() if host_of(url) in hosts}

    def credentials(self) -> list[tuple[str, Credentials]]:
        """Each with a URL of the host that it is for."""
        signed = [(url, Credentials({"Authorization": login})) for url, login in self.authorizations().items()]
        return signed + [tied for given in (self.headers, self.cookies) if given for tied in given.by_url(self.seeds)]

    @property
    def rules(self) -> UrlRules:
        return UrlRules(self.allow, self.deny)

    @property
    def downloads(self) -> tuple[str, ...]:
        """The kinds of a page's files to download."""
        return tuple(getattr(self, "media", ()))

    def to_save(self, given: Mapping[str, str]) -> dict[str, str]:
        """The arguments as a crawl keeps them: with what their files held, as these may move, and secrets sealed."""
        whole = {"seeds": "\n".join(self.seeds), "model": self.model, "proxy": self.proxy, "logins": self.logins}
        whole |= {secrets.kind: secrets.sealed(self.seeds) for secrets in (self.headers, self.cookies) if secrets}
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
