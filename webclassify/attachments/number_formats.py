"""A number as its cell's format shows it."""

import math
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# Those that a file names by number alone. The dates are of Chinese Excel, which the workbook's reader does not know.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00"),
    **dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58), "date"),
    **dict.fromkeys((32, 33, 34, 35, 55, 56), "time"),
}
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|([#0?,]*\.?[#0?][#0?,]*|(?i:general))|(.)')
_NOT_PLAIN = re.compile(r"\[[<>=]|\[dbnum|[#0?]e[-+]|[#0?]/", re.IGNORECASE)  # conditions, exponents and fractions
_EPOCH = datetime(1899, 12, 30)
_LAST_DAY = 2_958_465
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: float, code: str = "") -> str:
    """Excel keeps 15 digits, so 0.1 + 0.2 is 0.3, and a telephone number has no ".0".

    >>> shown(0.35, "0%"), shown(7, "000"), shown(1234.5, '#,##0.00"元"')
    ('35%', '007', '1,234.50元')
    """
    plain = f"{value:.15g}"
    if code in ("date", "time") and 0 <= value < _LAST_DAY:
        moment = _EPOCH + timedelta(seconds=round(value * 86400))
        return str(moment.date() if code == "date" else moment.time())
    if not (parts := _parts(code)) or not math.isfinite(value):
        return plain
    before, digits, after, is_percent = parts
    number = abs(Decimal(plain)) * (100 if is_percent else 1)
    if digits.lower() == "general":
        text = f"{number:f}"
    else:
        whole, _, decimals = digits.partition(".")
        grouping = "," if "," in whole else ""
        text, _, fraction = f"{_WIDE.quantize(number, Decimal(10) ** -len(decimals)):{grouping}f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        text = text.zfill(whole.count("0")) + "." * bool(fraction) + fraction
    return f"{'-' * (value < 0)}{before}{text}{after}".strip()


@lru_cache(maxsize=1024)
def _parts(code: str) -> tuple[str, str, str, bool] | None:
    """What stands before the digits, their pattern, what stands after, and whether they are per cent."""
    around, digits, is_percent = ["", ""], "", False
    for quoted, escaped, currency, pattern, other in _TOKEN.findall(code):
        if other == ";":  # the section for negative numbers may only colour them
            break
        if pattern and (digits or pattern.endswith(",")):  # digits in groups, or scaled: the value is the safer
            return None
        digits, is_percent = digits or pattern, is_percent or other == "%"
        around[bool(digits)] += quoted + escaped + currency + other
    is_scaled = around[1].startswith(",") or "." in around[1][:1]
    return (around[0], digits, around[1], is_percent) if digits and not (is_scaled or _NOT_PLAIN.search(code)) else None
