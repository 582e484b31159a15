"""What crawls are called."""

from dataclasses import replace

import pytest

from tests.support.corpora import run
from tests.support.storing import store_page
from webclassify.actions.results.subjects import save_subject
from webclassify.actions.running.crawls import all_crawls, rename_crawl
from webclassify.actions.running.tasks import create_task
from webclassify.crawling.plan import plan_crawl
from webclassify.entities import Source, Subject, Task, Verdict
from webclassify.errors import UserError
from webclassify.find.arguments import TopicArguments
from webclassify.find.harvest import topic_runs
from webclassify.schedules import Schedule
from webclassify.store.runs import Run
from webclassify.watch.sources import add_sources

HOME, MADE_UP = "https://www.example.com/", "topic-cc2caec4"


def crawled(database, name, spider="topic", **arguments):
    ended = Run.join(database, name, spider, {"seeds": HOME} | arguments, None)
    with ended.transaction() as connection:
        ended.leave(connection, Verdict.COMPLETE)
    return ended


def test_crawl_without_a_title_is_known_by_what_it_seeks_and_where(database):
    add_sources(database, [Source(f"{HOME}tzgg/", "县政府通知")])
    task = create_task(database, Task("每日体育", Schedule.parse(), spider="topic", arguments={"seeds": HOME}))
    crawled(database, MADE_UP, topic="体育", keywords="足球", seeds=f"{HOME}%E4%BD%93%E8%82%B2/\n{HOME}b")
    crawled(database, "topic-00000001", describe="长" * 500)
    crawled(database, "site-00000002", "site")
    crawled(database, "site-00000002.2", "site")
    crawled(database, "collect-00000003", "collect", seeds=f"{HOME}tzgg/")
    crawled(database, f"task-{task.id}-00000004")
    crawled(database, "task-99", "collect")
    crawled(database, "my own name")

    assert [crawl.title for crawl in all_crawls(database).values()] == [
        *("体育 · 足球 · example.com/体育 +1", f"{'长' * 39}… · example.com", "example.com", "example.com (2)"),
        *("县政府通知", "每日体育", "example.com", "my own name"),
    ]


def test_commands_take_a_crawls_title_and_its_name_as_before(database, db_url):
    ended = crawled(database, MADE_UP, topic="体育")
    store_page(database, f"{HOME}1", "标题", "正文", run_id=ended.id)

    run("crawls", "rename", MADE_UP, " 体育  新闻 ", "--db", db_url)

    [listed] = run("crawls", "list", "--db", db_url)
    assert [listed[name] for name in ("crawl", "title", "state", "kept")] == [MADE_UP, "体育 新闻", "finished", 1]
    for typed in (MADE_UP, "体育 新闻"):
        assert plan_crawl("topic", TopicArguments, {"crawl": typed, "db": db_url}).name == MADE_UP
        assert len(run("search", "正文", "--crawl", typed, "--db", db_url)) == 1
        assert run("failures", "--crawl", typed, "--db", db_url) == []
        assert [one.id for one in topic_runs(database, typed)] == [ended.id]
    assert rename_crawl(database, "体育 新闻", "").title == "体育 · example.com"


@pytest.mark.parametrize("title", ["甲", "乙", "长" * 101, "响\a铃"])
def test_title_that_is_taken_or_unfit_is_refused(database, title):
    for name in (MADE_UP, "topic-00000001", "甲"):
        crawled(database, name)
    rename_crawl(database, "topic-00000001", "乙")

    with pytest.raises(UserError, match="name"):
        rename_crawl(database, MADE_UP, title)
    assert all_crawls(database)[MADE_UP].given_title is None


def test_made_up_name_follows_a_renamed_subject_and_a_given_one_stays(database):
    subject = save_subject(database, Subject("器械", "监护仪"))
    for name in (f"{MADE_UP}-器械", "每日-器械"):
        crawled(database, name, subject="器械")

    save_subject(database, replace(subject, name="设备"))

    subjects = {name: crawl.arguments["subject"] for name, crawl in all_crawls(database).items()}
    assert subjects == {f"{MADE_UP}-设备": "设备", "每日-器械": "设备"}


def test_subject_keeps_its_name_while_a_terminal_crawls_for_it(database):
    subject = save_subject(database, Subject("器械", "监护仪"))
    Run.join(database, f"{MADE_UP}-器械", "topic", {"seeds": HOME, "subject": "器械"}, None)

    with pytest.raises(UserError, match="is running"):
        save_subject(database, replace(subject, name="设备"))


def test_unknown_crawl_is_answered_with_the_names_beside_the_titles_that_screens_show(database, db_url):
    crawled(database, MADE_UP, topic="体育")

    with pytest.raises(UserError, match=rf"{MADE_UP} \(体育 · example\.com\)"):
        run("stats", "--crawl", "体育 · example.com", "--db", db_url)
