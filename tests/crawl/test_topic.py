import json
import re
import threading
import zlib
from dataclasses import replace

from tests.support.crawling import ONE_AT_A_TIME, wait_until
from tests.support.site import STORIES, Reply, article, document, hub, listing, redirect, stories

SPORT = stories("体育")


def titles(some):
    return {story.title for story in some}


def test_label_topic_keeps_its_articles_whole_and_nothing_else(site, crawls, db_url, tmp_path):
    crawls.db = db_url
    site.publish(STORIES)

    log = crawls.run(seeds=site.url(), topic="体育", options=["-O", str(tmp_path / "out.jsonl")])

    assert crawls.titles() == titles(SPORT)
    story = SPORT[0]
    row = next(row for row in crawls.rows() if row.url == site.url(story.path))
    assert row.text.split() == list(story.paragraphs)
    assert (row.label, row.published_at, row.anchor, row.parent_url) == ("体育", story.date, story.title, site.url())
    assert row.summary[:10] in row.text
    assert row.relevance > 0.5
    assert row.score is not None
    raw = dict(crawls.rows("SELECT url, compressed FROM raw_pages"))
    assert zlib.decompress(raw[row.url]) == article(story).encode()
    feed = (tmp_path / "out.jsonl").read_text(encoding="utf-8")
    assert story.title in feed
    assert {json.loads(line)["title"] for line in feed.splitlines()} == titles(SPORT)
    assert f"fetched {len(STORIES) + 1}, requests {len(STORIES) + 1}/1000, kept 6, harvest 26%, queue 0" in log
    assert "体育 (6)" in log
    assert "FROM pages" in log


def test_best_first_spends_a_small_budget_on_the_topic(site, crawls):
    site.publish(STORIES[::-1])

    crawls.run(seeds=site.url(), topic="体育", max_pages=5)

    assert len(site.fetched) == 5
    assert set(site.fetched[1:]) <= {story.path for story in SPORT}


