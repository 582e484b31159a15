import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.site import STORIES, article, document, hub, listing, stories
from webclassify.crawling.lead import Lead
from webclassify.find.focus import candidates
from webclassify.find.focus.aliases import Aliases
from webclassify.find.focus.curves import MAX_POINTS, Curve
from webclassify.find.focus.link_scorer import LinkScorer
from webclassify.find.focus.policy import PARTS, Policy
from webclassify.find.focus.relevance import Judge
from webclassify.find.focus.rhits import LinkGraph
from webclassify.find.focus.topic import Topic
from webclassify.labelling import starter_model
from webclassify.page import read_page
from webclassify.page.urls import url_key

ORIGIN = "http://example.com"
SPORT, MONEY = stories("体育"), stories("财经")


def new_guide(**policy):
    return LinkScorer(Judge(starter_model(), Topic.given(starter_model(), ["体育"])), Policy(**policy))


def read(scorer, path, markup, lead=None):
    """The leads that the page gives, by path."""
    model, page = starter_model(), read_page(markup.encode(), ORIGIN + path)
    counts = model.segment(page.fields)
    vector = model.vectorise([counts])
    relevance = scorer.judge.page(counts, vector, model.predict(vector)[0] if page.page_type == "topic" else None)
    _, leads = scorer.read(lead or Lead(page.url, url_key(page.url), 1), page, counts, relevance)
    return {found.url.removeprefix(ORIGIN): found for found in leads}


def crawl(pages, budget=100, scorer=None, **policy):
    """The paths fetched, one at a time. ``pages`` maps a path to its HTML."""
    scorer = scorer or new_guide(**policy)
    queue, fetched = {"/": Lead(ORIGIN + "/", url_key(ORIGIN + "/"), 1)}, []
    while queue and len(fetched) < budget:
        fetched.append(path := max(queue, key=lambda queued: queue[queued].priority))
        queue |= read(scorer, path, pages(path), queue.pop(path))
        changes = {change.key: change.priority for change in scorer.changes()}
        for lead in queue.values():
            lead.priority = changes.get(lead.key, lead.priority)
        queue = {path: lead for path, lead in queue.items() if lead.priority}
    return fetched


def titled(some):
    return {story.path: story.title for story in some}


def test_vague_link_in_a_relevant_block_outranks_one_in_another_block():
    blocks = listing(titled(MONEY) | {"/money": "更多"}) + listing(titled(SPORT) | {"/sport": "更多"})

    leads = read(new_guide(thorough=True), "/", document("首页", blocks))

    assert leads["/sport"].priority > 2 * leads["/money"].priority


def test_clearly_irrelevant_links_are_dropped_unless_every_page_is_wanted():
    pages = {"/": hub(titled(STORIES))} | {story.path: article(story) for story in STORIES}

    assert titled(SPORT).keys() <= set(crawl(pages.get, parts=frozenset(PARTS))) < pages.keys()
    assert set(crawl(pages.get, parts=frozenset(PARTS), thorough=True)) == set(crawl(pages.get)) == pages.keys()


def test_menu_link_is_never_dropped_for_its_words():
    menu = '<nav><a href="/">首页</a> <a href="/stocks">股市基金</a> <a href="/about">关于</a></nav>'

    leads = read(new_guide(parts=frozenset(PARTS)), "/", document("首页", menu + listing(titled(MONEY))))

    assert "/stocks" in leads


@pytest.mark.parametrize(("depth", "reached"), [(2, False), (3, True)])
def test_tunnel_crosses_as_many_off_topic_pages_as_its_depth(depth, reached):
    pages = {"/": hub(["/a"]), "/a": hub(["/b"]), "/b": hub(["/c"]), "/c": hub(["/d"]), "/d": article(SPORT[0])}

    assert ("/d" in crawl(pages.get, tunnel_depth=depth)) == reached


def test_tunnel_queue_holds_only_so_many_links_of_a_site():
    off_topic = Lead(ORIGIN + "/a", 1, 0.1, depth=1)
    scorer = new_guide(tunnel_width=3, parts=frozenset({"tunnel"}))

    leads = read(scorer, "/a", hub([f"/{number}" for number in range(10)]), off_topic)

    assert Counter(lead.context["grade"] for lead in leads.values()) == {"tunnel": 3}


