"""What every spider takes: allow and deny, headers and cookies for a host, a proxy, and render."""

from base64 import b64encode

import pytest

from tests.support.columns import Column, title
from tests.support.corpora import run
from tests.support.secrecy import stored_text
from tests.support.servers import free_port, needs_chromium
from tests.support.site import STORIES, Reply, article, document, hub, redirect
from webclassify.crawling.arguments import CrawlArguments
from webclassify.errors import Cause, UserError
from webclassify.store.database import Database

HOME = "https://a.example/"


def rules(**given):
    return CrawlArguments.parse(given).rules


def sent(url, seeds=HOME, **given):
    """The headers that these arguments give the URL, after they have been saved and read again."""
    given["seeds"] = seeds
    tied = CrawlArguments.parse(CrawlArguments.parse(given).to_save(given)).credentials()
    return {name: value for home, found in tied if home == url for name, value in found.as_headers().items()}


@pytest.mark.parametrize(
    ("deny", "path", "is_denied"),
    [
        ("/a/, /b/", "b/1", True),
        ("/a/，/b/\n/c/", "c/1", True),
        (r"/\d{2,3}$", "123", True),
        (r"/\d{2,3}$", "3", False),
        (r"1[,_]2,x\,y", "x,y", True),
        (r"1[,_]2,x\,y", "y", False),
        ("/标签/", "%E6%A0%87%E7%AD%BE/1", True),
        ("/login", "a?next=%2Flogin", False),
        ("(a+)+$", "a" * 2000 + "!", False),
        ("/list?id=3", "list?id=3", True),
        ("none", "none", False),
    ],
)
def test_patterns_are_searched_for_in_the_url_as_a_browser_shows_it(deny, path, is_denied):
    assert bool(rules(deny=deny).refusal(HOME + path)) is is_denied


@pytest.mark.parametrize("pattern", ["*.pdf", "/a/,(b", "(?!news)", ",", "(a{999}){999}", "[" * 10_001])
def test_pattern_that_cannot_be_run_is_refused(pattern):
    with pytest.raises(UserError, match="allow must be"):
        rules(allow=pattern)


@pytest.mark.parametrize("spider", ["topic", "site"])
def test_rules_hold_for_links_and_redirects_and_follow_a_change_of_mind(site, crawls, spider):
    site["/"], site["/home"] = redirect("/home"), hub(["/n/1", "/n/2", "/n/old", "/n/moved", "/other"])
    site["/n/moved"] = redirect("/n/old2")
    for path, story in zip(["/n/1", "/n/2", "/n/old", "/n/old2", "/other"], STORIES, strict=False):
        site[path] = article(story)

    log = crawls.run(spider, seeds=site.url(), crawl="c", allow="/n/", deny="old", max_pages=2)
    assert "Ruled out: 2 links" in log

    crawls.run(spider, crawl="c", deny="old,/n/2", max_pages=50)
    assert set(site.fetched) == {"/", "/home", "/n/1", "/n/moved"}
    assert crawls.failures() == {site.url("/n/moved"): Cause.DENIED}

    site["/home"] = hub(["/n/1"])  # no page has those links any more
    crawls.run(spider, crawl="c", allow="none", deny="none")
    assert crawls.titles() == {story.title for story in STORIES[:5]}
    assert crawls.failures() == {}


def test_each_link_that_is_dropped_is_counted_once_by_its_cause(site, crawls):
    site["/"] = site["/n/list"] = hub(["/n/list", "/n/old", "/x", "/y"])

    log = crawls.run(seeds=site.url(), allow="/n/", deny="old", options=["-L", "INFO"], settings={"STATS_DUMP": 1})

    assert ("'webclassify/dropped/denied': 1," in log, "'webclassify/dropped/not allowed': 2," in log) == (True, True)


