"""A site on which the keyword 苹果 finds fruit and computers, and misses other fruit."""

from webclassify.demo.site import Article

TOPIC = {"keywords": "苹果", "without": "widening,lists,blocks"}  # each of which would find the other fruit
_FRUIT = "果园里的果农忙着采摘，今年雨水充足，果树挂果多，甜度高，收购商上门装箱，冷库储存，水果销路好。"
_COMPUTING = "发布会推出笔记本电脑，芯片和处理器性能提升，屏幕更亮，电池续航更久，操作系统和软件同步升级。"
_PLACES = {
    "洛川": "黄土高原上沟壑纵横，窑洞依山而建，乡亲们唱起信天游。",
    "烟台": "渤海湾边渔船归港，灯塔守望着沙滩，海鸥掠过码头。",
    "静宁": "六盘山下梯田层叠，集市上卖着烧鸡和锅盔，十分热闹。",
    "昭通": "乌蒙山区云雾缭绕，峡谷深处的古道留着马帮的蹄印。",
}


def _stories(kind, name, text):
    return [
        Article(f"/{kind}{number}.html", "", "2024-05-01", f"{place}传来{name}的消息", (name + text, text, about * 2))
        for number, (place, about) in enumerate(_PLACES.items())
    ]


APPLES = _stories("apple", "苹果丰收", _FRUIT)
PEARS = _stories("pear", "雪梨丰收", _FRUIT)
COMPUTERS = _stories("computer", "苹果新品", _COMPUTING)


def open_market(site, more=()):
    site.publish([*more, *APPLES, *COMPUTERS, *PEARS])
