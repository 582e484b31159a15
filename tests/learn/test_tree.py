import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclassify.learn.structure.naming import family_names, url_pattern
from webclassify.learn.structure.site_map import LinkedPage, SiteMap
from webclassify.learn.structure.tree import build_tree, count_beneath, descend, directory_level
from webclassify.page.urls import url_key

ORIGIN = "http://example.com"


def map_of(graph, titles=None, aliases=None):
    """``graph`` maps each path to those it links to. The first is the seed."""

    def keys(paths):
        return np.array([url_key(ORIGIN + path) for path in paths], np.int64)

    titles, aliases = titles or {}, aliases or {}
    return SiteMap.of(
        [
            LinkedPage(ORIGIN + path, titles.get(path, ""), not number, keys(aliases.get(path, [])), keys(links))
            for number, (path, links) in enumerate(graph.items())
        ]
    )


def parents_in(graph, **more):
    paths = list(graph)
    return {
        path: None if up is None else paths[up] for path, up in zip(paths, map_of(graph, **more).parents, strict=True)
    }


@pytest.mark.parametrize(
    ("path", "level"),
    [("", 0), ("/", 0), ("/a.html", 0), ("/a", 1), ("/a/", 1), ("/a/index.html", 1), ("/a/?to=/b/c/", 1), ("/a/b/", 2)],
)
def test_directory_level_counts_folders(path, level):
    assert directory_level(ORIGIN + path) == level


def test_link_to_a_higher_directory_loses_to_a_longer_way_down():
    graph = {"/": ["/a/b/1.html", "/c/"], "/a/b/1.html": ["/c/3.html"], "/c/": ["/c/2.html"]}
    graph |= {"/c/2.html": ["/c/3.html"], "/c/3.html": []}

    assert parents_in(graph)["/c/3.html"] == "/c/2.html"


def test_page_hangs_from_the_first_to_reach_it_breadth_first():
    graph = {"/": ["/a", "/b"], "/a": ["/b", "/c", "/"], "/b": ["/c", "/d"], "/c": ["/d"], "/d": ["/elsewhere"]}

    assert parents_in(graph) == {"/": None, "/a": "/", "/b": "/", "/c": "/a", "/d": "/b"}
    assert (map_of(graph).upward_links, map_of(graph).repeated_links) == (1, 3)


def test_page_that_only_an_upward_link_reaches_stays_in_the_tree():
    assert parents_in({"/a/b/": ["/about.html"], "/about.html": []})["/about.html"] == "/a/b/"


def test_link_to_an_alias_leads_to_its_page():
    assert parents_in({"/": ["/old"], "/new": []}, aliases={"/new": ["/old"]})["/new"] == "/"


@given(st.data())
def test_any_graph_gives_a_forest_of_its_own_links_that_accounts_for_every_link(data):
    size = data.draw(st.integers(1, 12))
    some_pages = st.lists(st.integers(0, size - 1), unique=True, max_size=4)
    urls = [f"{ORIGIN}{'/d' * data.draw(st.integers(0, 3))}/{page}.html" for page in range(size)]
    links, seeds = [data.draw(some_pages) for _ in urls], data.draw(some_pages)

    tree = build_tree(urls, links.__getitem__, seeds)

    edges = [(parent, page) for page, parent in enumerate(tree.parents) if parent is not None]
    assert sorted(page for page, _ in descend(tree.parents)) == list(range(size))
    assert all(page in links[parent] and page not in seeds for parent, page in edges)
    assert all(tree.parents[page] is not None for seed in seeds for page in links[seed] if page not in seeds)
    assert len(edges) + tree.upward_links + tree.repeated_links == sum(map(len, links))


def test_long_chain_of_next_links_is_counted_and_exported():
    chain = map_of({f"/{page}": [f"/{page + 1}"] for page in range(3000)})

    assert count_beneath(chain.parents)[0] == 2999
    assert json.loads("".join(chain.as_json()))["pages"][-2] == {
        "id": 2998,
        "url": f"{ORIGIN}/2998",
        "title": "",
        "parent": 2997,
        "depth": 2998,
        "beneath": 1,
        "links": [2999],
    }


def test_drawing_puts_large_branches_first_and_counts_what_it_leaves_out():
    leaves = [f"/b/{number}" for number in range(6)]
    site_map = map_of({"/": ["/a", "/b"], "/a": [], "/b": leaves} | {leaf: [] for leaf in leaves}, {"/b": "通知"})

    assert list(site_map.as_drawing(2)) == [
        f"{ORIGIN}/  (8)",
        "├─ /b  通知  (6)",
        "│  ├─ /b/0",
        "│  ├─ /b/1",
        "│  ├─ /b/2",
        "│  └─ … 3 more",
        "└─ /a",
    ]
    assert len(list(site_map.as_drawing(1))) == 3


def test_title_stays_text_in_graphviz():
    lines = list(map_of({"/": ["/a"], "/a": []}, {"/a": 'x"]; \\N &lt;'}).as_graphviz())

    assert lines[-3:] == [f'  1 [label="x\\"]; \\\\N &amp;lt;", URL="{ORIGIN}/a"];', "  0 -> 1;", "}"]


@pytest.mark.parametrize(
    ("paths", "pattern"),
    [
        (["/news/2023/1.html", "/news/2024/2.html"], "/news/*.html"),
        (["/%E6%A0%87%E7%AD%BE/a/", "/%E6%A0%87%E7%AD%BE/b/"], "/标签/*"),
        (["/show.php?id=1", "/show.php?id=2"], "/show.php?*"),
        (["/", *(f"/page/{number}/" for number in range(9))], "/page/*"),
        (["/%00%1B/"], "/%00%1B/"),
    ],
)
def test_family_is_named_by_what_most_of_its_urls_share(paths, pattern):
    assert url_pattern([ORIGIN + path for path in paths]) == f"example.com{pattern}"


def test_families_with_one_pattern_get_different_names():
    assert family_names([[f"{ORIGIN}/1", f"{ORIGIN}/2"]] * 2) == ["example.com/*", "example.com/* (2)"]
