from parsel import Selector
from playwright.sync_api import expect

from tests.support.crawling import NO_DELAY, wait_until
from tests.support.markets import COMPUTERS, PEARS, TOPIC, open_market
from webclassify.actions.running.jobs import start_job, wait_for_job
from webclassify.find import marks, rejudging
from webclassify.store.database import Database


def crawled(database, site):
    open_market(site)
    job = start_job(database, "topic", {"seeds": site.url()} | TOPIC, settings=NO_DELAY)
    return wait_for_job(database, job.id)


def test_user_marks_undoes_and_gets_a_discarded_page_back_by_clicks_on_a_phone(page, site, sqlite_url):
    with Database.open(sqlite_url) as database:
        job = crawled(database, site)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/find/{job.id}?more=1")
    kept = page.locator(".figure", has_text="已保留文章").locator("b")

    page.locator("#marks-kept li", has_text=COMPUTERS[0].title).get_by_role("button", name="不相关").click()
    expect(page.locator("#marks-effect")).to_contain_text("移出")
    expect(kept).not_to_have_text("8")
    page.get_by_role("button", name="撤销标记").click()
    expect(page.locator("#marks-kept li")).to_have_count(8)
    page.locator("#marks-discarded li", has_text=PEARS[0].title).get_by_role("button", name="相关", exact=True).click()
    expect(page.locator(".marked")).to_contain_text("待重新抓取")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="继续采集").click()

    expect(page.get_by_role("cell", name=PEARS[0].title)).to_be_visible()


def test_judging_that_was_cut_short_is_finished_by_the_screen_and_a_wrong_mark_changes_nothing(
    client, site, monkeypatch
):
    monkeypatch.setattr(rejudging, "_READ_AT_ONCE", 3)
    monkeypatch.setattr(rejudging, "_MOVED_AT_ONCE", 1)
    job = crawled(client.database, site)
    for url, answer in [(site.url("/nowhere"), "on"), (site.url(PEARS[0].path), "maybe")]:
        assert client.post("/find/mark", data={"crawl": job.crawl, "url": url, "mark": answer}).status_code == 400
    marks.mark_pages(client.database, job.crawl, {site.url(story.path): False for story in COMPUTERS[:2]})

    assert "Judging the pages again" in client.get(f"/find/{job.id}").text
    wait_until(lambda: "Judging the pages again" not in client.get(f"/find/{job.id}").text)

    screen = Selector(client.get(f"/find/{job.id}").text)
    assert "Set aside by your marks: 4." in screen.css("#marks-effect").get()
    assert len(screen.css("#marks-aside li")) == len(screen.css(".marked li")) == 2

    path = screen.css("#marks-aside a::attr(href)").get()
    form = Selector(client.get(path).text).css("#marks form")
    hidden = {field.attrib["name"]: field.attrib["value"] for field in form.css("input")}
    page = Selector(client.post(form.attrib["action"], data=hidden | {"mark": "on"}, follow_redirects=True).text)
    assert page.css("article h1")
    assert page.css("#marks .tag::text").getall() == ["On topic"]