def test_alias_that_is_denied_does_not_hide_its_page(site, crawls):
    site["/"], site["/a"] = hub(["/a?utm_source=x", "/more"]), article(STORIES[0])
    site["/more"] = hub(["/a"])

    crawls.run("site", seeds=site.url(), deny="utm_")

    assert site.fetched == ["/", "/more", "/a"]


def test_files_need_no_allow_but_obey_deny_until_it_is_lifted(site, crawls):
    links = '<p><a href="/f/1.txt">附件1：名单.txt</a></p><p><a href="/f/2.csv">附件2：明细.csv</a></p>'
    site["/"], site["/n/1"] = hub(["/n/1"]), article(STORIES[0]).replace("</div></article>", f"{links}</div></article>")
    site["/f/1.txt"] = site["/f/2.csv"] = Reply("名单", headers={"Content-Type": "text/plain"})

    crawls.run(seeds=site.url(), media="attachments", allow="/n/", deny=r"\.csv$")
    assert set(site.fetched) == {"/", "/n/1", "/f/1.txt"}

    crawls.run(seeds=site.url(), media="attachments", allow="/n/")
    assert ("/f/2.csv" in site.fetched, crawls.failures()) == (True, {})


def test_allow_picks_a_columns_notices_and_the_rest_come_when_it_is_lifted(site, crawls):
    column = Column(site).add(*range(1, 8))

    log = crawls.run("collect", seeds=column.url, allow=r"/a/[127]\.", deny="/a/2")
    assert (crawls.titles(), "Ruled out: 5 links" in log, "Owed" in log) == ({title(1), title(7)}, True, False)

    del column.notices[1]  # its neighbours are asked whether the site is there
    crawls.run("collect", seeds=column.url, allow=r"/a/[127]\.", deny="/a/2")
    assert {path for path in site.fetched if "/a/" in path} == {"/a/1.html", "/a/7.html"}

    crawls.run("collect", seeds=column.url)
    assert crawls.titles() >= {title(n) for n in range(2, 8)}


@pytest.mark.parametrize("spider", ["topic", "site", "collect"])
def test_headers_and_cookies_go_to_their_host_alone_and_are_kept_sealed(site, make_site, crawls, spider):
    other, column = make_site(), Column(site).add(1, 2, 3)
    site["/a/3.html"], other["/3"] = redirect(other.url("/3")), column.notice(3)
    given = {"headers": f"X-Key: hush1\n{other.origin} X-Theirs: hush3", "cookies": "sid=hush2; b=1"}

    log = crawls.run(spider, seeds=column.url, crawl="c", max_pages=1, options=["-L", "DEBUG"], **given)
    log += crawls.run(spider, crawl="c", max_pages=60)

    assert site.heard("hush1") == site.heard("sid=hush2") == {hit.path for hit in site.hits}
    assert (other.heard("hush1"), other.heard("hush2"), site.heard("hush3")) == (set(), set(), set())
    assert "/3" in other.heard("hush3")
    with Database.open(crawls.db) as database:
        assert "hush" not in log + stored_text(database)


def test_secret_stays_with_its_host_when_a_crawl_gets_other_seeds():
    given = {"seeds": HOME, "headers": "X-Key: 1"}
    saved = CrawlArguments.parse(given).to_save(given)

    assert [url for url, _ in CrawlArguments.parse(saved | {"seeds": "https://b.example/"}).credentials()] == [HOME]


