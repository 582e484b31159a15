"""Real crawls between this test's own loopback servers.

127.0.5.0/24 plays the public web: it is allowed by setting, and seeds open nothing, as public ones don't.
"""

import json
from urllib.parse import urlsplit

import pytest

from tests.support.columns import Column
from tests.support.servers import needs_chromium
from tests.support.site import STORIES, Reply, article, document, hub, redirect
from webclassify import settings
from webclassify.crawling.network.addresses import AddressRules
from webclassify.entities import Source
from webclassify.errors import UserError
from webclassify.watch.preview import preview_column, try_pages

PUBLIC = {"WEBCLASSIFY_ALLOWED_NETWORKS": "127.0.5.0/24", "WEBCLASSIFY_TRUST_SEEDS": 0}
REFUSED = "private address (see WEBCLASSIFY_ALLOWED_NETWORKS)"


def stub_dns(**answers):
    extensions = settings.EXTENSIONS | {"tests.support.components.StubDns": 0}
    return {"EXTENSIONS": json.dumps(extensions), "STUB_DNS": json.dumps(answers)}


@pytest.fixture
def public(make_site):
    return make_site("127.0.5.1")


@pytest.fixture
def private(site):
    site["/"] = article(STORIES[1])
    return site


def scripted_page(public, private):
    """An article that only a script brings, beside several ways of asking for the private site."""
    public["/data"] = json.dumps(article(STORIES[0]))
    public["/bounce"] = redirect(private.url("/by-redirect"))
    script = f"""
        new WebSocket({private.url("/socket").replace("http", "ws")!r});
        Promise.allSettled([fetch({private.url("/xhr")!r}), fetch('/bounce')])
            .then(() => fetch('/data')).then(reply => reply.json()).then(html => document.body.innerHTML = html);
    """
    public["/"] = document(STORIES[0].title, f'<iframe src="{private.url()}"></iframe><script>{script}</script>')


def test_private_network_is_not_reached_by_link_redirect_or_dns(public, private, crawls):
    port = urlsplit(private.origin).port
    ways = [private.url("/link"), f"http://inside:{port}/", f"http://2130706433:{port}/number", public.url("/bounce")]
    public["/"] = hub([*ways, "/story"])
    public["/bounce"] = redirect(private.url())
    public["/story"] = article(STORIES[0])

    crawls.run(seeds=public.url(), settings=PUBLIC | stub_dns(inside=["127.0.0.1"]))

    assert private.hits == []
    assert crawls.failures() == dict.fromkeys([*ways, private.url(), private.url("/number")], REFUSED)
    assert crawls.titles() == {STORIES[0].title}


def test_name_that_turns_private_after_its_first_answer_is_refused(private, crawls):
    seed = f"http://fickle:{urlsplit(private.origin).port}/"

    crawls.run(seeds=seed, settings=PUBLIC | stub_dns(fickle=["127.0.5.1", "127.0.0.1"]), status=1)

    assert (private.hits, crawls.failures()) == ([], {seed: REFUSED})


def test_seed_named_into_a_private_network_opens_it(public, private, crawls):
    public["/"] = hub([private.url(), "http://nowhere/"])

    crawls.run(seeds=public.url().replace("127.0.5.1", "intranet"), settings=stub_dns(intranet=["127.0.5.1"]))

    assert crawls.titles() == {STORIES[1].title}
    assert crawls.failures() == {"http://nowhere/": "host not found"}


def test_browser_runs_the_scripts_and_keeps_to_the_rules(public, private, crawls):
    needs_chromium()
    scripted_page(public, private)
    public["/old"] = redirect("/")

    crawls.run(seeds=public.url("/old"), render="yes", settings=PUBLIC)

    assert [(row.url, row.text.split()) for row in crawls.rows()] == [(public.url(), list(STORIES[0].paragraphs))]
    assert private.hits == []


@pytest.fixture
def public_only(monkeypatch):
    monkeypatch.setattr(settings, "WEBCLASSIFY_ALLOWED_NETWORKS", ["127.0.5.0/24"])
    monkeypatch.setattr(settings, "WEBCLASSIFY_TRUST_SEEDS", False)


def test_preview_keeps_to_the_rules(public, private, public_only):
    public["/"] = redirect(private.url())

    with pytest.raises(UserError, match="private address"):
        preview_column(Source(public.url()))
    assert private.hits == []


def test_only_the_columns_own_url_counts_as_a_seed_of_a_preview(public, private, monkeypatch):
    monkeypatch.setattr(settings, "WEBCLASSIFY_ALLOWED_NETWORKS", ["127.0.5.0/24"])
    monkeypatch.setattr(AddressRules, "trust", lambda _, addresses: trusted.extend(addresses))
    trusted, column = [], Column(public).add(1, 2)

    [trial] = try_pages(Source(column.url), None, private.url())

    assert (trusted, private.hits, trial.problem) == (["127.0.5.1"], [], REFUSED)


def test_preview_with_a_browser_keeps_to_the_rules(public, private, public_only):
    needs_chromium()
    scripted_page(public, private)

    preview = preview_column(Source(public.url(), render=True, headers={"X-Key": "1"}))

    assert STORIES[0].paragraphs[0] in preview.page.data.decode()
    assert all("X-Key" in hit.headers for hit in public.hits)
    assert private.hits == []


def test_preview_gives_the_bytes_or_the_cause(site, monkeypatch):
    monkeypatch.setattr(settings, "DOWNLOAD_MAXSIZE", 1000)
    site["/"], site["/page"], site["/huge"] = redirect("/page"), "页面", Reply(b" " * 200_000)
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"

    assert preview_column(Source(site.url())).page == (site.url("/page"), "text/html", "页面".encode())
    for path, cause in [("/absent", "HTTP 404"), ("/huge", "too large"), ("/closed", "forbidden by robots.txt")]:
        with pytest.raises(UserError, match=cause):
            preview_column(Source(site.url(path)))
