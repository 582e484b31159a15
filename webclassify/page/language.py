"""A text's language."""

import re

from resiliparse.parse.lang import detect_fast

_SAMPLE = 2000
_HAN, _HANGUL = bytes(range(0x34, 0xA0)), bytes(range(0xAC, 0xD8))  # the first bytes of their characters in UTF-16
_KANA = re.compile("[\u3041-\u30fa]+")
_EAST_ASIAN_SHARE = 0.1  # low, as a Chinese article may be mostly code


def language_of(title: str, text: str) -> str | None:
    """ISO 639-1, or None if it cannot be told. The detector knows alphabets well, and East Asian scripts badly."""
    sample = f"{title}\n{text[:_SAMPLE]}"
    firsts = b"" if sample.isascii() else sample.encode("utf-16-be", "replace")[::2]
    han, hangul = (len(firsts) - len(firsts.translate(None, script)) for script in (_HAN, _HANGUL))
    kana = sum(map(len, _KANA.findall(sample))) if 0x30 in firsts else 0
    if han + kana + hangul > _EAST_ASIAN_SHARE * len(sample):
        return "ko" if hangul > han + kana else "ja" if 4 * kana > han else "zh"
    found: str = detect_fast(sample)[0]
    return found if len(found) == 2 else None
