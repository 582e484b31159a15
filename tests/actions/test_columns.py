import gzip
import json

import pytest
from typer.testing import CliRunner

from tests.support.columns import Column, frame, rows, title
from tests.support.corpora import on_a_terminal
from tests.support.site import Reply
from webclassify.cli import build_app
from webclassify.entities import Source
from webclassify.errors import UserError
from webclassify.watch.arguments import CollectArguments
from webclassify.watch.preview import preview_column, try_pages


def test_preview_shows_rows_next_page_and_first_notice(site):
    column = Column(site).add(*range(1, 8))

    preview = preview_column(Source(column.url))

    assert [row.title for row in preview.rows] == [title(n) for n in (7, 6, 5, 4, 3)]
    assert (preview.pagination, preview.next_url) == ("links", f"{column.url}?page=2")
    assert preview.notice.page.text.endswith("特此通知。")


def test_preview_follows_a_script_to_its_data(site):
    site["/"] = frame("<script>function go(page){$.post('/api', {page: page}, draw)} go(1)</script>")
    site["/api"] = lambda hit: json.dumps([{"title": title(1), "url": "/1.pdf"}] if hit.body == b"page=1" else [])

    preview = preview_column(Source(site.url()))

    assert ([row.title for row in preview.rows], preview.pagination) == ([title(1)], "json")


@pytest.mark.parametrize("link", ['href="{href}"', "href=\"javascript:open('{href}')\""])
def test_detected_template_reads_the_column_until_its_layout_changes(site, tmp_path, link):
    column, file = Column(site).add(*range(1, 7)), str(tmp_path / "t.json")
    row = f'<li><a {link} title="{{title}}">{{cut}}…</a><i>{{day}}</i></li>'
    site["/tzgg/"] = frame(f'<ul class="list">{rows(row)}</ul><p>共6条</p>')

    def run(*words):
        return CliRunner().invoke(build_app(), ["column", *words, "--db", f"sqlite:///{tmp_path}/none.db"])

    detected = json.loads(run("detect", column.url, "--out", file).stdout)
    tested = json.loads(run("test", column.url, file).stdout)
    shown = on_a_terminal("column", "test", column.url, file, "--db", f"sqlite:///{tmp_path}/none.db")
    site["/tzgg/"] = frame(f"<ol>{rows()}</ol>")

    assert [row | {"fields": {}} for row in tested["rows"]] == detected["rows"]
    assert list(tested["rows"][0]["fields"]) == ["link", "title", "date"]
    assert tested["notice"]["fields"] == {"title": [title(6)], "text": [detected["notice"]["text"]]}
    assert f"field title: {title(6)}" in shown
    assert "does not fit" in str(run("test", column.url, file).exception)


@pytest.mark.parametrize("given", [{"quick": "maybe"}, {"reread_days": "-1"}, {"media": "pictures"}])
def test_malformed_argument_is_named(given):
    with pytest.raises(UserError, match=f"{next(iter(given))} must be"):
        CollectArguments.parse(given)


def test_preview_reads_a_site_that_needs_its_session_cookie_and_sends_odd_replies(site):
    column = Column(site).add(*range(1, 8))
    site["/"] = Reply(status=302, headers={"Location": "/通知/".encode("gbk").decode("latin-1"), "Set-Cookie": "a=1"})
    packed = Reply(gzip.compress(column.list_page(1).encode()) + b"\r\n", headers={"Content-Encoding": "gzip"})
    packed.headers["Set-Cookie"] = "b=2; Path=/"
    site["/%CD%A8%D6%AA/"] = lambda hit: packed if "a=1" in hit.headers.get("Cookie", "") else Reply(status=403)
    for n in column.notices:
        site[f"/a/{n}.html"] = lambda hit, n=n: (
            column.notice(n) if "b=2" in hit.headers["Cookie"] else Reply(status=403)
        )

    preview, trials = preview_column(Source(site.url())), try_pages(Source(site.url()), None)

    assert (len(preview.rows), preview.notice.page.title) == (5, title(7))
    assert [(len(trial.rows), trial.problem) for trial in trials] == [(2, None), *[(0, None)] * 3]


def test_preview_goes_through_the_proxy_of_the_environment(site, make_site, monkeypatch):
    proxy, column = make_site(), Column(site).add(1, 2)
    proxy[column.url] = column.list_page(1)
    monkeypatch.setenv("http_proxy", proxy.origin)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)

    assert (len(preview_column(Source(column.url)).rows), site.hits) == (2, [])
