import openpyxl
from playwright.sync_api import expect

from tests.support.site import document, hub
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

    page.get_by_role("link", name="整站学习").click()
    page.get_by_label("网站首页").fill(site.url())
    page.get_by_role("button", name="开始学习").click()
    page.get_by_role("link", name="查看学习结果").click()
    page.locator("#tree").get_by_role("link").first.click()
    expect(page.locator("#tree")).to_contain_text("围城")
    page.get_by_role("row").filter(has_text="作者").get_by_role("link", name="查看表格").click()
    expect(page.get_by_role("row").filter(has_text="巴金")).to_contain_text("<b>家</b>")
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
    assert {row[header.index("作者")] for row in rows} == set(BOOKS.values())
    with Database.open(sqlite_url) as database, database.read() as connection:
        assert "作者" in load_template(connection, "图书").field_names
