"""Encrypt the secrets that the database holds, under a key that is kept apart from it."""

import hmac
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from webclassify.errors import UserError

KEY_VARIABLE = "WEBCLASSIFY_KEY"


class SealError(UserError):
    """The key is missing, unusable, or not the one that sealed the text."""


def seal(text: str) -> str:
    """Return ASCII that differs at each call, so it cannot be compared. The first call makes the user's key."""
    keys = _keys() or _make_key()
    return keys.encrypt(text.encode(errors="surrogatepass")).decode()


def unseal(text: str) -> str:
    """Return what was given to ``seal``. This never makes a key."""
    if keys := _keys():
        with suppress(InvalidToken, ValueError):
            return keys.decrypt(text).decode(errors="surrogatepass")
    raise SealError(
        f"A saved secret cannot be read without the key that it was saved under. "
        f"Enter it again, or put that key in {_key_place()}."
    )


def derived_key(purpose: str) -> bytes:
    """A key for another use, which stays the same from one start to the next. The first call makes the user's key."""
    _keys() or _make_key()
    return hmac.digest(_key_texts()[0].encode(), purpose.encode(errors="surrogatepass"), "sha256")


def key_file() -> Path:
    """In the user's own configuration, since a database's folder gets copied and passed around."""
    folder = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or ""
    # A relative folder would give each working folder its own key, beside its database.
    return (Path(folder) if Path(folder).is_absolute() else Path.home() / ".config") / "webclassify" / "key"


def _key_place() -> str:
    return KEY_VARIABLE if os.environ.get(KEY_VARIABLE) else str(key_file())


def _key_texts() -> list[str]:
    return (os.environ.get(KEY_VARIABLE) or key_file().read_text("utf-8-sig")).replace(",", " ").split()


def _keys() -> MultiFernet | None:
    """The first seals, and any may unseal. They are read each time, so a running server sees a key come back."""
    try:
        return MultiFernet([Fernet(key) for key in _key_texts()])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise SealError(f"Cannot read {key_file()}: {error.strerror}. Or give the key in {KEY_VARIABLE}.") from None
    except ValueError:
        raise SealError(
            f"{_key_place()} does not hold a key, which is 44 characters long and ends in '='. "
            "Copy the key again, or remove it and enter the secrets again."
        ) from None


def _make_key() -> MultiFernet:
    path = key_file()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:  # for its owner alone
            draft.write(Fernet.generate_key() + b"\n")
            draft.flush()
            os.fsync(draft.fileno())
            # A link appears whole and replaces nothing, so processes that start together all get the first one's key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    except OSError as error:
        cause = error.strerror
    else:
        if keys := _keys():
            return keys
        cause = "it is a link that leads nowhere"
    raise SealError(
        f"Cannot make the key for secrets, {path}: {cause}. "
        f"Set XDG_CONFIG_HOME to a folder that you can write, or give a key in {KEY_VARIABLE}."
    )
