import os
import signal

import openpyxl
import psutil
import pytest
from parsel import Selector
from playwright.sync_api import expect

from tests.support.bookshop import book, bookshop, save
from tests.support.crawling import wait_until
from tests.support.forking import PAUSE_AT
from tests.support.screens import text_of
from tests.support.site import Reply, document, hub
from webclassify.actions.running import jobs
from webclassify.learn.kept_templates import open_kept
from webclassify.learn.site_results import site_state
from webclassify.learn.sites import learn_site, store_folder
from webclassify.store.database import Database
from webclassify.store.templates import load_template

BOOKS = {"围城": "钱锺书", "边城": "沈从文", "呐喊": "鲁迅", "子夜": "茅盾", "<b>家</b>": "巴金"}


def test_site_becomes_a_table_and_a_template_by_clicks(page, site, sqlite_url, tmp_path):
    site["/"] = hub({"/books/": "图书"})
    site["/books/"] = hub([f"/books/{number}" for number in range(len(BOOKS))])
    for number, (title, author) in enumerate(BOOKS.items()):
        name = title.replace("<", "&lt;")
        details = f"<dl><dt>作者</dt><dd>{author}</dd><dt>定价</dt><dd>{20 + number}元</dd></dl>"
        site[f"/books/{number}"] = document(name, f"<div class='book'><h1>{name}</h1>{details}</div>")

    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("link", name="整站学习").click()
    page.get_by_label("网站首页").fill(site.url())
    page.get_by_role("button", name="开始学习").click()
    page.get_by_role("link", name="查看学习结果").click()
    page.locator("#tree table").get_by_role("link").first.click()
    expect(page.locator("#tree").get_by_role("link", name="围城")).to_have_attribute("href", site.url("/books/0"))
    expect(page.locator("#tree [aria-current]")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("row").filter(has_text="作者").get_by_role("link", name="查看表格").click()
    expect(page.get_by_role("row").filter(has_text="巴金")).to_contain_text("<b>家</b>")
    page.get_by_role("link", name="改列名、隐藏列").click()
    page.get_by_label("“作者”的新列名").fill("定价")
    page.get_by_role("button", name="保存").click()
    expect(page.get_by_role("alert")).to_contain_text("不能有两列都叫“定价”")
    page.get_by_label("“作者”的新列名").fill("著者")
    page.get_by_label("显示“定价”").uncheck()
    page.get_by_role("button", name="保存").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="下载 Excel").click()
    download.value.save_as(tmp_path / "books.xlsx")
    page.get_by_label("模板名称").fill("图书")
    page.locator("[name=family]").evaluate("field => field.value = 'one that had this number before'")
    page.get_by_role("button", name="保存模板").click()
    expect(page.get_by_role("alert")).to_contain_text("另一类页面")
    page.get_by_role("button", name="保存模板").click()
    expect(page.get_by_role("status")).to_contain_text("图书")

    header, *rows = openpyxl.load_workbook(tmp_path / "books.xlsx").active.values
    assert header == ("url", "标题", "著者")
    assert {row[1:] for row in rows} == set(BOOKS.items())
    with Database.open(sqlite_url) as database, database.read() as connection:
        assert load_template(connection, "图书").field_names == ("title", "著者")


def press(client, reply, label):
    action = Selector(reply.text).xpath("//form[button=$label]/@action", label=label).get()
    return client.post(action, follow_redirects=True)


@pytest.mark.parametrize("stage", ["fetching", "analysing"])
@pytest.mark.usefixtures("quick_jobs")
def test_a_stopped_site_is_no_failure_and_can_be_learned_from_what_is_there(client, site, stage, monkeypatch):
    site["/"] = hub([f"/{n}" for n in range(8)] + ["/slow/0"] * (stage == "fetching"))
    site.routes.update({f"/{n}": book(n) for n in range(8)})
    site.routes.update({f"/slow/{n}": Reply(hub([f"/slow/{n + 1}"]), delay=1) for n in range(40)})  # to be stopped in
    monkeypatch.setenv(PAUSE_AT, "Comparing pages")
    address = client.post("/learn/", data={"seeds": site.url(), "max_pages": "50"}).location
    (job,) = jobs.list_jobs(client.database)
    if stage == "fetching":
        wait_until(lambda: site_state(client.database, job.crawl).pages > 3)
    else:
        wait_until(lambda: psutil.Process(job.handle["pid"]).status() == psutil.STATUS_STOPPED)
    try:
        running = client.get(address)
        press(client, running, "Stop")
    finally:
        os.kill(job.handle["pid"], signal.SIGCONT)
    jobs.wait_for_job(client.database, job.id)
    stopped, fetched = client.get(address), len(site.hits)

    assert ("Fetching is done" in text_of(running)) == (stage == "analysing")
    assert (text_of(stopped, ".heading .tag"), text_of(stopped, ".bad")) == ("Stopped", "")
    assert "webclassify" not in text_of(stopped)
    address = press(client, stopped, "Learn from what is there").request.full_path
    wait_until(lambda: "data-live" not in client.get(address).text)
    assert "Family 1" in text_of(client.get(address))
    assert "Learn from what is there" not in text_of(client.get(address))
    assert len(site.hits) == fetched


