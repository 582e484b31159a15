import json
from datetime import date

from playwright.sync_api import expect

from tests.support.columns import Column, frame, notice_page, rows, title

COUNT_CLICKS = "addEventListener('click', () => sessionStorage.clicks = +(sessionStorage.clicks ?? 0) + 1, true)"


def paste(page, url):
    page.get_by_label("添加栏目").fill(url)
    page.get_by_role("button", name="识别").click()


def click_in_preview(page, text):
    """As a hand would: the frame itself takes no clicks."""
    page.locator("#stage[data-ready]").wait_for()
    element = page.frame_locator("iframe").get_by_text(text, exact=True)
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + box["height"] / 2)
    expect(page.locator("output")).to_have_text(text)


def test_column_is_watched_within_five_clicks_and_its_changes_are_shown(page, site, monkeypatch):
    monkeypatch.setattr("tests.support.columns.day", lambda _: date.today())  # old notices are not read again
    column = Column(site).add(1, 2)
    page.get_by_role("link", name="栏目监测").first.click()
    page.add_init_script(COUNT_CLICKS)
    page.reload()

    paste(page, column.url)
    expect(page.get_by_text("共14户")).to_be_visible()
    page.get_by_role("link", name="没问题，下一步").click()
    page.get_by_role("button", name="开始监测").click()
    expect(page.get_by_text("已开始监测")).to_be_visible()
    assert 0 < page.evaluate("+sessionStorage.clicks") <= 5

    expect(page.get_by_text("已完成")).to_be_visible()
    column.add(3).notices[2] = column.notices[2].replace("9时", "11时")
    page.get_by_role("button", name="立即检查").click()
    expect(page.get_by_text("已完成")).to_have_count(2)
    expect(page.get_by_text("新增 1 · 修改 1 · 撤下 0")).to_be_visible()
    page.get_by_role("link", name="查看修改").click()
    expect(page.locator("dd del")).to_have_text("9")
    expect(page.locator("dd ins")).to_have_text("11")


def test_wrong_list_is_corrected_by_mouse_and_a_field_added_by_keyboard(page, site, crawls):
    site["/"] = frame(f'<ul class="list">{rows()}</ul>', side=rows(numbers=[12, 11]))
    for n in (11, 12):
        site[f"/a/{n}.html"] = notice_page(title(n), f'<p class="no">枫政发{n}号</p><p>请各乡镇提前备齐档案。</p>')
    page.goto("/watch/")
    paste(page, site.url())
    expect(page.get_by_text("本页识别到 6 条")).to_be_visible()

    page.get_by_role("link", name="列表不对").click()
    click_in_preview(page, title(11))
    page.get_by_role("button", name="确定").click()
    expect(page.get_by_text("现在读到 2 条")).to_be_visible()

    page.get_by_role("link", name="点选字段").click()
    page.locator("#stage[data-ready]").wait_for()
    page.get_by_role("button", name="结构树").press("Enter")
    while not (wanted := page.get_by_role("button", name="p 枫政发12号")).count():
        page.locator("#tree [aria-expanded=false]").last.press("Enter")
    wanted.press("Enter")
    for key in ("ArrowUp", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("文号\n")
    expect(page.locator("#read dl")).to_contain_text("文号枫政发12号")

    page.get_by_role("link", name="设定频率").click()
    page.get_by_role("button", name="开始监测").click()
    expect(page.get_by_text("已完成")).to_be_visible()
    records = [json.loads(row.fields) for row in crawls.rows("SELECT fields FROM records")]
    assert sorted(record["文号"] for record in records) == [["枫政发11号"], ["枫政发12号"]]


def test_previewed_page_runs_nothing_loads_nothing_and_leads_nowhere(page, site):
    away = site.url("/away")
    head = f'<meta http-equiv="refresh" content="0;url={away}"><link rel="stylesheet" href="{away}">'
    body = (
        f'<ul class="list">{rows()}</ul><p id="said">原样</p><script>said.textContent = "已运行"</script>'
        f'<img src="{away}" onerror="said.remove()"><iframe src="{away}"></iframe><a href="{away}">别处</a>'
        f'<form action="{away}"><button>提交</button></form><p style="background: url({away})">&lt;img src=x&gt;</p>'
    )
    site["/"] = frame(body, head)
    page.goto("/watch/")
    paste(page, site.url())
    site.hits.clear()

    with page.expect_response("**/page/list") as loaded:
        page.get_by_role("link", name="点选列表").click()
    for text in ("别处", "提交", "<img src=x>", "原样"):
        click_in_preview(page, text)

    assert site.hits == []
    assert [each.url for each in page.main_frame.child_frames] == [loaded.value.url]
    assert page.locator("iframe").get_attribute("sandbox") == "allow-same-origin"
    assert loaded.value.headers["content-security-policy"].startswith("sandbox allow-same-origin; default-src 'none';")
