"""The collect spider when a budget, a failing part or a paused host cuts its work short."""

from tests.support.columns import Column, notice_page, title
from tests.support.site import Reply, redirect
from tests.support.watching import NO_RETRY, changes, sources
from webclassify.store.database import Database
from webclassify.watch.sources import remove_sources


def all_changes(crawls):
    return sorted(crawls.rows("SELECT title, kind FROM changes"))


def all_new(numbers):
    return sorted((title(n), "new") for n in numbers)


def test_capped_runs_come_to_store_every_notice_and_see_news_at_once(crawls, site):
    column = Column(site).add(*range(1, 21))
    crawls.run("collect", seeds=column.url, max_pages=7)
    assert changes(crawls, 1) == [(n, "new") for n in range(16, 21)]
    column.add(21)

    for _ in range(4):
        crawls.run("collect", seeds=column.url, max_pages=7)

    assert (21, "new") in changes(crawls, 2)
    assert all_changes(crawls) == all_new(range(1, 22))


def test_capped_runs_reach_the_end_of_a_known_list_longer_than_the_budget(crawls, site):
    column = Column(site).add(*range(1, 31))
    column.unlisted.add(1)
    crawls.run("collect", seeds=column.url)
    column.unlisted.clear()

    for _ in range(2):
        crawls.run("collect", seeds=column.url, max_pages=5)

    assert all_changes(crawls) == all_new(range(1, 31))


def test_row_that_moves_up_during_a_break_is_found_even_by_quick_runs(crawls, site):
    column = Column(site).add(*range(1, 16))
    crawls.run("collect", seeds=column.url, max_pages=12, quick="yes")
    column.unlisted.add(15)

    for _ in range(2):
        crawls.run("collect", seeds=column.url, max_pages=12, quick="yes")

    assert all_changes(crawls) == all_new(range(1, 16))


def test_more_sources_than_the_budget_take_turns(crawls, make_site):
    seeds = ",".join(Column(make_site()).add(n, n + 10).url for n in range(1, 5))

    for _ in range(4):
        crawls.run("collect", seeds=seeds, max_pages=3)

    assert all_changes(crawls) == all_new([1, 2, 3, 4, 11, 12, 13, 14])


def attach(column, notice, *names):
    for name in names:
        column.notices[notice] += f'<p><a href="/f/{name}.txt">{name}.txt</a></p>'
        column.site[f"/f/{name}.txt"] = f"名单{name}"


def test_notice_with_more_files_than_the_budget_gathers_them_over_runs_and_is_stored_whole(crawls, site):
    column = Column(site).add(1, 2)
    attach(column, 2, "a", "b", "c", "d")
    del site.routes["/f/b.txt"]

    for _ in range(2):
        crawls.run("collect", seeds=column.url, max_pages=3)
        assert crawls.titles() == set()
    crawls.run("collect", seeds=column.url, max_pages=3)

    assert crawls.titles() == {title(1), title(2)}
    assert sorted(crawls.rows("SELECT text FROM attachments")) == [("名单a",), ("名单c",), ("名单d",)]
    assert crawls.failures() == {site.url("/f/b.txt"): "HTTP 404"}
    assert [path for path in site.fetched if path.startswith("/f/")] == [f"/f/{name}.txt" for name in "abcd"]


def test_small_budget_finishes_notices_rather_than_begin_many(crawls, site):
    column = Column(site).add(*range(1, 6))
    for n in column.notices:
        attach(column, n, n)

    crawls.run("collect", seeds=column.url, max_pages=5)

    assert crawls.titles() == {title(5), title(4)}


def test_budget_that_goes_on_failing_leftovers_is_no_failure_of_the_seeds(crawls, site):
    column = Column(site).add(1, 2, 3)
    crawls.run("collect", seeds=column.url, max_pages=1)
    site["/a/3.html"] = site["/a/2.html"] = Reply(status=403)

    log = crawls.run("collect", seeds=column.url, max_pages=2, status=1)

    assert "none of 2 notices could be read: HTTP 403" in log
    assert "No seed" not in log


def test_links_of_a_removed_source_are_not_fetched_for_the_next(crawls, site, make_site):
    crawls.run("collect", crawl="c", seeds=Column(site).add(1, 2, 3).url, max_pages=1)
    with Database.open(crawls.db) as database:
        remove_sources(database, ["1"])

    crawls.run("collect", crawl="c", seeds=Column(make_site()).add(4, 5).url, max_pages=50)

    assert (site.fetched, crawls.titles()) == (["/tzgg/"], {title(4), title(5)})


def test_notice_left_in_the_queue_is_removed_only_if_its_list_is_there(crawls, site):
    column = Column(site).add(1, 2, 3)
    crawls.run("collect", seeds=column.url)
    crawls.run("collect", seeds=column.url, max_pages=1)
    del column.notices[3]
    crawls.run("collect", seeds=column.url, max_pages=2)
    site.routes.clear()

    crawls.run("collect", seeds=column.url, status=1)

    assert (changes(crawls, 3), changes(crawls, 4)) == ([(3, "removed")], [])
    assert crawls.failures()[site.url("/a/2.html")] == "HTTP 404"


def test_only_a_missing_later_part_ends_a_notice(crawls, site):
    troubles = {1: Reply(status=503), 2: Reply(status=403), 3: "<h1>系统维护中</h1>", 4: redirect("/login"), 5: Reply()}
    column = Column(site).add(*troubles, 6)
    site["/login"] = "<p>请先登录。</p>"
    for n in column.notices:
        column.notices[n] += f'<div><b>1</b> <a href="/a/{n}_2.html">2</a> <a href="/a/{n}_2.html">下一页</a></div>'
        site[f"/a/{n}_2.html"] = troubles.get(n, Reply(status=404))
    crawls.run("collect", seeds=column.url, settings=NO_RETRY)
    assert crawls.titles() == {title(6)}
    assert set(crawls.failures()) == {site.url(f"/a/{n}.html") for n in troubles}
    for n in troubles:
        site[f"/a/{n}_2.html"] = notice_page(title(n), "<p>验收不合格的，限期三十日整改，整改后重新申请验收。</p>")

    crawls.run("collect", seeds=column.url)

    assert all_changes(crawls) == all_new(range(1, 7))
    assert sum("限期三十日整改" in row.text for row in crawls.rows()) == len(troubles)


def test_source_is_down_while_its_host_asks_for_a_long_pause(crawls, make_site):
    first, later, well = (Column(make_site(f"127.0.0.{n}")).add(*range(1, 7)) for n in (1, 2, 3))
    first.site["/tzgg/"] = later.site["/tzgg/?page=2"] = Reply(status=429, headers={"Retry-After": "3600"})
    cause = "host asks for a long pause"

    crawls.run("collect", seeds=f"{first.url},{later.url},{well.url}")

    assert [(source.status, source.problem) for source in sources(crawls)] == [
        ("down", cause),
        ("down", f"page 2 of the list: {cause}"),
        ("ok", None),
    ]


def test_run_fails_while_its_only_source_is_paused(crawls, site):
    site["/tzgg/"] = Reply(status=503, headers={"Retry-After": "3600"})

    for _ in range(2):
        assert "down: host asks for a long pause" in crawls.run("collect", seeds=site.url("/tzgg/"), status=1)

    assert site.fetched == ["/tzgg/"]
