from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webclassify.page.urls import Resolver, clean_typed_url, host_of, normalise_url, site_of, url_key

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


@pytest.mark.parametrize("base", ["https://example.com/", "https://example.com:81/x/y/z.html?from=a/b"])
@pytest.mark.parametrize("href", ["../a.html", "./../../a/", "../../../a?b=1", "//other.example/a", "a.html#top"])
def test_links_upwards_and_without_a_scheme_are_resolved_as_by_urllib(base, href):
    assert Resolver(base)(href) == urljoin(base, href).partition("#")[0]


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


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("HTTP://News.Example.CN:80", "http://news.example.cn/"),
        ("https://example.cn:443/a/../b", "https://example.cn/b"),
        ("https://example.cn:80/", "https://example.cn:80/"),
        ("http://例子.中国/体育?q=球", "http://xn--fsqu00a.xn--fiqs8s/%E4%BD%93%E8%82%B2?q=%E7%90%83"),
        ("http://li:p%40ss@example.cn:80/a@b", "http://li:p%40ss@example.cn/a@b"),
        ("http://example.cn/#/list?id=1", "http://example.cn/#/list?id=1"),
        ("http://example.cn/a|b'c?ids[]='1'", "http://example.cn/a%7Cb'c?ids%5B%5D=%271%27"),  # stored keys rest on it
        ("http://example.cn:0/", None),
        ("ftp://example.cn/", None),
        ("http:example.cn", None),
    ],
)
def test_typed_url_is_cleaned_as_a_link_but_keeps_its_login_and_fragment(typed, clean):
    assert clean_typed_url(typed) == clean


def test_default_port_makes_no_second_host():
    assert host_of("http://Example.cn:80/") == host_of("https://example.cn:443/") == "example.cn"
    assert host_of("https://example.cn:80/") == "example.cn:80"
