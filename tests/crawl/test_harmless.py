"""A crawl changes no site, and obeys what a site says to robots."""

import pytest

from tests.support.columns import Column, day, frame, title
from tests.support.site import STORIES, Reply, article, document, hub, redirect
from tests.support.watching import NO_RETRY

BUTTONS = '<div><a href="/user/quit">退出</a> <a href="/post?do=remove&id=7">删除</a></div>'


@pytest.mark.parametrize("spider", ["topic", "site"])
def test_controls_are_left_alone_and_counted(site, crawls, spider):
    site["/"] = hub({"/a": STORIES[0].title, "/b": STORIES[1].title, "/c": "一条会把读者带走的链接"})
    site["/a"], site["/b"] = (article(story, BUTTONS) for story in STORIES[:2])
    site["/c"] = redirect("/post?do=remove&id=8")

    log = crawls.run(spider, seeds=site.url())

    assert sorted(site.fetched) == ["/", "/a", "/b", "/c"]
    assert "Left alone: 3 links" in log
    assert crawls.failures() == {}


def test_rows_buttons_are_left_alone_in_every_run(site, crawls):
    column = Column(site).add(1, 2, 3)
    row = '<tr><td>{0}</td><td>{1}</td><td><a href="/a/{2}.html">查看</a> <a href="/m/{2}">删除</a></td></tr>'
    site[column.path] = frame(f"<table>{''.join(row.format(title(n), day(n), n) for n in (3, 2, 1))}</table>", side="")

    logs = [crawls.run("collect", seeds=column.url) for _ in range(2)]

    assert not [path for path in site.fetched if path.startswith("/m/")]
    assert crawls.titles() == {title(n) for n in (1, 2, 3)}
    assert all("Left alone: 3 links" in log for log in logs)


def test_seed_is_fetched_whatever_its_address_says(site, crawls):
    site["/doc?action=edit"] = article(STORIES[0])

    crawls.run(seeds=site.url("/doc?action=edit"))

    assert crawls.titles() == {STORIES[0].title}


@pytest.mark.parametrize(
    ("reply", "reason"), [(Reply(status=429), "HTTP 429"), (Reply(delay=3), "timed out"), (None, "connection lost")]
)
def test_nothing_is_fetched_while_robots_txt_is_out_of_reach(site, crawls, reply, reason):
    site["/robots.txt"], site["/"] = reply or (lambda _: 1 / 0), article(STORIES[0])

    crawls.run(seeds=site.url(), settings=NO_RETRY | {"DOWNLOAD_TIMEOUT": 1}, status=1)

    assert (site.fetched, crawls.failures()) == ([], {site.url(): f"{reason} for robots.txt"})


@pytest.mark.parametrize(
    ("agent", "fetched"), [("Web", ["/", "/a"]), ("webclassify-news", ["/", "/a"]), ("WebClassify/2", ["/", "/b"])]
)
def test_a_group_of_robots_txt_is_ours_only_by_our_whole_name(site, crawls, agent, fetched):
    site["/robots.txt"] = f"User-agent: {agent}\nDisallow: /a\n\nUser-agent: *\nDisallow: /b\n"
    site["/"] = hub(["/a", "/b"])

    crawls.run(seeds=site.url())

    assert site.fetched == fetched


def test_robots_headers_and_our_own_meta_tag_are_obeyed(site, crawls):
    site.publish(STORIES[:5])
    site["/"] = hub([*(story.path for story in STORIES[:5]), "/closed"])
    for story, value in zip(STORIES, ["NONE", "webclassify: max-snippet:5, noindex", "other: noindex"], strict=False):
        site[story.path] = Reply(article(story), headers={"X-Robots-Tag": value})
    site[STORIES[3].path] = article(STORIES[3], head='<meta name="WebClassify" content="noindex">')
    site["/closed"] = Reply(document("", '<a href="/behind">下一层</a>'), headers={"X-Robots-Tag": "nofollow"})

    crawls.run(seeds=site.url())

    assert crawls.titles() == {STORIES[2].title, STORIES[4].title}
    assert "/behind" not in site.fetched
