"""What was typed survives an error, a switch of language and a restart of the server."""

from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.columns import Column, title
from tests.support.servers import free_port, serving

PHONE = {"width": 390, "height": 600}


@pytest.fixture
def server(sqlite_url, tmp_path):
    return partial(serving, sqlite_url, free_port(), tmp_path / "serve.log")


def test_an_error_is_in_view_on_a_phone_and_the_form_survives_it_and_a_switch_of_language(page):
    page.set_viewport_size(PHONE)
    page.fill("#seeds", "https://example.com/")
    page.fill("#keywords", "充电桩")
    page.get_by_text("更多选项").click()
    page.select_option("#scope", "site")
    page.fill("#since", "2024-05-01")
    page.fill("#until", "2024-03-01")

    page.get_by_role("button", name="开始采集").click()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="English").click()

    expect(page.get_by_role("button", name="Start")).to_be_visible()
    for field, value in {"seeds": "https://example.com/", "keywords": "充电桩", "scope": "site"}.items():
        expect(page.locator(f"#{field}")).to_have_value(value)
    expect(page.locator("#since")).to_be_visible()

    page.get_by_role("link", name="Find", exact=True).click()
    expect(page.locator("#keywords")).to_have_value("")


def test_a_form_outlasts_a_restart_and_comes_back_after_a_new_sign_in(page, server):
    with server() as home:
        page.goto(f"{home}/find/")
        page.fill("#seeds", "不是网址")
    with server():
        page.get_by_role("button", name="开始采集").click()
        expect(page.get_by_role("alert")).to_contain_text("“不是网址”不是网址")
    with server(WEBCLASSIFY_PASSWORD="芝麻开门"):
        page.fill("#keywords", "充电桩")
        page.get_by_role("button", name="开始采集").click()
        page.fill("#password", "芝麻开门")
        page.get_by_role("button", name="登录").click()
        expect(page.locator("#keywords")).to_have_value("充电桩")
        page.get_by_role("button", name="退出登录").click()
        expect(page.locator("#password")).to_be_visible()


def test_a_form_that_has_expired_is_given_back(page):
    page.fill("#keywords", "充电桩")
    page.context.clear_cookies()

    page.get_by_role("button", name="开始采集").click()
    page.get_by_role("link", name="返回表单").click()

    expect(page.locator("#keywords")).to_have_value("充电桩")


def test_a_column_that_is_being_added_outlasts_a_restart(page, server, site):
    column = Column(site).add(*range(1, 8))
    with server() as home:
        page.goto(f"{home}/watch/")
        page.fill("#url", column.url)
        page.press("#url", "Enter")
        page.wait_for_url("**/watch/new/*")
    with server():
        page.reload()
        expect(page.get_by_text(title(3)).first).to_be_visible()
