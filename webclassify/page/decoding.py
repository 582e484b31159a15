"""Bytes to text."""

import chardet

# With every encoding allowed, a few Chinese characters pass for Greek, and a wrong Latin-1 label is believed.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs")


def decode(data: bytes, *, is_markup: bool = True) -> tuple[str, str]:
    """Return the text and the name of its encoding.

    Markup shows its encoding at once, by its title or its label, and often has half a character further down, where a
    site has cut a headline short. A plain file may be ASCII for long, and if it has stray bytes it is an old GBK one.
    """
    window, if_damaged = (2048, "utf-8") if is_markup else (2**24, "gb18030")
    found = chardet.detect(
        data, max_bytes=window, include_encodings=_ENCODINGS, no_match_encoding=if_damaged, compat_names=False
    )
    encoding = found["encoding"] or "utf-8"  # None for what is no text
    return data.decode(encoding, "replace"), encoding
