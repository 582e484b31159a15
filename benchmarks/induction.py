"""Time induction against the number of pages, and matching against a page's length.

    python benchmarks/induction.py [FOLDER]

With a folder of saved pages of one family, they are repeated up to each size. Without, pages are generated.
"""

import random
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from measuring import cpu_seconds

from webclassify.templates import apply, induce


def generated(rows: int | None = None) -> Iterator[str]:
    """Tender notices: a menu, a byline, a table of labels with optional rows, lots with bidders, and a text."""
    dice = random.Random(0)

    def words(size: int) -> str:
        return "".join(chr(dice.randrange(0x4E00, 0x6000)) for _ in range(size))

    menu = "".join(f"<li><a href=/{number}/>{words(4)}</a>" for number in range(30))
    labels = [words(4) for _ in range(15)]
    while True:
        facts = "".join(f"<tr><th>{label}：<td>{words(8)}" for label in labels if dice.random() < 0.8)
        lots = "".join(
            f"<div class=lot><h3>{words(6)}</h3><ul>{''.join(f'<li>{words(9)}' for _ in range(dice.randint(1, 4)))}"
            "</ul></div>"
            for _ in range(rows or dice.randint(1, 5))
        )
        text = "".join(f"<p>{words(30)}，{words(30)}。" for _ in range(dice.randint(2, 9)))
        yield (
            f"<ul class=menu>{menu}</ul><h1>{words(16)}</h1><p>来源：{words(4)} 时间：2024-03-{dice.randint(10, 28)}"
            f"</p><table>{facts}</table><div id=lots>{lots}</div><div id=text>{text}</div>"
        )


def main() -> None:
    saved = [path.read_bytes() for path in sorted(Path(sys.argv[1]).glob("*.htm*"))] if sys.argv[1:] else []
    pages = list(islice(cycle(saved) if saved else generated(), 10_000))
    few, many = cpu_seconds(induce, pages[:1000]), cpu_seconds(induce, pages)
    print(f"induce: 1,000 pages {few:.1f} s, 10,000 pages {many:.1f} s, ratio {many / few:.1f}")
    template = induce(islice(generated(), 20))
    short, long = (cpu_seconds(apply, template, next(generated(rows))) for rows in (2000, 20_000))
    print(f"apply: 2,000 rows {short:.2f} s, 20,000 rows {long:.2f} s, ratio {long / short:.1f}")


if __name__ == "__main__":
    main()
