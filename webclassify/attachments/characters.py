"""Characters that look right on the page and are others in the file."""

import re
import unicodedata

# Unicode gives the Kangxi radicals their characters, but not those of the supplement, where the simplified ones are.
_SUPPLEMENT = (
    "⺁厂⺇几⺌小⺎兀⺏尣⺐尢⺒巳⺓幺⺛旡⺝月⺟母⺠民⺩王⺪疋⺫罒⺬示⺯糹⺰纟⺱罓⺸羊⺼月⺽臼⻁虎⻂衤⻃覀⻄西⻅见⻆角⻈讠⻉贝⻊足⻋车"
    "⻌辶⻐钅⻑長⻒镸⻓长⻔门⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食⻠饣⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻱龜⻲亀⻳龟"
    "⼾户"  # Unicode says 戶, but the fonts that cause this draw 户 with it
)
_MEANT = dict(zip(_SUPPLEMENT[::2], _SUPPLEMENT[1::2], strict=True))
_LOOK_ALIKE = re.compile("[\u2e80-\u2fd5\uf900-\ufb06]")  # radicals, compatibility ideographs and ligatures

# By the code of each sign in its font. Those that are left out are ornaments.
_SYMBOL_FONTS = {
    "wingdings": {
        **dict.fromkeys((0x6F, 0x70, 0x71, 0x72, 0xA8), "☐"),
        **{0x78: "☒", 0xFD: "☒", 0xFE: "☑", 0xFB: "✗", 0xFC: "✓", 0x6C: "●", 0x6E: "■", 0xA1: "○", 0xA4: "◉"},
        **{0x81 + index: chr(ord("①") + index) for index in range(10)},
        **{0xAB: "★", 0xDF: "←", 0xE0: "→", 0x28: "☎"},
    },
    "wingdings 2": {
        **dict.fromkeys((0x2A, 0x30, 0xA3), "☐"),
        **{0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0x98: "●", 0x99: "○", 0xA2: "■"},
        **{0x6A + index: chr(ord("①") + index) for index in range(10)},
    },
    "symbol": {
        **dict(zip(b"abcdefghijklmnopqrstuwxyz", "αβχδεφγηιϕκλμνοπθρστυωξψζ", strict=True)),
        **dict(zip(b"DFSW\xa3\xb3\xb4\xb8\xb1\xb0\xb9\xbb\xd6\xae\xb7\x7f", "ΔΦΣΩ≤≥×÷±°≠≈√→•☐", strict=True)),
        **{code: chr(code) for code in b" !#%&()+,-./0123456789:;<=>?[]{|}~"},
    },
}


def as_meant(text: str) -> str:
    """A PDF often gives the radical ⼈ for the character 人, which no search finds."""
    return _LOOK_ALIKE.sub(lambda found: _MEANT.get(found[0]) or unicodedata.normalize("NFKC", found[0]), text)


def from_symbol_font(font: str, text: str) -> str:
    """What the text shows in this font: R in Wingdings 2 is a ticked box. Word writes its code as 52 or as F052."""
    if not (signs := _SYMBOL_FONTS.get(font.lower())):
        return text
    return "".join(
        signs.get(ord(character) & 0xFF, "") if ord(character) >> 8 in (0, 0xF0) and character != " " else character
        for character in text
    )