def test_lines_name_their_host_or_mean_the_only_one(tmp_path):
    (file := tmp_path / "keys.txt").write_bytes("\ufeffa.example X-Key: a: b\r\n\r\nb.example X-Key: 2\r\n".encode())
    both = f"{HOME},http://b.example/x"

    assert sent(HOME, both, headers=str(file)) == {"X-Key": "a: b"}
    assert sent("http://b.example/", both, headers=str(file)) == {"X-Key": "2"}
    assert sent("https://b.example/", headers=str(file)) == {"X-Key": "2"}
    assert sent(HOME, cookies="Cookie: a.b = 1; c=d.e f") == {"Cookie": "a.b=1; c=d.e f"}
    assert sent(HOME, headers="b.example: X-Key: 2") == sent(HOME, headers="https://b.example: X-Key: 2") == {}
    assert sent("http://intranet:81/", "http://intranet:81/a", headers="intranet:81 X-Key: 2") == {"X-Key": "2"}
    with pytest.raises(UserError, match="does not exist"):
        sent(HOME, headers="absent.txt")
    with pytest.raises(UserError, match="host that it is for"):
        sent(HOME, both, cookies="a=1")


@pytest.mark.parametrize(
    "given",
    [
        {"headers": "hush"},
        {"headers": "X Y: hush"},
        {"cookies": "hush"},
        {"proxy": "http://a:hush@b:99999"},
        {"proxy": "socks5://a:hush@b"},
    ],
)
def test_mistyped_secret_is_refused_and_not_repeated(given):
    with pytest.raises(UserError) as refusal:
        CrawlArguments.parse(given)

    assert "hush" not in str(refusal.value)


def test_crawl_without_its_key_asks_for_the_secret_and_fetches_nothing(site, crawls, key_file):
    site.publish(STORIES[:1])
    crawls.run(seeds=site.url(), crawl="c", cookies="a=1", max_pages=1)
    key_file.unlink()
    site.hits.clear()

    assert ("Give cookies again" in crawls.run(crawl="c", status=1), site.hits) == (True, [])
    crawls.run(crawl="c", cookies="a=2")
    assert "/" in site.heard("a=2")


def test_task_goes_by_its_proxy_and_shows_no_secret(site, make_site, crawls, tmp_path):
    proxy, db = make_site(), ("--db", crawls.db)
    proxy[site.url()], proxy[site.url("/b")] = redirect(site.url("/b")), article(STORIES[0])
    given = [f"seeds={site.url()}", f"proxy={proxy.origin.replace('//', '//li:hush@')}", "headers=X-Key: hush"]

    shown = run("task", "create", "t", "--spider", "topic", *(f"-a{one}" for one in given), "-sDOWNLOAD_DELAY=0", *db)
    shown += run("task", "run", "t", "--wait", *db)
    run("export", tmp_path / "a.csv", "--manifest", *db)

    assert (site.hits, crawls.titles()) == ([], {STORIES[0].title})
    assert proxy.heard(b64encode(b"li:hush").decode()) == {site.url(path) for path in ("/robots.txt", "/", "/b")}
    with Database.open(crawls.db) as database:
        assert "hush" not in str(shown) + stored_text(database) + (tmp_path / "a.csv.manifest.json").read_text()
    assert "sealed" not in str(shown)


def test_dead_proxy_is_blamed_and_not_the_site(site, crawls):
    log = crawls.run(seeds=site.url(), proxy=f"http://127.0.0.1:{free_port()}", status=1)

    assert f"{Cause.NO_PROXY} (1)" in log


def test_rendered_crawl_follows_scripted_links_reads_feeds_and_keeps_cookies_home(site, make_site, crawls):
    needs_chromium()
    neighbour = make_site()
    feed = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    site["/"] = document("首页", f"<script>document.write(`{hub([neighbour.url('/a')])}`)</script>", feed)
    item = f"<item><title>一条消息</title><link>{site.url('/b')}</link></item>"
    site["/rss"] = Reply(f'<rss version="2.0"><channel>{item}</channel></rss>', headers={"Content-Type": "text/xml"})
    neighbour["/a"], site["/b"] = map(article, STORIES[:2])

    crawls.run(seeds=site.url(), render="yes", cookies="sid=hush", strategy="bfs")

    assert crawls.titles() == {story.title for story in STORIES[:2]}
    assert (site.heard("hush") >= {"/", "/b"}, neighbour.heard("hush")) == (True, set())
