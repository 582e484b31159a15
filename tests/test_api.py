"""The Python API, and the package inside other people's Scrapy projects."""

import doctest
import json
import os
import subprocess
import sys

import pytest
from scrapy import Field, Item

import webclassify
from tests.support.corpora import made_up_texts, run, write_jsonl
from tests.support.crawling import NO_DELAY, ROOT
from tests.support.site import STORIES, article
from webclassify.labelling import Model, starter_model
from webclassify.pipelines import ClassifyPipeline

STORY = STORIES[0]


def python(folder, *words):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    environment.pop("SCRAPY_SETTINGS_MODULE", None)
    done = subprocess.run([sys.executable, *words], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout


def test_the_docstrings_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    results = doctest.testmod(webclassify)

    assert (results.failed, results.attempted > 5) == (0, True)


def test_import_loads_no_library(tmp_path):
    code = "import sys; had = set(sys.modules); import webclassify; print(*set(sys.modules) - had)"

    loaded = {name.partition(".")[0] for name in python(tmp_path, "-c", code).split()}

    assert loaded - sys.stdlib_module_names == {"webclassify"}


@pytest.mark.parametrize("encode", [str, str.encode, lambda html: html.encode("gbk")])
def test_extract_takes_text_or_bytes(encode):
    page = webclassify.extract(encode(article(STORY, '<a href="2.html">下一条消息</a>')), "http://a.example/n/")

    assert (page.title, page.published_at, page.links[0].url) == (STORY.title, STORY.date, "http://a.example/n/2.html")


def test_classify_takes_a_model_or_its_file_and_refuses_one_bare_text(tmp_path):
    run("train", write_jsonl(tmp_path / "t.jsonl", made_up_texts()), "--model", path := tmp_path / "own.model")

    for model in (path, str(path), Model.load(path)):
        assert [verdict.label for verdict in webclassify.classify(["火锅，豆腐，辣椒，排骨", ""], model)] == [
            "美食",
            None,
        ]
    assert webclassify.classify([]) == []
    with pytest.raises(webclassify.UserError, match="list of texts"):
        webclassify.classify("火锅")


@pytest.mark.parametrize("before", ["", "from scrapy.utils.reactor import install_reactor as i; i(REACTOR)"])
def test_crawl_runs_twice_and_inside_a_running_loop(site, tmp_path, before):
    site.publish(STORIES[:3])
    code = f"""
import asyncio, webclassify
REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
{before}
def crawl(spider):
    print(webclassify.crawl(spider, seeds=[{site.url()!r}], max_pages=9, settings={NO_DELAY}).kept)
async def cell():
    crawl("site")
crawl("topic")
asyncio.run(cell())
"""

    assert python(tmp_path, "-c", code).split() == ["3", "3"]


@pytest.mark.parametrize(
    ("spider", "arguments", "message"),
    [("topics", {}, "no spider 'topics'"), ("topic", {"pages": 3}, "Unknown argument"), ("topic", {}, "HTTP 404")],
)
def test_crawl_raises_what_went_wrong(site, sqlite_url, spider, arguments, message):
    with pytest.raises(webclassify.UserError, match=message):
        webclassify.crawl(spider, seeds=site.url(), db=sqlite_url, settings=NO_DELAY, **arguments)


def test_crawl_that_could_not_start_does_not_hold_its_budget_against_the_next(site, sqlite_url):
    site.publish(STORIES[:3])
    with pytest.raises(ImportError):
        webclassify.crawl(
            "topic", seeds=site.url(), db=sqlite_url, max_pages=1, settings={"ITEM_PIPELINES": {"a.B": 1}}
        )

    assert webclassify.crawl("topic", seeds=site.url(), db=sqlite_url, max_pages=9, settings=NO_DELAY).kept == 3


@pytest.mark.parametrize(("name", "given"), [("extract", None), ("classify", [float("nan")]), ("crawl", dict)])
def test_argument_of_a_wrong_type_is_named(name, given):
    with pytest.raises(webclassify.UserError, match=f"{name} takes"):
        getattr(webclassify, name)(given)


class Story(Item):
    content, category, score = Field(), Field(), Field()


def test_pipeline_labels_plain_items_under_their_own_field_names(caplog):
    plain = ClassifyPipeline(starter_model(), {})
    own = ClassifyPipeline(starter_model(), {"text": "content", "label": "category"})

    assert plain.process_item({"html": article(STORY)})["label"] == STORY.channel
    assert own.process_item(Story(content=list(STORY.paragraphs)))["category"] == STORY.channel
    assert plain.process_item({"text": "".join(STORY.paragraphs).encode("gbk")})["label"] == STORY.channel
    assert plain.process_item({"body": "球迷"}) == {"body": "球迷"}
    assert "neither 'text' nor 'html'" in caplog.text


SPIDERS = """
import scrapy
from webclassify.spiders.topic import TopicSpider

class Mine(TopicSpider):
    name = "mine"

    def judge(self, item):
        super().judge(item)
        if item.page.title == {unwanted!r}:
            item.discarded_as = "not mine"

class Plain(scrapy.Spider):
    name, start_urls = "plain", [{url!r}]

    def parse(self, response):
        yield {{"html": response.text}}

class Stamp:
    def process_item(self, item):
        return item | {{"stamp": 1}}
"""


def test_another_project_subclasses_our_spider_and_uses_our_pipeline(site, tmp_path):
    site.publish(STORIES[:3])
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    pipelines = {"own_spiders.Stamp": 300, "webclassify.pipelines.ClassifyPipeline": 400}
    settings = {"SPIDER_MODULES": ["own_spiders"], "ITEM_PIPELINES": pipelines, **NO_DELAY}
    (tmp_path / "own_settings.py").write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    (tmp_path / "own_spiders.py").write_text(SPIDERS.format(unwanted=STORY.title, url=site.url(STORY.path)), "utf-8")

    python(tmp_path, "-m", "scrapy", "crawl", "mine", "-a", f"seeds={site.url()}", "-O", "mine.json")
    python(tmp_path, "-m", "scrapy", "crawl", "plain", "-O", "plain.json")

    mine, plain = (json.loads((tmp_path / name).read_text("utf-8")) for name in ("mine.json", "plain.json"))
    assert {(row["title"], row["stamp"]) for row in mine} == {(story.title, 1) for story in STORIES[1:3]}
    assert len(run("search", "--db", f"sqlite:///{tmp_path}/webclassify.db")) == 2
    assert [row["label"] for row in plain] == [STORY.channel]
