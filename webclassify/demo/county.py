"""A county's site on two days, for the brief. All in it is model-written fiction."""

from datetime import date, timedelta
from typing import NamedTuple

_TERMS = "供应商须具有独立承担民事责任的能力，并在截止时间前将密封的投标文件送达交易中心。"


class _Notice(NamedTuple):
    column: str
    age: int  # in days; 0 is the second day
    title: str
    paragraphs: tuple[str, ...]


def pages(today: date, *, is_second_day: bool) -> dict[str, str]:
    """Path to HTML. The second day brings three tenders, a repost, a correction, a document and other news."""
    columns = {"/zbgg/": "采购公告", "/zcwj/": "政策文件", "/tzgg/": "通知公告"}
    notices = [notice for notice in _notices(today) if notice.age or is_second_day]
    menu = " ".join(f'<a href="{path}">{name}</a>' for path, name in {"/": "首页", **columns}.items())

    def page(title: str, main: str) -> str:
        head = f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title}_示例县</title></head>'
        return f"{head}<body><nav>{menu}</nav><main>{main}</main><footer>内容均为虚构</footer></body></html>"

    site, rows = {}, dict.fromkeys(columns, "")
    for number, notice in enumerate(notices, 1):
        path, day = f"{notice.column}{number}.html", today - timedelta(notice.age)
        body = "".join(f"<p>{paragraph}</p>" for paragraph in notice.paragraphs)
        site[path] = page(notice.title, f"<h1>{notice.title}</h1><div>发布时间：{day}</div><div>{body}</div>")
        rows[notice.column] = f'<li><a href="{path}">{notice.title}</a> <span>{day}</span></li>{rows[notice.column]}'
    boxes = {
        path: f'<section><h2><a href="{path}">{columns[path]}</a></h2><ul>{rows[path]}</ul></section>' for path in rows
    }
    return (
        site
        | {path: page(columns[path], boxes[path]) for path in columns}
        | {"/": page("首页", "".join(boxes.values()))}
    )


def _notices(today: date) -> list[_Notice]:
    def when(days: int) -> str:
        day = today + timedelta(days)
        return f"{day.year}年{day.month}月{day.day}日"

    def tender(age: int, number: int, buyer: str, goods: str, budget: int, days: int) -> _Notice:
        facts = (f"项目编号：SLZC-{today.year}-{number:04}", f"采购人：{buyer}", f"预算金额：{budget}万元")
        text = (f"本项目采购{goods}，包括安装、培训和三年保修。", _TERMS, f"提交投标文件截止时间：{when(days)}9时30分")
        return _Notice("/zbgg/", age, f"{buyer}{goods}采购项目招标公告", facts + text)

    def document(age: int, number: int, matter: str, text: str) -> _Notice:
        head = (f"示政办发〔{today.year}〕{number}号", "各乡镇人民政府，县直各单位：")
        signed = ("示例县人民政府办公室", when(-age))
        return _Notice("/zcwj/", age, f"示例县人民政府办公室关于{matter}的通知", (*head, text, *signed))

    def plain(age: int, matter: str) -> _Notice:
        return _Notice(
            "/tzgg/", age, f"关于{matter}的通告", (f"{matter}的安排已经确定，请居民相互转告，提前做好准备。",)
        )

    monitors = tender(0, 44, "示例县中医院", "监护仪等医疗设备", 86, 20)
    moved = (
        f"原公告的项目编号：SLZC-{today.year}-0041",
        f"现将提交投标文件截止时间更正为{when(25)}9时30分。其他内容不变。",
    )
    return [
        tender(9, 41, "示例县人民医院", "彩超等医疗设备", 240, 11),
        tender(7, 42, "示例县第一中学", "课桌椅", 35, 13),
        tender(4, 43, "示例县水务局", "水质检测车", 52, 16),
        document(20, 17, "做好冬季森林防火工作", "各乡镇要落实值班制度，严查野外用火，发现火情立即报告。"),
        document(12, 18, "开展农村道路养护评比", "评比看路面、排水和标志三项，结果与明年的养护经费挂钩。"),
        document(5, 19, "规范校外托管服务", "托管机构须在月底前备案，并在门口公示收费标准。"),
        plain(8, "城东片区停水检修"),
        plain(6, "图书馆闭馆盘点"),
        plain(3, "三路公交临时改道"),
        monitors,
        monitors._replace(column="/tzgg/"),
        tender(0, 45, "示例县妇幼保健院", "医用耗材", 120, 12),
        tender(0, 46, "示例县人民医院", "医疗设备楼物业服务", 60, 15),
        _Notice("/zbgg/", 0, "示例县人民医院彩超采购项目更正公告", moved),
        document(0, 20, "提升乡镇卫生院服务能力", "县财政安排专项资金，两年内更新全部乡镇卫生院的医疗设备。"),
        plain(0, "体育场跑道翻修"),
    ]
