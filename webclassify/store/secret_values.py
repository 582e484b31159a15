"""The secrets of sources, digests, tasks and jobs, on their way into a row and out of it."""

from collections.abc import Mapping
from typing import Any

from webclassify.entities import Locked
from webclassify.store.harmless import is_harmless_setting
from webclassify.store.sealing import SealError, seal, unseal

_MARK = "sealed:"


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
