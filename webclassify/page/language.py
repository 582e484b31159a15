"""A text's language."""

import re

from resiliparse.parse.lang import detect_fast

_SAMPLE = 2000
_HAN, _KANA, _HANGUL = re.compile("[\u3400-\u9fff]+"), re.compile("[\u3041-\u30fa]+"), re.compile("[\uac00-\ud7a3]+")
_EAST_ASIAN_SHARE = 0.1  # low, as a Chinese article may be mostly code


def language_of(title: str, text: str) -> str | None:
    """ISO 639-1, or None if it cannot be told. The detector knows alphabets well, and East Asian scripts badly."""
    sample = f"{title}\n{text[:_SAMPLE]}"
    han, kana, hangul = (sum(map(len, script.findall(sample))) for script in (_HAN, _KANA, _HANGUL))
    if han + kana + hangul > _EAST_ASIAN_SHARE * len(sample):
        return "ko" if hangul > han + kana else "ja" if 4 * kana > han else "zh"
    found: str = detect_fast(sample)[0]
    return found if len(found) == 2 else None
