import pytest

from tests.support.site import document, listing
from webclassify.page import read_page
from webclassify.page.gates import is_gate, look_of

MAINTENANCE = "网站系统升级维护公告"


def read(title, body):
    data = document(title, body).encode()
    return read_page(data, "http://example.com/a.html"), data


@pytest.mark.parametrize(
    "body",
    [
        "<h1>系统维护中</h1>",
        "<p>当前访问疑似黑客攻击，已被网站管理员设置为拦截。如果您是网站管理员，点击这里查看详情。</p>",
        "<form><p>请先登录</p><input name=user></form>",
        "<h1>Checking your browser before accessing example.com</h1><p>Please allow up to 5 seconds.</p>",
        "<script>var a='x';document.cookie='k='+a;location.reload()</script>",
    ],
)
def test_gate(body):
    assert is_gate(*read("", body), "关于开展危房改造验收工作的通知")


@pytest.mark.parametrize(
    ("body", "anchor"),
    [
        (f"<h1>{MAINTENANCE}</h1><p>本站将于周六升级维护，给您带来不便，敬请谅解。</p>", MAINTENANCE),
        ("<p>请先登录</p>" + listing([f"/{n}.html" for n in range(12)]), ""),
        ("<h1>警方通报</h1><p>" + "民警在路口拦截了一辆超载货车，请司机出示证件。" * 30 + "</p>", ""),
        ("<p>抱歉，您访问的页面不存在。</p>", ""),
    ],
)
def test_no_gate(body, anchor):
    assert not is_gate(*read("", body), anchor)


def test_look_leaves_out_what_differs_between_requests_and_no_more():
    def look(text):
        return look_of(read("提示", f"<p>{text}</p>")[0])

    assert look("时间 2025-03-21 10:22:31，编号 7f3a9c21d0") == look("时间 2025-03-22 09:01:07，编号 00bc17e2aa")
    assert look("第3批共有21户") != look("第4批共有28户")
