"""A later crawl does not spoil what an earlier one stored."""

import zlib
from dataclasses import replace

import pytest

from tests.support.columns import Column
from tests.support.corpora import made_up_texts, run, write_jsonl
from tests.support.site import STORIES, Reply, article
from tests.support.watching import changes
from webclassify.errors import Cause
from webclassify.page import read_page
from webclassify.page.stand_ins import stands_in_for

STORY = STORIES[0]
TEXT = "\n".join(STORY.paragraphs)


def saying(*paragraphs, after=""):
    return article(replace(STORY, paragraphs=paragraphs), after)


@pytest.mark.parametrize(
    ("html", "stands_in"),
    [
        (saying("此文章为付费内容，开通后即可继续查看。"), True),
        (saying(STORY.paragraphs[0][:30], "剩余内容请登录后查看。"), True),
        (saying(STORY.paragraphs[0][:24] + "。", after='<div class="login">登录</div>'), True),
        ("<h1>系统维护中</h1><p>请稍后再来。</p>", True),
        (saying("比赛因暴雨取消，已售门票原路退款。"), False),
        (saying(*STORY.paragraphs, "更多赛况请登录客户端查看。"), False),
        (saying(*STORIES[1].paragraphs), False),
    ],
)
def test_page_that_only_says_why_it_shows_nothing_stands_in(html, stands_in):
    assert stands_in_for(read_page(html.encode()), TEXT) == stands_in


@pytest.mark.parametrize("spider", ["topic", "site"])
def test_stub_is_a_failure_and_a_real_change_keeps_the_earlier_text(site, crawls, db_url, spider):
    crawls.db, whole = db_url, article(STORY)
    site.publish(STORIES[:2])
    crawls.run(spider, seeds=site.url(), crawl="first")
    site[STORY.path] = saying("本文须注册并登录后才能阅读，注册是免费的。")
    site[STORIES[1].path] = article(
        replace(STORIES[1], paragraphs=(*STORIES[1].paragraphs, "另据最新消息，情况有变。"))
    )

    crawls.run(spider, seeds=site.url(), crawl="second")
    crawls.run(spider, seeds=site.url(), crawl="third")

    url = site.url(STORY.path)
    assert crawls.failures() == {url: Cause.STAND_IN}
    assert crawls.rows(f"SELECT text FROM pages WHERE url = '{url}'") == [(TEXT,)]
    assert zlib.decompress(crawls.rows(f"SELECT compressed FROM raw_pages WHERE url = '{url}'")[0][0]) == whole.encode()
    earlier = site.url(STORIES[1].path), "\n".join(STORIES[1].paragraphs), 1
    assert crawls.rows("SELECT url, text, run_id FROM versions") == [earlier]


def test_stub_under_a_notices_headline_is_no_change(site, crawls):
    column = Column(site).add(1, 2, 3)
    crawls.run("collect", seeds=column.url)
    column.notices[1] = "<p>该信息仅限内部人员查看，请先登录。</p>"
    column.notices[2] = "<p>本次验收暂停，时间另行通知。</p>"

    crawls.run("collect", seeds=column.url)

    assert changes(crawls, 2) == [(2, "changed")]
    assert crawls.failures() == {site.url("/a/1.html"): Cause.STAND_IN}


def test_article_is_not_replaced_by_its_first_part(site, crawls):
    site["/n/1.html"] = saying(*STORY.paragraphs, after='<div><a href="1_2.html">下一页</a></div>')
    site["/n/1_2.html"] = saying(STORIES[1].paragraphs[0])
    crawls.run(seeds=site.url("/n/1.html"), crawl="first")
    site["/n/1_2.html"] = Reply(status=403)

    crawls.run(seeds=site.url("/n/1.html"), crawl="second", status=1)

    assert crawls.rows()[0].text == f"{TEXT}\n{STORIES[1].paragraphs[0]}"


def test_labels_of_the_users_model_stay_until_another_is_named(site, crawls, tmp_path):
    run("train", write_jsonl(tmp_path / "texts.jsonl", made_up_texts()), "--model", tmp_path / "own.model")
    site.publish(STORIES[:3])
    query = "SELECT label, score, model_name, model_fingerprint, relevance FROM pages ORDER BY url"
    crawls.run(seeds=site.url(), model=tmp_path / "own.model")
    first = crawls.rows(query)

    crawls.run("site", seeds=site.url())
    second = crawls.rows(query)
    crawls.run("site", seeds=site.url(), crawl="third", model="starter")

    assert first == second
    assert {row.model_name for row in first}.isdisjoint(row.model_name for row in crawls.rows())


def test_files_that_a_run_does_not_ask_for_stay_while_the_page_has_them(site, crawls):
    column = Column(site).add(1, 2, 3)
    for n in (1, 2):
        column.notices[n] += f'<p><a href="/f/{n}.txt">名单{n}.txt</a></p>'
        site[f"/f/{n}.txt"] = f"第{n}份名单"
    crawls.run("collect", seeds=column.url)
    column.add(2)

    crawls.run("collect", seeds=column.url, media="none")
    crawls.run("collect", seeds=column.url)

    assert (changes(crawls, 2), changes(crawls, 3)) == ([(2, "changed")], [])
    assert crawls.rows("SELECT name FROM attachments") == [("名单1.txt",)]
