"""Notice columns for the tests. Every name in them is invented."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from tests.support.site import Reply as SiteReply
from webclassify.watch.notices.lists import read_list
from webclassify.watch.notices.model import Reply, Step

ORIGIN = "http://www.example.gov.cn"
URL = f"{ORIGIN}/gk/tzgg/"
NOW = datetime(2024, 6, 1, tzinfo=UTC)
ROW = '<li><a href="{href}">{title}</a><span>{day}</span></li>'
MENU = "".join(
    f'<li><a href="/c{n}/">{name}</a></li>' for n, name in enumerate(["首页", "政务公开", "办事服务", "互动"])
)
SIDE = "".join(
    ROW.format(href=f"/yw/{n}.html", title=f"县领导到第{n}联络区调研秋收和防火工作", day=f"2024-05-{20 - n}")
    for n in range(9)
)


def title(n):
    return f"关于开展第{n}批农村危房改造验收工作的通知"


def day(n):
    return date(2024, 3, 1) + timedelta(n)


def rows(row=ROW, numbers=range(6, 0, -1)):
    return "".join(row.format(n=n, href=f"/a/{n}.html", title=title(n), cut=title(n)[:9], day=day(n)) for n in numbers)


def frame(main, head="", side=SIDE):
    """With a menu, and an unmarked sidebar that is dated and longer than most lists."""
    return (
        f"<!DOCTYPE html><head><meta charset=utf-8><title>枫桥县人民政府</title>{head}</head><body><ul>{MENU}</ul>"
        f'<div><div class="l"><h3>政务动态</h3><ul>{side}</ul></div><div class="r">{main}</div></div>'
        "<p>主办：枫桥县人民政府办公室 版权所有</p></body></html>"
    )


def read(markup, step=None, **options):
    step = step or Step(URL)
    return read_list(Reply(step, step.url, markup.encode(), NOW), **options)


def notice_page(headline, body, published="2024-03-05", views=7):
    return frame(f"<h1>{headline}</h1><div>发布时间：{published} 浏览次数：{views}</div><div id=text>{body}</div>")


@dataclass
class Column:
    """A column on a test ``Site``, five rows a page. Change ``notices``, and the site follows."""

    site: object
    path: str = "/tzgg/"
    notices: dict = field(default_factory=dict)  # number: body, oldest first
    unlisted: set = field(default_factory=set)

    def __post_init__(self):
        for page in range(1, 9):
            self.site[self.page_path(page)] = lambda _, page=page: self.list_page(page)

    @property
    def url(self):
        return self.site.url(self.path)

    def page_path(self, page):
        return self.path if page == 1 else f"{self.path}?page={page}"

    def add(self, *numbers):
        for n in numbers:
            self.notices[n] = (
                f"<p>第{n}批验收定于{n}日9时开始，共{n * 7}户，请各乡镇提前备齐档案。</p><p>特此通知。</p>"
            )
            self.site[f"/a/{n}.html"] = lambda _, n=n: self.notice(n)
        return self

    def notice(self, n):
        if n not in self.notices:
            return SiteReply(status=404)
        return notice_page(
            title(n), self.notices[n].replace("{hits}", str(len(self.site.hits))), day(n), views=len(self.site.hits)
        )

    def list_page(self, page):
        listed = [n for n in reversed(self.notices) if n not in self.unlisted]
        pager = f'<a href="{self.page_path(page + 1)}">下一页</a>' if len(listed) > 5 * page else "<b>下一页</b>"
        return frame(f'<ul class="list">{rows(numbers=listed[5 * page - 5 : 5 * page])}</ul><div>{pager}</div>')
