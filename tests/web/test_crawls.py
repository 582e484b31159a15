"""A crawl's screens on bad days and in later runs."""

import re
from datetime import timedelta

import pytest
from cryptography.fernet import Fernet
from parsel import Selector
from playwright.sync_api import expect

from tests.support import scrapyd
from tests.support.screens import text_of
from tests.support.servers import free_port, needs_chromium
from tests.support.site import STORIES, Reply, article, document, hub, stories
from webclassify.actions.results.stars import star
from webclassify.actions.running import jobs
from webclassify.actions.running.crawls import all_crawls
from webclassify.find.marks import mark_pages
from webclassify.store.runs import Run
from webclassify.web.screens.crawl_form import CRAWLS_SHOWN

SPORT = stories("体育")[:2]
SHELL = document("新闻", '<noscript>请启用 JavaScript</noscript><div id="app"></div><script src="/app.js"></script>')

pytestmark = pytest.mark.usefixtures("quick_jobs")


def send(client, path, **form):
    """The screen on which the user ends up, once what the form has started is over."""
    reply = client.post(path, data=form)
    for job in jobs.list_jobs(client.database, active=True):
        jobs.wait_for_job(client.database, job.id)
    return client.get(reply.location, follow_redirects=True) if reply.location else reply


def start(client, seed, path="/find/", **form):
    usual = {"topic": "starter|体育", "scope": "web"} if path.startswith("/find/") else {}
    return send(client, path, **{"seeds": seed, "max_pages": "50"} | usual | form)


def press(client, reply, label):
    return send(client, Selector(reply.text).xpath("//form[button=$label]/@action", label=label).get())


def kept(reply):
    return int(Selector(reply.text).xpath("//*[span='Articles kept']/b/text()").get())


def titles(client):
    return [crawl.title for crawl in all_crawls(client.database).values()]


def test_mistyped_seed_comes_back_to_its_form_and_refused_articles_are_retried_on_a_phone(page, site):
    site.publish(SPORT, at="/sport/")
    for story in SPORT:
        site[story.path] = Reply(status=403)
    page.set_viewport_size({"width": 390, "height": 700})

    page.get_by_label("起始网址").fill(site.url("/sprot/"))
    page.get_by_label("主题", exact=True).select_option(label="体育")
    page.get_by_label("名称").fill("体育新闻")
    page.get_by_role("button", name="开始采集").click()
    expect(page.locator("#seeds-note.error")).to_contain_text("网站上没有这个页面")
    expect(page.locator("#seeds-note")).to_be_in_viewport()
    expect(page.get_by_label("起始网址")).to_have_value(site.url("/sprot/"))

    page.get_by_label("起始网址").fill(site.url("/sport/"))
    page.get_by_role("button", name="开始采集").click()
    expect(page.get_by_role("alert")).to_contain_text("网站拒绝访问")
    expect(page.locator("#failures")).to_contain_text(site.url(SPORT[0].path))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    site.publish(SPORT, at="/sport/")
    page.get_by_role("button", name="重试", exact=True).click()
    expect(page.get_by_text("已完成")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("link", name="English").click()
    page.get_by_role("link", name="All crawls").click()
    expect(page.locator("#history tr")).to_have_text([re.compile(r"体育新闻.*2 kept", re.DOTALL)])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(Reply(status=403), "refused (HTTP 403)"), (Reply(status=503), "(HTTP 503)"), (SHELL, "Scripts write this page")],
)
def test_articles_that_cannot_be_read_are_a_warning_however_many_lists_could(client, site, reply, cause):
    site["/"] = hub({f"/list{number}/": "体育新闻" for number in range(2)})
    for number, story in enumerate(SPORT):
        site.publish([story], at=f"/list{number}/")
        site[story.path] = reply

    screen = start(client, site.url())

    assert jobs.list_jobs(client.database)[0].state == "partial"
    assert cause in text_of(screen, ".notice.warn")
    assert "Retry" in text_of(screen, ".notice.warn button")
    assert all(site.url(story.path) in text_of(screen, "#failures") for story in SPORT)
    assert "start page" not in text_of(screen)


