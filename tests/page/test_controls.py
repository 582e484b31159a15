import pytest

from webclassify.page import read_page

CONTROLS = [
    '<a href="/logout">张三</a>',
    '<a href="/member/out.html">安全退出</a>',
    '<a href="/bbs/member.php?mod=logging&action=logout"><i class="icon"></i></a>',
    '<a href="/user/signOut.do">[再见]</a>',
    '<a href="/index.php?s=/news/del/id/4">×</a>',
    '<a href="/manage/news_del.asp?id=4"><img src="x.gif"></a>',
    '<a href="/news/delete/id/4.html">去掉</a>',
    '<a href="/news/remove/4" title="删除：关于开展春季防火检查的通知">✕</a>',
    '<a href="/m/4">删 除</a>',
    '<a href="/m.jsp?id=4&x=2" onclick="return window.confirm(\'真的吗？\')">处理</a>',
    '<a href="/posts/4" data-method="delete">Throw this whole draft away for good</a>',
    '<a href="/shop/list?add=4">要这个</a>',
    '<a href="/goods/4/buy">立即购买</a>',
    '<a href="/topic/vote?id=4">投他一票</a>',
    '<a href="/cart/clear.html">清空购物车</a>',
    '<a href="/mail?u=4">Unsubscribe</a>',
    '<a href="/home.php?mod=misc&id=4&formhash=ab12">支持</a>',
    "<a href=\"javascript:if(confirm('好吗'))location='/m.php?id=4'\">好</a>",
]
PAGES = [
    '<a href="/mysql/delete">用 DELETE 清理过期数据</a>',
    '<a href="/help/logout">如何退出登录</a>',
    '<a href="/manual/delete.html">删除</a>',
    '<a href="/manual/remove-node.html">删除节点</a>',
    '<a href="/wiki/删除">删除</a>',
    '<a href="/tags/delete/page/2/">2</a>',
    '<a href="/search?q=delete">更多</a>',
    '<a href="/list.jsp?action=list&delFlag=0">下一页</a>',
    '<a href="/col/17/">注销公告</a>',
    '<a href="/info.php?id=8">关于取消一批行政许可事项的决定</a>',
    '<a href="/buy/2.html">下一页</a>',
    '<a href="/shoucang/">收藏</a>',
    '<a href="http://other.example/" onclick="return confirm(\'您即将离开本站\')">省政府</a>',
]


def kind_of(markup):
    [link] = read_page(f"<html><body><p>{markup}</p></body></html>".encode(), "http://site.example/").links
    return link.kind


@pytest.mark.parametrize("markup", CONTROLS)
def test_link_that_acts_is_a_control(markup):
    assert kind_of(markup) == "control"


@pytest.mark.parametrize("markup", PAGES)
def test_link_that_only_speaks_of_acting_leads_to_a_page(markup):
    assert kind_of(markup) == "page"


def test_button_beside_an_attachment_is_no_attachment():
    files = '<a href="/f/a.pdf">指南.pdf</a> <a href="/f/drop?name=a.pdf">删除</a><img src="/f/delete?id=1">'
    html = f"<h1>关于申报奖励的通知</h1><p>2025-03-02</p><div><p>请按照指南准备材料。</p><p>{files}</p></div>"

    assert [medium.url for medium in read_page(html.encode(), "http://s.example/").media] == [
        "http://s.example/f/a.pdf"
    ]
