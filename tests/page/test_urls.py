from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webclassify.page.urls import Resolver, host_of, normalise_url, site_of, url_key

PIECES = st.lists(
    st.sampled_from(["a", "B1", ".", "..", "/", "?", "=", "&", "%7e", "%2F", "%", "茶", "#", "-"]), max_size=9
)


@pytest.mark.parametrize(
    "alias",
    [
        "HTTP://Example.COM:80/a/b?x=1&y=%E8%8C%B6",
        "http://example.com/a/c/../%62?y=茶&spm=1.2&x=1#top",
        "http://example.com/a/b;jsessionid=A1?x=1&y=%e8%8c%b6&utm_source=mail&from=timeline&PHPSESSID=9",
    ],
)
def test_aliases_share_a_key(alias):
    assert normalise_url(alias) == "http://example.com/a/b?x=1&y=%E8%8C%B6"
    assert url_key(alias) == url_key("http://example.com/a/b?x=1&y=%E8%8C%B6")


def test_different_pages_have_different_keys():
    tails = [
        "/a",
        "/A",
        "/a/",
        "/a?sid=1",
        "/a?sid=2",
        "/a?from=10",
        "/a?from=Word",
        "/a?from=zh&to=en",
        "/a?from=ja&to=en",
        "/a%2Fb",
        "/a/b",
        ":81/a",
        "/a?x=1&x=2",
        "/a?x=2&x=1",
    ]

    assert len({url_key(f"http://example.com{tail}") for tail in tails}) == len(tails)


@settings(derandomize=True, max_examples=300)
@given(PIECES)
def test_normalising_twice_changes_nothing(pieces):
    once = normalise_url("http://example.com/" + "".join(pieces))

    assert normalise_url(once) == once


@settings(derandomize=True, max_examples=300)
@given(PIECES.map("".join).filter(lambda href: "//" not in href))
def test_the_quick_way_of_resolving_agrees_with_urllib(href):
    base = "http://example.com/x/y.html"

    assert normalise_url(Resolver(base)(href)) == normalise_url(urljoin(base, href))


@pytest.mark.parametrize(
    ("url", "host", "site"),
    [
        ("https://News.Example.edu.cn/a", "news.example.edu.cn", "example.edu.cn"),
        ("http://user:pw@www.example.gov.cn:8080/", "www.example.gov.cn:8080", "example.gov.cn"),
        ("http://127.0.0.2:8000/", "127.0.0.2:8000", "127.0.0.2"),
        ("http://[::1]:8000/", "[::1]:8000", "[::1]"),
        ("http://a.b.internal/", "a.b.internal", "b.internal"),
    ],
)
def test_host_and_site(url, host, site):
    assert (host_of(url), site_of(url)) == (host, site)
