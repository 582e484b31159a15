import pytest
from playwright.sync_api import expect

from tests.support.site import STORIES, Reply, article, stories
from webclassify.actions.running.jobs import list_jobs


def test_topic_is_found_stopped_and_resumed_by_clicks(page, site):
    sport = stories("体育")
    site.publish(STORIES[:9])
    for story in sport:
        site[story.path] = Reply(article(story), delay=1.5)

    page.get_by_label("起始网址").fill(site.url())
    page.get_by_label("主题", exact=True).select_option(label="体育")
    page.get_by_role("button", name="开始采集").click()
    expect(page.get_by_role("heading", name="即将抓取")).to_be_visible()
    page.get_by_role("button", name="停止").click()
    page.get_by_role("button", name="继续").click()
    expect(page.get_by_text("已完成")).to_be_visible()

    expect(page.locator(".figure", has_text="已保留文章").locator("b")).to_have_text(str(len(sport)))
    page.get_by_role("link", name="查看结果").click()
    expect(page.get_by_role("link", name=sport[0].title)).to_be_visible()


@pytest.mark.parametrize(
    ("form", "field"),
    [
        ({"seeds": ""}, "seeds"),
        ({"seeds": "htp:/oops"}, "seeds"),
        ({"seeds": __file__}, "seeds"),
        ({"max_pages": "many"}, "max_pages"),
        ({"topic": f"{__file__}|体育"}, "topic"),
    ],
)
def test_mistake_is_shown_beside_its_field_and_no_file_can_be_named(client, site, form, field):
    reply = client.post("/find/", data={"seeds": site.url(), "max_pages": "5", "keywords": "<补贴>"} | form)

    assert reply.status_code == 400
    assert f'class="error" id="{field}-note"' in reply.text
    assert 'value="&lt;补贴&gt;"' in reply.text
    assert list_jobs(client.database) == []


def test_crawl_goes_to_the_chosen_node_whose_password_is_not_shown(client, site, monkeypatch):
    site["/schedule.json"] = '{"status": "ok", "jobid": "1"}'
    monkeypatch.setenv("WEBCLASSIFY_NODES", site.origin.replace("//", "//me:s3cret@"))

    form = client.get("/find/").text
    client.post("/find/", data={"seeds": site.url(), "max_pages": "5", "node": "1"})

    assert (site.origin in form, "s3cret" in form) == (True, False)
    assert b"spider=topic" in site.hits[0].body
