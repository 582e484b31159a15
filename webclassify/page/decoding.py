"""Bytes to text. The bytes decide, because charset labels lie."""

from resiliparse.parse.encoding import detect_encoding

_UTF8_ODDS = 20  # trailing bytes that fit, for each that does not. In GBK, far fewer than one do
_RAREST_COMMON = 500  # characters, for each 的 and each ，
_OF_FILES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs")


def decode(data: bytes, *, is_markup: bool = True) -> tuple[str, str]:
    """Return the text and the name of its encoding.

    A page often has half a character, where a site has cut a headline short, which chardet does not forgive, nor
    any detector in UTF-8. A plain file may have only a few Chinese characters, which any detector takes for Greek
    unless it can be told better.
    """
    if is_markup:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            if _reads_as_chinese(text := data.decode("gb18030", "replace"), len(data)):
                return text.removeprefix("\ufeff"), "gb18030"
            text = data.decode("utf-8", "replace")
        if len(data) - len(text) > _UTF8_ODDS * (1 + ("\ufffd" in text and text.count("\ufffd"))):
            return text.removeprefix("\ufeff"), "utf-8"
        encoding = detect_encoding(data, max_len=0) or "utf-8"
    else:
        import chardet  # slow to load, and no page needs it

        found = chardet.detect(
            data, max_bytes=2**24, include_encodings=_OF_FILES, no_match_encoding="gb18030", compat_names=False
        )
        encoding = found["encoding"] or "utf-8"  # None for what is no text
    encoding = "gb18030" if encoding == "gbk" else encoding  # its superset, which browsers read in its place
    return data.decode(encoding, "replace").removeprefix("\ufeff"), encoding


def _reads_as_chinese(text: str, size: int) -> bool:
    """Whether it has Chinese prose's share of 的 and ，, whose GBK bytes are rare in every other encoding.

    That spares most GBK pages the detector, which takes five times as long as decoding.
    """
    wide = size - len(text)
    return min(text.count("的"), text.count("，")) > 1 + wide / _RAREST_COMMON
