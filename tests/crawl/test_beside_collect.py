"""Watched notices, where they meet other spiders and other hosts."""

from dataclasses import replace

from tests.support.site import STORIES, Reply, article, document


def publish_column(site, stories, after=""):
    rows = "".join(f'<li><a href="{story.path}">{story.title}</a><span>{story.date}</span></li>' for story in stories)
    site["/"] = document("通知公告", f"<h2>通知公告</h2><ul>{rows}</ul>")
    for story in stories:
        site[story.path] = article(replace(story, paragraphs=(*story.paragraphs, after)))


def test_another_spider_does_not_hide_a_notices_change(site, crawls):
    publish_column(site, STORIES[:5], "报名截止到4月1日。")
    crawls.run("collect", seeds=site.url())
    publish_column(site, STORIES[:5], "报名截止到4月9日。")

    crawls.run("topic", seeds=site.url())
    crawls.run("collect", seeds=site.url())

    assert len(crawls.rows("SELECT * FROM changes WHERE kind = 'changed'")) == 5
    assert crawls.rows("SELECT count(*) FROM crawl_pages GROUP BY crawl_id") == [(5,), (5,)]


def test_attachment_host_that_asks_for_a_long_pause_gets_it_and_the_crawl_ends(site, make_site, crawls):
    files = make_site()
    files["/a.pdf"] = Reply(status=429, headers={"Retry-After": 3600})
    publish_column(site, STORIES[:5], f'附件：<a href="{files.url("/a.pdf")}">报名表.pdf</a>')

    crawls.run("collect", seeds=site.url(), settings={"CONCURRENT_REQUESTS": 1})

    assert files.fetched == ["/a.pdf"]
    assert crawls.failures() == {files.url("/a.pdf"): "host asks for a long pause"}
    assert len(crawls.rows()) == 5
