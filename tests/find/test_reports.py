from dataclasses import replace

import pytest

from tests.support.corpora import on_a_terminal, run
from tests.support.site import STORIES, article, hub, stories
from webclassify.errors import UserError
from webclassify.find.focus.curves import draw_curves
from webclassify.find.harvest import compare, run_curve, why
from webclassify.find.topics import show_topic_of_crawl
from webclassify.store.database import Database


def test_report_and_why_tell_what_a_crawl_did(site, crawls, db_url, tmp_path):
    crawls.db, story = db_url, stories("体育")[0]
    site["/"] = hub({"/sport/": "体育", "/gone": "篮球", "/private": "足球"})
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/sport/"] = hub({story.path: story.title})
    site[story.path] = article(story)
    crawls.run(seeds=site.url(), topic="体育", crawl="体育")

    with Database.open(db_url) as database:
        curve, path = run_curve(database), why(database, site.url(story.path + "#top"))
        assert show_topic_of_crawl(database, "体育")[0]["from"] == "label 体育"
        with pytest.raises(UserError, match="no page linked to it"):
            why(database, site.url("/elsewhere"))
    draw_curves([replace(curve, name="run")], tmp_path / "curves.png")

    assert curve.end[:2] == (4, 0.25)
    assert curve.end.information == pytest.approx(crawls.rows("SELECT sum(relevance) FROM frontier")[0][0])
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert [step["url"] for step in path] == [site.url(), site.url("/sport/"), site.url(story.path)]
    assert max(path[-1]["factors"], key=lambda factor: factor["log_odds"])["factor"] == "anchor"

    report, steps = on_a_terminal("report", "--db", db_url), on_a_terminal("why", site.url(story.path), "--db", db_url)
    assert report[0] == "crawl fetches precision (harvest) information"
    assert " 4 25.0% " in report[1]
    assert run("report", "--db", db_url)[0]["precision"] == 0.25
    assert steps[1].startswith(f"{site.url()} seed done")


def test_compare_runs_each_strategy_from_the_same_seeds(site):
    site.publish(stories("财经") + [story for story in STORIES if story.channel != "财经"])
    given = {"seeds": site.url(), "topic": "体育", "max_pages": "4"}

    curves = compare(given, ["best-first", "bfs"], settings=["DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=0"])

    assert {curve.name: curve.end.precision for curve in curves} == {"best-first": 0.75, "bfs": 0.0}


def test_compare_checks_every_variant_before_it_fetches(site):
    with pytest.raises(UserError, match="without must be some of"):
        list(compare({"seeds": site.url()}, ["bfs"], ["luck"]))

    assert site.hits == []