def test_next_page_inherits_the_worth_of_its_list():
    def next_page(some):
        markup = document("列表", listing(titled(some)) + '<div><a href="/list_2">下一页</a></div>')
        return read(new_guide(thorough=True), "/list", markup)["/list_2"].priority

    assert next_page(SPORT) > 0.5 > 0.1 > next_page(MONEY)


def test_url_shape_that_brings_the_topic_moves_up_the_queue():
    paths = [f"/{folder}/{number}.html" for number in range(20) for folder in "xy"]

    def pages(path):
        return hub(paths) if path == "/" else article(SPORT[0] if "y" in path else MONEY[0])

    assert sum("y" in path for path in crawl(pages, 21)) >= 15
    assert sum("y" in path for path in crawl(pages, 21, parts=frozenset(PARTS) - {"learning"})) == 10


def test_endless_calendar_waits_for_everything_else_and_is_then_left():
    def pages(path):
        if path == "/":
            return hub({"/calendar?m=0": "体育比赛日历"} | titled(MONEY))
        if "calendar" in path:
            return hub({f"/calendar?m={int(path.partition('=')[2]) + 1}": "体育比赛日历"})
        return article(MONEY[0])

    fetched = crawl(pages, thorough=True)

    assert titled(MONEY).keys() <= set(fetched[: len(MONEY) + 3])
    assert len(fetched) < 40


def test_what_was_learnt_and_queued_can_be_taken_up_by_another_guide():
    first, second = new_guide(), new_guide()
    queued = read(first, "/", hub([f"/y/{number}.html" for number in range(9)]))
    for path in list(queued)[:5]:
        read(first, path, article(SPORT[0]), queued.pop(path))

    second.restore(json.loads(json.dumps(first.state())))
    second.recall(queued.values())
    read(second, "/other", hub([]))

    raised = {change.key: change.priority for change in second.changes()}
    assert all(raised[lead.key] > 2 * lead.priority for lead in queued.values())


def test_links_beyond_the_capacity_are_still_queued(monkeypatch):
    monkeypatch.setattr(candidates, "CAPACITY", 20)
    scorer = new_guide(thorough=True)

    counts = [len(read(scorer, f"/{page}", hub([f"/{page}/{link}" for link in range(15)]))) for page in range(5)]

    assert counts == [15] * 5


def test_parameter_is_idle_after_three_twins_until_it_changes_a_page():
    aliases = Aliases()
    for url in [f"{ORIGIN}/a?id={number}{more}" for number in range(3) for more in ("", "&ref=x")]:
        aliases.read(url, url_key(url), url.removesuffix("&ref=x"))
    assert aliases.plain(f"{ORIGIN}/a?id=9&ref=x") == f"{ORIGIN}/a?id=9"
    assert aliases.plain("http://example.org/a?ref=x").endswith("ref=x")

    for url in (f"{ORIGIN}/a?id=7", f"{ORIGIN}/a?id=7&ref=x"):
        aliases.read(url, url_key(url), url)

    assert aliases.plain(url) == url


def test_first_pages_and_repeated_titles_do_not_make_a_parameter_idle():
    aliases = Aliases()
    for number in range(5):
        for url in (f"{ORIGIN}/{number}/", f"{ORIGIN}/{number}/?page=1", f"{ORIGIN}/a?id={number}"):
            aliases.read(url, url_key(url), "一样的内容")
            aliases.linked(url, url_key(url), "关于公开招标采购的公告")

    for url in (f"{ORIGIN}/1/?page=2", f"{ORIGIN}/a?id=9"):
        assert aliases.plain(url) == url
        assert aliases.linked(url, url_key(url), "下一页") is None


def test_authority_comes_from_relevant_pages_and_not_from_navigation():
    menu, cited, cited_off_topic = 1, 2, 3
    graph = LinkGraph()
    for page in range(10):
        graph.add("host", 0.9 if page < 5 else 0.1, [menu, cited if page < 5 else cited_off_topic], [0.5, 0.5])

    of_menu, of_cited, of_off_topic, of_unknown = graph.authorities(np.array([menu, cited, cited_off_topic, 4]))

    assert of_cited > 3 * max(of_menu, of_off_topic)
    assert of_unknown == 0


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), min_size=1, max_size=20), st.integers(1, 200))
def test_thinned_curve_ends_at_the_totals(fetches, times):
    curve = Curve.of("run", fetches * times)

    hits, information = map(sum, zip(*fetches, strict=True))
    assert len(curve.points) <= MAX_POINTS
    assert curve.end == pytest.approx((len(fetches) * times, hits / len(fetches), information * times))
