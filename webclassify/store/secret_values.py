"""The secrets of sources, digests, tasks and jobs, on their way into a row and out of it."""

from collections.abc import Mapping
from typing import Any

from webclassify.store.harmless import is_harmless_setting
from webclassify.store.sealing import SealError, seal, unseal

# Stored as part of a problem, and followed by the secrets' names. The web UI knows it again by these words.
ENTER_AGAIN = "saved under a key that is missing here, and must be entered again"
_MARK = "sealed:"


class Locked(str):
    """A stored secret that this process has no key for. It is saved back as it is, so no edit loses it."""


def conceal(value: str) -> str:
    return value if isinstance(value, Locked) else _MARK + seal(value)


def reveal(stored: str) -> str:
    """The value, or without its key a ``Locked``. Text that was not concealed comes back as it is."""
    try:
        return unseal(stored.removeprefix(_MARK)) if stored.startswith(_MARK) else stored
    except SealError:
        return Locked(stored)


def conceal_values(values: Mapping[str, str]) -> dict[str, str]:
    return {name: conceal(value) for name, value in values.items()}


def reveal_values(stored: Mapping[str, str]) -> dict[str, str]:
    return {name: reveal(value) for name, value in stored.items()}


def conceal_launch(settings: Mapping[str, str], node: str | None) -> dict[str, Any]:
    """The columns that tasks and jobs share. What is harmless stays plain, so that it runs without the key."""
    return {
        "settings": {name: value if is_harmless_setting(name) else conceal(value) for name, value in settings.items()},
        "node": conceal(node) if node and "@" in node else node,
    }


def locked_problem(secrets: Mapping[str, str | Mapping[str, str] | None]) -> str | None:
    """What to tell of those of these secrets that are ``Locked``, by their names."""
    names = [
        name
        for name, secret in secrets.items()
        if any(isinstance(value, Locked) for value in (secret.values() if isinstance(secret, Mapping) else [secret]))
    ]
    return f"{ENTER_AGAIN}: {', '.join(names)}" if names else None