def test_start_page_is_not_blamed_when_failures_or_marks_leave_a_crawl_empty(client, site):
    site.publish([*SPORT, stories("财经")[0]])
    readable = {story.path: article(story) for story in SPORT}
    for path in readable:
        site[path] = Reply(status=403)

    screen = start(client, site.url())
    assert "among the addresses that failed" in text_of(screen)

    for path, page in readable.items():
        site[path] = page
    screen = press(client, screen, "Retry")
    mark_pages(client.database, None, dict.fromkeys(map(site.url, readable), False))
    assert "Your marks have set them all aside" in text_of(client.get(screen.request.path))


def test_site_that_scripts_write_stays_a_warning_until_a_browser_reads_it(client, site):
    needs_chromium()
    site["/"], site[SPORT[0].path] = hub({SPORT[0].path: SPORT[0].title}), SHELL
    site["/app.js"] = Reply(
        f"document.body.innerHTML = `{article(SPORT[0])}`", headers={"Content-Type": "text/javascript; charset=utf-8"}
    )

    again = press(client, start(client, site.url()), "Fetch more")
    read = press(client, again, "Retry with a browser")

    assert (text_of(again, ".heading .tag"), kept(again)) == ("Partial", 0)
    assert (text_of(read, ".heading .tag"), kept(read)) == ("Finished", 1)


def test_crawl_keeps_its_total_and_is_removed_without_the_pages_of_others(client, site, crawls):
    site.publish([*SPORT, *stories("财经")[:1]])
    first = start(client, site.url())
    site[SPORT[1].path] = Reply(status=404)
    start(client, site.url(), "/learn/")
    name = jobs.list_jobs(client.database, spider="topic")[0].crawl
    manage = f"/crawls/manage?crawl={name}"

    assert kept(client.get(first.request.path)) == 2
    assert kept(press(client, first, "Fetch more")) == 2
    assert client.get(first.request.path).location == "/find/3"

    star(client.database, site.url(SPORT[1].path))
    told = text_of(client.get(manage))
    assert ("with their files: 1." in told, "1 with a star" in told, "also has stay: 1." in told) == (True,) * 3
    assert "Check the numbers again" in send(client, manage, pages=0).text
    assert "Pages deleted with it: 1." in send(client, manage, pages=1).text
    assert crawls.titles() == {SPORT[0].title, stories("财经")[0].title}
    assert client.get(first.request.path).status_code == 404


def test_same_crawl_with_other_dates_asks_whether_to_go_on_or_start_afresh(client, site):
    early, late = sorted(SPORT, key=lambda story: story.date)
    site.publish(SPORT)
    start(client, site.url(), until=early.date)

    question = start(client, site.url(), since=late.date)
    assert "which has kept 1 pages" in text_of(question, "form .notice")
    assert (f'value="{late.date}"' in question.text, len(jobs.list_jobs(client.database))) == (True, 1)

    assert kept(start(client, site.url(), since=late.date, start="on")) == 2
    assert kept(start(client, site.url(), since=late.date, start="afresh")) == 1
    place = site.origin.removeprefix("http://")
    assert titles(client) == [f"体育 · {place}", f"体育 · {place} (2)"]


@pytest.mark.parametrize("path", ["/find/", "/learn/"])
def test_dead_seed_is_told_beside_its_field_and_its_crawl_is_removed_while_another_runs(client, path):
    seed = f"http://127.0.0.1:{free_port()}/"
    client.environ_base["HTTP_ACCEPT_LANGUAGE"] = "zh"

    form = start(client, seed, path, max_pages="77")
    Run.join(client.database, "另一个", "topic", {}, None)

    assert text_of(form, "#seeds-note.error") == f"{seed}：无法连接到这个网站，请核对网址。"
    assert 'value="77"' in form.text
    send(client, Selector(form.text).css("form a[href*=manage]::attr(href)").get(), pages=0)
    assert titles(client) == ["另一个"]


