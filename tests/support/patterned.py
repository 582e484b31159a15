"""Random page templates, and pages rendered from them together with their data."""

from collections import defaultdict
from itertools import count

WORDS = "春夏秋冬山水风云花鸟鱼虫日月星辰江河湖海"
LABELS = ["作者", "来源", "编号", "地区", "单位", "类别", "状态", "电话", "地址", "品牌", "型号", "产地"]


class RandomSite:
    """A template of fields, fixed words, text templates, optionals, groups and nested iterators."""

    def __init__(self, random):
        self._random, self._numbers, self._values = random, count(), count(100)
        self._parts = [self._part(3) for _ in range(random.randint(2, 5))]

    def page(self):
        data = defaultdict(list)
        markup = f"<h1>{self._value(data, 'title')}</h1>" + "".join(part(data) for part in self._parts)
        return markup, dict(data)

    def _value(self, data, name):
        data[name].append("".join(self._random.choices(WORDS, k=3)) + str(next(self._values)))
        return data[name][-1]

    def _part(self, depth):
        random, number = self._random, next(self._numbers)
        name = "part-" + "".join(chr(ord("a") + int(digit)) for digit in str(number))
        one, two = (label + WORDS[number % 20] + WORDS[number // 20 % 20] for label in random.sample(LABELS, 2))

        def value(data, suffix=""):
            return self._value(data, name + suffix)

        def rounds():
            return range(random.randint(1, 4))

        leaves = [
            lambda data: f"<span class={name}>{value(data)}</span>",
            lambda data: f"<h3>{one}</h3>",
            lambda data: f"<p>{one}：{value(data)}　{two}：{value(data, '2')}</p>",
            lambda data: f"<p><b>{one}：</b>{value(data)}</p>",
            lambda data: f"<ul class={name}>{''.join(f'<li>{value(data)}' for _ in rounds())}</ul>",
            lambda data: (
                f"<dl class={name}>" + "".join(f"<dt>{value(data)}<dd>{value(data, '2')}" for _ in rounds()) + "</dl>"
            ),
            lambda data: (
                f"<table class={name}><tr><th>{one}<th>{two}"
                + "".join(f"<tr><td>{value(data)}<td>{value(data, '2')}" for _ in rounds())
                + "</table>"
            ),
        ]
        if not depth or random.random() < 0.45:
            return random.choice(leaves)
        inner = [self._part(depth - 1) for _ in range(random.randint(1, 3))]

        def box(data):
            return f"<div class={name}>{''.join(part(data) for part in inner)}</div>"

        return random.choice(
            [
                box,
                lambda data: box(data) if random.random() < 0.6 else "",
                lambda data: "".join(box(data) for _ in rounds()),
            ]
        )
