"""Crawls of a small blog whose headlines say nothing, so that only its lists lead to the topic."""

import json

import pytest

from tests.support.site import document, listing, stories
from webclassify.crawling.lead import Lead
from webclassify.find.focus.link_scorer import LinkScorer, explain
from webclassify.find.focus.lists import Lists
from webclassify.find.focus.policy import Policy
from webclassify.find.focus.relevance import Judge
from webclassify.find.focus.topic import Topic
from webclassify.labelling import starter_model
from webclassify.page import read_page
from webclassify.page.urls import url_key

ORIGIN = "http://example.com"
ON = "周末去钓鱼，新买的鱼竿很顺手。钓鱼要有耐心，换了两次鱼饵才上钩。"
OFF = "今天整理了房间，把旧衣服收进柜子。晚上和家里通了电话，早早就睡了。"
NEAR = (
    "".join(text for story in stories("旅游")[:3] for text in story.paragraphs) + "柜子上，柜子下，柜子里，都有鱼饵。"
)
ROWS, PAGES, SHELVES = 6, 3, 5


def blog(names, text_of):
    """Post n is on shelf n % 5. The home page shows the newest, and names the shelves in its menu."""
    menu = "<nav>" + " ".join(f'<a href="/shelf/{n}/1">{name}</a>' for n, name in enumerate(names)) + "</nav>"
    posts = range(ROWS * PAGES * SHELVES)

    def rows(some):
        return listing({f"/post/{n}": f"写在这一年的第{n}个日子里" for n in some})

    pages = {"/": document("小站", menu + rows(posts[:SHELVES]))}
    for n in posts:
        filed = f'<div>发布时间：2024-03-01 分类：<a href="/shelf/{n % SHELVES}/1">{names[n % SHELVES]}</a></div>'
        title = f"写在这一年的第{n}个日子里"
        pages[f"/post/{n}"] = document(title, f"<article><h1>{title}</h1>{filed}<p>{text_of(n)}</p></article>")
    for shelf, name in enumerate(names):
        for page in range(1, PAGES + 1):
            pager = f'<div><a href="/shelf/{shelf}/{page + 1}">下一页</a></div>' * (page < PAGES)
            own = posts[shelf::SHELVES][(page - 1) * ROWS : page * ROWS]
            pages[f"/shelf/{shelf}/{page}"] = document(name, menu + rows(own) + pager)
    return pages


def new_scorer(**topic):
    judge = Judge(starter_model(), Topic.given(starter_model(), keywords=["钓鱼", "鱼竿", "鱼饵"], **topic))
    return LinkScorer(judge, Policy())


def crawl(pages, budget, scorer, queue=None):
    """Whether each fetched path was kept."""
    model, kept = starter_model(), {}
    queue = {} if queue is None else queue
    queue |= {} if queue else {url_key(ORIGIN + "/"): Lead(ORIGIN + "/", url_key(ORIGIN + "/"), 1)}
    while queue and len(kept) < budget:
        lead = queue.pop(max(queue, key=lambda key: queue[key].priority))
        page = read_page(pages[path := lead.url.removeprefix(ORIGIN)], lead.url)
        vector = model.vectorise([counts := model.segment(page.fields)])
        verdict = model.predict(vector)[0] if page.page_type == "topic" else None
        relevance = scorer.judge.page(counts, vector, verdict, page.title, page.text)
        relevance, leads = scorer.read(lead, page, counts, relevance)
        kept[path] = relevance.on_topic
        queue |= {found.key: found for found in leads}
        for change in scorer.changes():
            queue[change.key].priority, queue[change.key].context = change.priority, change.context
    return kept


NAMED = ["随笔", "旧事", "闲谈", "钓鱼", "杂记"]
PLAYFUL = ["随笔", "旧事", "闲谈", "愿者上钩", "杂记"]
WANTED = {f"/post/{n}" for n in range(3, ROWS * PAGES * SHELVES, SHELVES)}


def on_its_shelf(n):
    return ON if n % SHELVES == 3 else OFF


@pytest.mark.parametrize(("names", "spare"), [(NAMED, 6), (PLAYFUL, 16)], ids=["by its name", "by a hit"])
def test_the_right_list_is_found_and_read_to_its_end(names, spare):
    kept = crawl(blog(names, on_its_shelf), len(WANTED) + spare, new_scorer())

    assert {path for path in kept if kept[path]} == WANTED


def test_list_with_a_misleading_name_sinks_below_an_unknown_one():
    lists = Lists(new_scorer().judge)
    lists.add(7, 1.0, [0.0] * 20, [])
    named = lists.yields[7]

    for _ in range(10):
        lists.note([7], fit=0.0, outcome=0.0)

    assert named > 0.7 > lists.yields[8] > lists.yields[7]


@pytest.mark.parametrize(
    ("names", "topic", "is_kept"),
    [(NAMED, {}, True), (PLAYFUL, {}, False), (NAMED, {"exclude": ["柜子"]}, False)],
    ids=["named", "not named", "excluded"],
)
def test_near_miss_is_kept_only_if_it_is_filed_under_the_name_of_the_topic(names, topic, is_kept):
    pages = blog(names, lambda n: NEAR if n == 48 else on_its_shelf(n))

    assert crawl(pages, 40, new_scorer(**topic))["/post/48"] == is_kept


def test_a_later_run_goes_on_with_the_list():
    pages, first, second, queue = blog(NAMED, on_its_shelf), new_scorer(), new_scorer(), {}
    kept = crawl(pages, 7, first, queue)

    second.restore(json.loads(json.dumps(first.state())))
    second.recall_fetched(url_key(ORIGIN + path) for path in kept)
    second.recall(queue.values())
    kept |= crawl(pages, len(WANTED) - 1, second, queue)

    assert {path for path in kept if kept[path]} == WANTED


def test_state_of_an_earlier_release_gives_what_still_holds():
    first, second = new_scorer(), new_scorer()
    crawl(blog(NAMED, on_its_shelf), 5, first)
    state = first.state() | {"format": 1, "model": {"factors": [[0.0] * 15] * 2}, "barren": {"/calendar": 3}}
    del state["lists"]

    second.restore(state)

    assert second.state()["barren"] == {"/calendar": 3}
    assert explain({"format": 1, "grade": "tunnel", "factors": [1.0]}) == {"grade": "tunnel", "factors": []}


def test_hits_with_fitting_headlines_do_not_vouch_for_the_rest_of_an_archive():
    lists = Lists(new_scorer().judge)
    lists.add(7, 0.0, [1.0] * 10 + [0.0] * 490, [])
    before = lists.yields[7]

    for _ in range(10):
        lists.note([7], fit=1.0, outcome=1.0)

    assert lists.yields[7] == before < 0.05