@pytest.fixture
def shop(client, tmp_path):
    learn_site(client.database, store_folder(client.database, save(bookshop(), tmp_path / "shop"), "", None, print))
    return client


def keep(client, number, **form):
    address = f"/learn/family/{number}"
    stamp = Selector(client.get(address).text).css("[name=family]::attr(value)").get()
    return client.post(address, data={"family": stamp} | form, follow_redirects=True)


def test_a_kept_template_is_found_again_and_replaced_only_when_asked(shop):
    assert "Kept as: 图书" in text_of(keep(shop, 1, name="图书"), "#template")
    assert "图书" in text_of(shop.get("/learn/"), "#templates")
    assert "Kept as: 图书" in text_of(shop.get("/learn/site"))

    assert "Another template has this name" in text_of(keep(shop, 2, name="图书", replace="another"))
    assert "作者" in open_kept(shop.database, "图书").field_names
    keep(shop, 2, name="图书", replace="图书")
    assert "作者" not in open_kept(shop.database, "图书").field_names
    assert "Kept as:" not in text_of(shop.get("/learn/family/1"))

    assert "is removed" in text_of(press(shop, shop.get("/learn/template?name=图书"), "Remove the template"))


def test_the_tree_says_how_many_children_it_leaves_for_the_next_page(shop, monkeypatch):
    monkeypatch.setattr("webclassify.web.screens.learn.BRANCHES_SHOWN", 1)

    first = shop.get("/learn/site")
    second = shop.get(Selector(first.text).xpath("//*[@id='tree']//a[.='Next']/@href").get())

    assert ("1 to 1 of 2" in text_of(first), "2 to 2 of 2" in text_of(second)) == (True, True)


@pytest.mark.parametrize("path", ["/learn/site?crawl=gone", "/learn/family/99", "/learn/family/5/table.csv"])
def test_an_address_that_is_out_of_date_leads_back_without_a_shell_command(shop, path):
    reply = shop.get(path, follow_redirects=True)

    assert (reply.status_code, "may have been" in text_of(reply), "webclassify" in text_of(reply)) == (200, True, False)


def test_columns_without_a_label_get_plain_headings_and_keep_their_fields(client, tmp_path):
    def headings():
        return text_of(client.get("/learn/family/1", headers={"Accept-Language": "zh"}), "thead")

    def page(n):
        parts = {"now-price": f"{n}9元", "lb": f"甲{n}号", "box_r": f"乙{n * n}型", "upc": f"UPC: 7{n}"}
        spans = "".join(f'<div class="{name}">{text}</div>' for name, text in parts.items())
        return document(
            f"第{n}种高山茶叶礼盒", f'<h1>第{n}种高山茶叶礼盒</h1>{spans}<img class="pic_l" src="/{n}.png">'
        )

    pages = {"/": hub([f"/g/{n}.html" for n in range(5)])} | {f"/g/{n}.html": page(n) for n in range(5)}
    learn_site(client.database, store_folder(client.database, save(pages, tmp_path / "shop"), "", None, print))
    assert headings() == "标题 价格 字段 1 字段 2 upc 图片 页面"

    fields = ("title", "now_price", "lb", "box_r", "upc", "pic_l_image")
    stamp = Selector(client.get("/learn/family/1").text).css("[name=family]::attr(value)").get()
    client.post("/learn/family/1/columns", data={"family": stamp, "shown": list(fields), "name-lb": "价格"})
    keep(client, 1, name="商品")
    assert headings() == "标题 价格_2 价格 字段 2 upc 图片 页面"
    assert open_kept(client.database, "商品").field_names == tuple("价格" if one == "lb" else one for one in fields)
