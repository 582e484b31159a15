"""What ``collect`` announces, and what it says of its run, when a site is out of order or has changed its ways."""

import pytest

from tests.support.columns import Column, day, frame, notice_page, rows, title
from tests.support.site import Reply, document, redirect
from tests.support.watching import NO_RETRY, changes, sources
from webclassify.store.database import Database
from webclassify.watch.sources import reset_source

UNKNOWN_GATE = document("提示", "<p>前方拥堵，小编正在全力疏通。</p><p>喝杯茶，歇一歇，精彩内容马上回来。</p>")


@pytest.fixture
def column(site):
    return Column(site).add(*range(1, 5))


def collect(crawls, column, **options):
    return crawls.run("collect", seeds=column.url, settings=NO_RETRY, **options)


def news(crawls):
    return sorted(crawls.rows("SELECT title, kind FROM changes WHERE NOT first_run"))


def verdicts(crawls):
    return [verdict for (verdict,) in crawls.rows("SELECT verdict FROM runs ORDER BY id")]


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(status=403), UNKNOWN_GATE], ids=["404", "403", "gate"])
def test_round_without_any_notice_is_an_outage(crawls, site, column, reply):
    collect(crawls, column)
    column.add(5)
    for n in column.notices:
        site[f"/a/{n}.html"] = reply
    log = collect(crawls, column, status=1)
    assert "none of 5 notices could be read" in log
    assert [source.status for source in sources(crawls)] == ["unreadable"]

    column.add(*column.notices)
    assert "Finished:" in collect(crawls, column, quick="yes")
    assert news(crawls) == [(title(5), "new")]
    assert verdicts(crawls) == ["complete", "failed", "complete"]


def test_notices_keep_their_identity_at_new_addresses(crawls, site, column):
    collect(crawls, column)
    ids = [row.id for row in crawls.rows()]
    for moved in ([2], [1, 2, 3, 4]):  # one, which only its page can tell; then all
        folder, markup = f"/to{len(moved)}/", column.list_page(1)
        for n in moved:
            site[f"{folder}{n}.html"] = lambda _, n=n: column.notice(n)
            site[f"/a/{n}.html"] = site[f"/to{len(moved) - 3}/{n}.html"] = Reply(status=404)
            markup = markup.replace(f"/a/{n}.html", f"{folder}{n}.html")
        site[column.path] = markup
        assert "Finished:" in collect(crawls, column)
    assert news(crawls) == []
    assert [(row.id, row.url) for row in crawls.rows()] == [
        (id_, site.url(f"/to4/{n}.html")) for n, id_ in enumerate(ids, 1)
    ]


def test_new_notices_under_one_title_are_not_the_old_ones_at_new_addresses(crawls, site):
    row = '<li><a href="{href}">行政处罚决定书（简易程序）</a><span>2024-03-05</span></li>'
    for numbers in (range(1, 5), range(5, 9)):
        site["/"] = frame(f"<ul>{rows(row, numbers)}</ul>", side="")
        for n in numbers:
            site[f"/a/{n}.html"] = notice_page(
                "行政处罚决定书（简易程序）", f"<p>第{n}号当事人违规占道，罚款{n}百元。</p>"
            )
        crawls.run("collect", seeds=site.url())
    assert [kind for _, kind in news(crawls)] == ["new"] * 4


def test_notice_that_is_refused_and_out_of_its_list_is_withdrawn_unless_it_left_by_the_far_end(crawls, site, column):
    collect(crawls, column.add(5, 6, 7))
    column.unlisted |= {1, 6}
    site["/a/1.html"] = site["/a/6.html"] = Reply(status=403)
    site["/a/4.html"] = document("", "<div><h2>此内容因违规无法查看</h2></div>")
    assert "Finished:" in collect(crawls, column)
    assert changes(crawls, 2) == [(4, "removed"), (6, "removed")]


def test_archive_is_no_news_whatever_the_first_runs_missed(crawls, site, column):
    column.add(*range(5, 9))
    site[column.path] = Reply(status=503)
    collect(crawls, column, status=1)
    site[column.path], site[column.page_path(2)] = (lambda _: column.list_page(1)), Reply(status=404)
    log = collect(crawls, column)
    assert "Partial:" in log
    assert "page 2 of the list: HTTP 404" in log

    site[column.page_path(2)] = lambda _: column.list_page(2)
    collect(crawls, column.add(9), quick="yes")
    assert (len(crawls.rows()), news(crawls)) == (9, [(title(9), "new")])


def test_corrected_list_brings_no_news_and_the_wrong_one_is_dropped(crawls, site, column):
    collect(crawls, column)
    column.add(*range(11, 15))
    site[column.path] = frame(f"<section><ol>{rows(numbers=range(14, 10, -1))}</ol></section>", side="")
    with Database.open(crawls.db) as database:
        reset_source(database, column.url)
    site.hits.clear()
    collect(crawls, column)
    assert news(crawls) == []
    assert sorted(site.fetched) == [*(f"/a/{n}.html" for n in range(11, 15)), column.path]


def test_notice_that_flips_is_told_once_as_unsteady(crawls, site):
    column = Column(site).add(1, 2)
    for hour in (9, 14, 9, 14, 16):
        column.notices[1] = f"<p>验收定于1日{hour}时开始，请各乡镇提前备齐档案。</p>"
        collect(crawls, column)
    told = crawls.rows("SELECT run_id, unsteady FROM changes WHERE kind = 'changed' ORDER BY id")
    assert told == [(2, False), (3, True), (5, False)]


def test_columns_that_need_attention(crawls, site, column):
    def boxed(start):
        return f"<div><h3>栏目{start}</h3><ul class=b{start}>{rows(numbers=range(start + 5, start, -1))}</ul></div>"

    shells, quiet = Column(site, "/shells/").add(21, 22), Column(site, "/quiet/").add(*range(31, 41))
    site["/a/21.html"] = site["/a/22.html"] = document("详情", "<div id=app></div><script src=/app.js></script>")
    site["/"], site["/old/"] = document("枫桥县人民政府", "".join(map(boxed, (50, 60, 70)))), redirect("/")
    site["/one.html"] = notice_page(
        title(9), "<p>验收定于九日上午开始，请各乡镇提前备齐档案，逾期不再受理。</p>" * 6, day(9)
    )
    site["/barred/"] = document("安全验证", "<p>请完成验证后继续访问。</p>")
    seeds = ",".join([column.url, shells.url, quiet.url, *map(site.url, ("/", "/old/", "/one.html", "/barred/"))])
    crawls.run("collect", seeds=seeds)
    with Database.open(crawls.db) as database, database.write() as connection:
        connection.exec_driver_sql("UPDATE sources SET last_new_at = '2024-05-01 00:00:00.000000'")

    assert "5 of 7 columns need attention" in crawls.run("collect", seeds=seeds, quick="yes")
    assert {source.url.removeprefix(site.origin): source.status for source in sources(crawls)} == {
        **{"/tzgg/": "nothing new", "/shells/": "unreadable", "/quiet/": "silent", "/barred/": "down"},
        **dict.fromkeys(("/", "/old/", "/one.html"), "not a column"),
    }