def test_best_first_waits_for_a_slow_good_host_rather_than_fetch_poor_links(make_site, crawls):
    good, poor = make_site(), make_site()
    good.publish(SPORT)
    good["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.3"
    poor.publish(stories("财经", "健康"))
    poor["/"] = hub({s.path: s.title for s in stories("财经", "健康")} | {good.url(s.path): s.title for s in SPORT})

    crawls.run(seeds=poor.url(), topic="体育", max_pages=4)

    assert (len(good.fetched), poor.fetched) == (3, ["/"])


def test_seeds_alone_give_the_topic_and_every_article_is_stored(site, crawls):
    site.publish(stories("财经", "健康") + SPORT, at="/all")
    site["/"] = hub({story.path: story.title for story in SPORT[:4]} | {"/all": "全部"})

    log = crawls.run(seeds=site.url())

    assert re.search("Topic, taken from the seeds: label 体育", log)
    assert {row.title: row.label for row in crawls.rows()} == {
        story.title: story.channel for story in stories("财经", "健康", "体育")
    }


def test_keywords_need_no_label(site, crawls):
    site.publish(STORIES)

    crawls.run(seeds=site.url(), keywords="高血压，血糖，糖尿病")

    assert crawls.titles() == {"高血压患者春季别擅自停药", "体检查出血糖偏高，饮食要这样调整"}


def test_bfs_goes_level_by_level_and_dfs_goes_deep(site, crawls):
    for path, links in {"/": ["/a", "/b"], "/a": ["/a1"], "/b": ["/b1"], "/a1": ["/a2"]}.items():
        site[path] = hub(links)

    crawls.run(seeds=site.url(), strategy="bfs", settings=ONE_AT_A_TIME)
    crawls.run(seeds=site.url(), strategy="dfs", settings=ONE_AT_A_TIME)

    assert site.fetched[:6] == ["/", "/a", "/b", "/a1", "/b1", "/a2"]
    assert site.fetched[6:] == ["/", "/a", "/a1", "/a2", "/b", "/b1"]


def test_aliases_and_redirects_of_a_page_are_fetched_once(site, crawls):
    story = SPORT[0]
    site["/"] = hub(["/old", story.path + "#top", story.path + "?utm_source=x", "/older", "/stub"])
    site["/old"] = site["/older"] = redirect(story.path)
    site[story.path] = article(story)
    site["/stub"] = document("跳转", "请稍候", f'<meta http-equiv="refresh" content="0;url={SPORT[1].path}">')
    site[SPORT[1].path] = article(SPORT[1])

    crawls.run(seeds=site.url(), strategy="bfs")

    assert [path for path in site.fetched if path.startswith(story.path)] == [story.path]
    assert [row.url for row in crawls.rows()] == [site.url(story.path), site.url(SPORT[1].path)]
    assert crawls.failures() == {}


def test_repost_is_linked_to_the_original_of_an_earlier_crawl(make_site, crawls):
    first, second = make_site(), make_site()
    first.publish(SPORT[:2])
    second.publish([replace(SPORT[0], title="转载一则", paragraphs=(*SPORT[0].paragraphs, "本文转自别处。")), SPORT[2]])

    crawls.run(seeds=first.url())
    crawls.run(seeds=second.url())

    copies = {row.url: row.duplicate_of for row in crawls.rows() if row.duplicate_of}
    assert copies == {second.url(SPORT[0].path): first.url(SPORT[0].path)}
    assert len(crawls.rows()) == 4


def test_split_article_is_one_row_whichever_part_is_linked(site, crawls):
    one, two = SPORT[0], replace(SPORT[1], title=SPORT[0].title)
    site["/"] = hub(["/n/77_2.html"])
    site["/n/77.html"] = article(one, '<div>第1页 共2页 <a href="77_2.html">下一页</a></div>')
    site["/n/77_2.html"] = article(two, '<div><a href="77.html">上一页</a> 第2页 共2页</div>')

    crawls.run(seeds=site.url())

    (row,) = crawls.rows()
    assert (row.url, row.text.split()) == (site.url("/n/77.html"), [*one.paragraphs, *two.paragraphs])
    assert len(crawls.rows("SELECT * FROM raw_pages")) == 2


def test_split_article_keeps_its_first_part_when_the_second_is_missing(site, crawls):
    site["/n/77.html"] = article(SPORT[0], '<div>第1页 共2页 <a href="77_2.html">下一页</a></div>')

    crawls.run(seeds=site.url("/n/77.html"))

    assert crawls.titles() == {SPORT[0].title}
    assert crawls.failures() == {site.url("/n/77_2.html"): "HTTP 404"}


def test_date_range_keeps_its_ends_and_undated_pages(site, crawls):
    site.publish([*SPORT[:5], replace(SPORT[5], date="")])

    crawls.run(seeds=site.url(), since="2025年3月5日", until="2025/3/14")

    assert crawls.titles() == titles([*SPORT[1:4], SPORT[5]])


def test_site_scope_and_depth_limit_bound_the_crawl(make_site, crawls):
    home, other = make_site(), make_site()
    elsewhere = other.url().replace("127.0.0.1", "localhost")
    home["/"] = hub([elsewhere, "/away", "/1"])
    home["/away"] = redirect(elsewhere + "x")
    home["/1"] = hub(["/2"])

    crawls.run(seeds=home.url(), scope="site", settings={"DEPTH_LIMIT": 1})

    assert (sorted(home.fetched), other.hits) == (["/", "/1", "/away"], [])


def test_meta_robots_is_obeyed(site, crawls):
    site["/"] = hub(["/unlisted", "/dead-end"])
    site["/unlisted"] = article(SPORT[0], head='<meta name="robots" content="noindex">')
    site["/dead-end"] = article(SPORT[1], listing(["/beyond"]), '<meta name="robots" content="nofollow">')

    crawls.run(seeds=site.url())

    assert crawls.titles() == {SPORT[1].title}
    assert "/beyond" not in site.fetched


def test_scrapys_own_scheduler_runs_the_same_crawl(site, crawls):
    site.publish(STORIES)

    crawls.run(seeds=site.url(), topic="体育", settings={"SCHEDULER": "scrapy.core.scheduler.Scheduler"})

    assert crawls.titles() == titles(SPORT)
    assert len(site.fetched) == len(STORIES) + 1


def test_media_of_kept_pages_alone_are_downloaded(site, crawls):
    kept, other = SPORT[0], stories("财经")[0]
    site["/"] = hub([kept.path, other.path])
    for story, name in ((kept, "/kept.png"), (other, "/other.png")):
        site[story.path] = article(replace(story, paragraphs=(*story.paragraphs, f'<img src="{name}">本文配图。')))
        site[name] = Reply(b"\x89PNG picture", headers={"Content-Type": "image/png"})

    crawls.run(seeds=site.url(), topic="体育", media="images,audio,video")

    assert crawls.rows("SELECT page_url, url FROM attachments") == [(site.url(kept.path), site.url("/kept.png"))]
    assert other.path in site.fetched
    assert "/other.png" not in site.fetched


def test_next_run_knows_the_idle_parameter_that_the_last_one_learnt(site, crawls):
    site.publish(SPORT)
    site["/"] = hub({s.path + query: s.title for s in SPORT[:3] for query in ("", "?ref=side")})
    crawls.run(seeds=site.url(), topic="体育", max_pages=4)
    site["/"] = hub({SPORT[4].path + "?ref=side": SPORT[4].title})

    crawls.run(seeds=site.url(), topic="体育", max_pages=2, settings=ONE_AT_A_TIME)

    assert site.fetched[4:] == ["/", SPORT[4].path]


def test_worker_that_joins_before_the_seeds_are_read_comes_to_know_the_topic(site, crawls):
    seed_may_answer = threading.Event()
    site["/"] = lambda _: seed_may_answer.wait(100) and hub({story.path: story.title for story in SPORT})
    for story in SPORT:
        site[story.path] = Reply(article(story), delay=1)
    first = crawls.start(seeds=site.url(), settings=ONE_AT_A_TIME | {"DOWNLOAD_TIMEOUT": 100})
    wait_until(lambda: site.fetched)
    second = crawls.start(seeds=site.url(), settings=ONE_AT_A_TIME)
    wait_until(lambda: len(crawls.rows("SELECT id FROM workers")) == 2)

    seed_may_answer.set()

    for worker in (first, second):
        assert "Topic, taken from the seeds: label 体育" in crawls.wait(worker)


def with_files(site, *names):
    links = "".join(f'<a href="/get?id={name}">{name}.txt</a>' for name in names)
    site["/"], site["/a"] = hub({"/a": STORIES[0].title}), article(STORIES[0], f"<p>附件：{links}</p>")
    for name in names:
        site[f"/get?id={name}"] = Reply(f"名单{name}", headers={"Content-Type": "text/plain"})


def test_files_of_a_page_are_never_taken_for_pages_when_the_budget_ends_among_them(site, crawls):
    with_files(site, "a", "b", "c")

    for _ in range(2):
        crawls.run(seeds=site.url(), media="attachments", max_pages=4)

    assert (len(crawls.rows("SELECT * FROM attachments")), crawls.failures()) == (3, {})


def test_file_that_fails_for_a_passing_cause_is_owed_and_fetched_by_the_next_run(site, crawls):
    with_files(site, "a")
    good, site["/get?id=a"] = site.routes["/get?id=a"], Reply(status=503)
    crawls.run(seeds=site.url(), media="attachments")
    assert crawls.rows("SELECT reason FROM failures WHERE owed_since IS NOT NULL") == [("HTTP 503",)]
    site["/get?id=a"] = good

    crawls.run(seeds=site.url(), media="attachments")

    assert (crawls.rows("SELECT text FROM attachments"), crawls.failures()) == ([("名单a",)], {})


def test_page_that_refreshes_to_nothing_keeps_its_own_links(site, crawls):
    site["/"] = f'<meta http-equiv="refresh" content="3;url=/gone"><a href="/a">{STORIES[0].title}</a>'
    site["/a"] = article(STORIES[0])

    crawls.run(seeds=site.url())

    assert (crawls.titles(), crawls.failures()) == ({STORIES[0].title}, {site.url("/gone"): "HTTP 404"})