def test_crawl_that_runs_in_a_terminal_is_told_beside_the_seeds_and_is_not_removed(client, site):
    Run.join(client.database, "夜间", "topic", {"seeds": site.url(), "topic": "体育"}, None)

    assert "“夜间” is crawling these already" in text_of(start(client, site.url()), "#seeds-note.error")
    assert "while a crawl runs: 夜间" in send(client, "/crawls/manage?crawl=夜间", pages=0).text
    assert (jobs.list_jobs(client.database), titles(client)) == ([], ["夜间"])


def test_editing_keeps_what_only_a_command_can_give(client, site, crawls):
    site.publish(STORIES[:2])
    crawls.run(seeds=site.url(), crawl="两类", topic="体育,财经", exclude="彩票", max_pages=1)

    form = Selector(client.get("/find/?edit=两类").text)
    start(client, site.url(), "/find/?edit=两类", topic=form.css("#topic [selected]::attr(value)").get())

    [crawl] = all_crawls(client.database).values()
    assert [crawl.arguments[name] for name in ("topic", "exclude", "max_pages")] == ["体育,财经", "彩票", "50"]


def test_new_crawl_inherits_secrets_for_their_hosts_and_settings_unless_they_are_locked(
    client, site, make_site, monkeypatch
):
    other, settings = make_site(), {"USER_AGENT": "mine", "WEBCLASSIFY_TRUST_SEEDS": "1"}
    settings["DEFAULT_REQUEST_HEADERS"] = '{"X-Token": "hush"}'
    site.publish(SPORT), other.publish(SPORT)
    arguments = {"seeds": site.url(), "topic": "体育", "crawl": "c", "cookies": "sid=hush", "headers": "X-Key: k"}
    jobs.wait_for_job(client.database, jobs.start_job(client.database, "topic", arguments, settings=settings).id)
    site.hits.clear()

    start(client, site.url(), start="afresh")
    start(client, other.url(), "/find/?edit=c")

    assert {(hit.headers["Cookie"], hit.headers["X-Key"]) for hit in site.hits} == {("sid=hush", "k")}
    assert {(hit.headers.get("Cookie"), hit.headers["User-Agent"]) for hit in other.hits} == {(None, "mine")}
    assert [job.settings for job in jobs.list_jobs(client.database)] == [{"USER_AGENT": "mine"}, settings, settings]

    monkeypatch.setenv("WEBCLASSIFY_KEY", Fernet.generate_key().decode())
    for choice in ("on", "afresh"):
        assert "cannot be read without its key" in start(client, site.url(), start=choice).text
    assert len(jobs.list_jobs(client.database)) == 3


@pytest.mark.parametrize("path", ["/find/", "/learn/"])
def test_cookie_from_the_form_gets_what_was_refused_and_is_kept_sealed(client, site, path):
    site.publish(SPORT)
    site[SPORT[0].path] = lambda hit: article(SPORT[0]) if hit.headers.get("Cookie") == "a=hush" else Reply(status=403)
    assert "1 of them: The site refused" in text_of(start(client, site.url(), path))
    [name] = all_crawls(client.database)
    edit = f"{path}?edit={name}"

    mistyped = start(client, site.url(), edit, cookies="hush")
    asked = start(client, site.url(), path, cookies="a=hush")
    done = start(client, site.url(), edit, cookies="a=hush")

    assert text_of(mistyped, "#cookies-note.error")
    assert Selector(asked.text).css("details[open] #cookies[required]")
    assert "refused" not in text_of(done)
    saved = all_crawls(client.database)[name].arguments
    assert "hush" not in mistyped.text + asked.text + done.text + client.get(edit).text + repr(saved)
    for form, sent in (({"cookies": ""}, "a=hush"), ({"forget_cookies": "on"}, None)):
        site.hits.clear()
        start(client, site.url(), edit, **form)
        assert {hit.headers.get("Cookie") for hit in site.hits} == {sent}


