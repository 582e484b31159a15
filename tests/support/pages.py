"""Small pages in the manner of Chinese news and government sites. Every name in them is invented."""

from webclassify.page import read_page

URL = "http://www.example.gov.cn/news/1001.html"
TITLE = "枫桥县启用首座乡村气象观测站"
PARAGRAPHS = (
    "枫桥县首座乡村气象观测站近日投入使用，可以每隔十分钟记录一次气温、湿度和降水，数据直接发送到农户的手机上。",
    "县气象局介绍，观测站周围有茶园两千多亩，往年春季常受霜冻影响，今后茶农可以提前半天收到提醒并采取防护措施。",
    "按照计划，全县还将在三个山区乡镇建设同类站点，并培训一批兼职观测员，负责设备的日常巡查和简单维护。",
)
TEXT = "\n".join(PARAGRAPHS)
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
DATELINE = "<div>发布时间：2024-03-05 09:30 来源：枫桥日报 作者：林小满 浏览次数：318</div>"


def rows(count=8, row='<li><a href="/news/{n}.html">{title}</a><span>2023-11-{n:02}</span></li>'):
    return "".join(row.format(n=n, title=f"关于公布第{n}批示范农场名单的通知") for n in range(1, count + 1))


def site(main, title=f"{TITLE}_枫桥县人民政府", head=""):
    """A page with a menu, a side list and a footer, none of them marked as such."""
    menu = "".join(
        f'<a href="/c{n}/">{name}</a> ' for n, name in enumerate(["首页", "政务公开", "办事服务", "互动交流"])
    )
    side = rows(6, '<div><a href="/hot/{n}.html">全县第{n}场秋季招聘会在体育馆举行</a></div>')
    return (
        f"<!DOCTYPE html><html><head><title>{title}</title>{head}</head><body><div>{menu}</div>"
        f"<div><div>{main}</div><div><div>热点排行</div>{side}</div></div><div>"
        "<p>主办：枫桥县人民政府办公室，地址：枫桥县府前路一号。</p><p>版权所有 枫桥县人民政府</p></div></body></html>"
    )


def article(body=BODY, after="", dateline=DATELINE, title=TITLE, head=""):
    return site(f"<h1>{title}</h1>{dateline}<div>{body}</div>{after}", f"{title}_枫桥县人民政府", head)


def read(markup, url=URL, **options):
    return read_page(markup.encode(), url, **options)