def test_crawl_that_never_began_hands_its_proxy_to_the_one_that_replaces_it(client, site):
    site.publish(SPORT)
    arguments = {"seeds": site.url("/sprot/"), "topic": "体育", "crawl": "c"}
    proxy = {"proxy": f"http://127.0.0.1:{free_port()}"}
    job = jobs.start_job(client.database, "topic", arguments | proxy, settings={"RETRY_TIMES": "0"})
    jobs.wait_for_job(client.database, job.id)

    start(client, site.url(), "/find/?edit=c")

    [crawl], [job] = all_crawls(client.database).values(), jobs.list_jobs(client.database)
    assert (crawl.arguments["proxy"], job.settings, site.hits) == (proxy["proxy"], {"RETRY_TIMES": "0"}, [])


def test_removal_says_that_it_must_wait_for_a_check_of_columns(client, site):
    site.publish(SPORT)
    start(client, site.url())
    [name] = all_crawls(client.database)
    Run.join(client.database, "县里", "collect", {}, None)
    client.environ_base["HTTP_ACCEPT_LANGUAGE"] = "zh"

    refusal = send(client, f"/crawls/manage?crawl={name}", pages=2)

    assert "正在检查监测的栏目（县里），暂时不能删除" in text_of(refusal, "[role=alert]")


def test_crawl_runs_on_a_real_node_and_one_that_is_down_is_told(client, site, tmp_path, monkeypatch):
    site.publish(SPORT)
    with scrapyd.deployed(tmp_path) as node:
        monkeypatch.setenv("WEBCLASSIFY_NODES", f"{node} http://me:s3cret@127.0.0.1:{free_port()}")
        form = start(client, site.url(), node="2")
        done = start(client, site.url(), form.request.full_path, node="1")
        log = client.get(Selector(done.text).css("a[href$='/log']::attr(href)").get()).text

    assert ("Cannot reach the scrapyd" in text_of(form, "#node-note.error"), "s3cret" in form.text) == (True, False)
    assert (text_of(done, ".heading .tag"), kept(done), "Finished: fetched 3" in log) == ("Finished", 2, True)
    assert len(list(tmp_path.glob("logs/webclassify/topic/*.log"))) == 1

    stranded = press(client, done, "Fetch more")
    assert ("Cannot reach the scrapyd" in text_of(stranded, ".notice.bad"), kept(stranded)) == (True, 2)


def test_node_that_goes_down_under_a_crawl_is_told_at_once(client, site, make_site, monkeypatch):
    node = make_site()
    node["/schedule.json"] = '{"status": "ok", "jobid": "1"}'
    monkeypatch.setenv("WEBCLASSIFY_NODES", node.origin)
    screen = client.post("/find/", data={"seeds": site.url(), "max_pages": "5", "node": "1"}).location
    node.close()

    waiting = client.get(screen)
    monkeypatch.setattr(jobs, "LONGEST_SILENCE", timedelta(0))
    ended = client.get(screen)

    assert [text_of(one, ".heading .tag") for one in (waiting, ended)] == ["Running", "Interrupted"]
    assert all("Cannot reach the scrapyd" in text_of(one, ".notice.warn") for one in (waiting, ended))


def test_page_that_is_retried_is_fetched_once_and_costs_two_requests(client, site):
    site.publish(SPORT)
    replies = [site.routes[SPORT[0].path], Reply(status=500)]
    site[SPORT[0].path] = lambda _: replies.pop()

    done = start(client, site.url())

    [job] = jobs.list_jobs(client.database)
    assert "Finished: fetched 3, requests 4/" in jobs.job_log(client.database, job.id)
    assert jobs.job_counts(client.database, job)["requests"] == 4
    assert text_of(done, ".figures").startswith("3 Fetched in all")
    assert "Run 1: 4 of at most" in text_of(done)


def test_list_of_crawls_ends_at_its_last_page(client):
    for number in range(CRAWLS_SHOWN + 1):
        Run.join(client.database, f"第{number}次", "topic", {"seeds": "http://a.example/"}, None)

    assert text_of(client.get("/find/"), ".pager") == "Page 1 of 2 Next →"
    assert text_of(client.get("/find/?page=9"), ".pager") == "← Previous Page 2 of 2"
    assert text_of(client.get("/find/?page=9"), "#history td a").count("次") == 1
