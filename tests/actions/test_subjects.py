import json
import shlex
from dataclasses import replace
from datetime import date, timedelta

import pytest
from typer.testing import CliRunner

import webclassify
from tests.support.crawling import NO_DELAY
from tests.support.storing import store_page
from webclassify.actions.results.search import search
from webclassify.actions.results.subjects import save_subject, with_word
from webclassify.actions.running import digests, jobs, tasks
from webclassify.actions.running.delivery.sending import preview_digest
from webclassify.cli import build_app
from webclassify.demo.county import pages
from webclassify.entities import Digest, Subject, Task
from webclassify.errors import UserError
from webclassify.facts import read_facts
from webclassify.page import Page
from webclassify.schedules import Schedule
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.database import Database
from webclassify.store.facts import keep_facts

TERMS = "投标人须具备独立法人资格，招标文件在交易中心获取。"
GOODS = {
    "甲": "医疗设备：监护仪和除颤仪",
    "乙": "医疗设备：监护仪和呼吸机",
    "丙": "监护仪、除颤仪和呼吸机",
    "丁": "医疗设备楼物业",
    "戊": "详见附件",
    **{f"第{n}所": f"课桌椅{n}套" for n in range(1, 31)},
}


@pytest.fixture
def run(database, tmp_path):
    """Tenders of one a day, of which 甲 is the oldest and dearest."""
    for age, (name, goods) in enumerate(GOODS.items()):
        page = Page(title=f"{name}招标公告", text=f"采购{goods}。\n预算金额：{90 - age}万元\n{TERMS}")
        day, keywords = date.today() - timedelta(40 if name == "甲" else age), "监护仪 投标人" * ("监护仪" in goods)
        stored = store_page(
            database, f"http://a.example/{age}", page.title, page.text, published_at=str(day), keywords=keywords
        )
        files = (
            [Attachment("http://a.example/f", "f.txt", keep_file(database, tmp_path, "醫療設備清單".encode(), "f.txt"))]
            if name == "戊"
            else []
        )
        with database.write() as connection:
            set_attachments(connection, stored, files)
            keep_facts(connection, {stored: (page, read_facts(page))})
    app = build_app()

    def invoke(line):
        result = CliRunner().invoke(app, [*shlex.split(line), "--db", database.url], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(row) for row in result.stdout.splitlines()]

    return invoke


def names(rows):
    return {row["title"].removesuffix("招标公告") for row in rows}


def test_subject_serves_search_and_grows_by_suggested_words(run, tmp_path):
    [saved] = run("subject add 器械 --words '医疗设备，医用耗材 -物业'")
    assert saved["words"] == "(医疗设备 OR 医用耗材) -物业"
    assert names(run("search --subject 器械")) == names(run("search 医疗设备 OR 医用耗材 -物业")) == {"甲", "乙", "戊"}
    assert names(run("subject preview 器械")) == {"乙", "戊"}
    assert run("subject suggest 器械") == [{"word": "监护仪", "pages": 2, "adds": 1, "example": "丙招标公告"}]

    run("subject edit 器械 --accept 监护仪 --budget-under 89万")
    run(f"export {tmp_path / 'a.jsonl'} --subject 器械 --search=-除颤仪 --manifest")
    assert names(map(json.loads, (tmp_path / "a.jsonl").read_text("utf-8").splitlines())) == {"乙", "戊"}
    assert run("stats --subject 器械")[0]["pages"] == 3


def test_examples_are_told_from_other_tenders_by_what_those_lack(run):
    run("subject add 器械 --example http://a.example/0 --example http://a.example/1 --words=-物业")
    assert names(run("search --subject 器械")) == {"甲", "乙", "丙", "戊"}


def test_crawl_keeps_what_the_subject_matches_also_after_an_edit(sqlite_url, site):
    def kept_after_a_run():
        webclassify.crawl("topic", seeds=site.url(), subject="器械", db=sqlite_url, settings=NO_DELAY)
        return {hit.page["url"].removeprefix(site.origin) for hit in search(database).hits}

    for path, markup in pages(date.today(), is_second_day=True).items():
        site[path] = markup
    with Database.open(sqlite_url) as database:
        subject = save_subject(database, Subject("器械", "医疗设备 (保修 OR 资金) -物业 -监护仪"))
        assert kept_after_a_run() == {"/zbgg/1.html", "/zcwj/15.html"}
        save_subject(database, with_word(subject, "课桌椅"))
        assert kept_after_a_run() == {"/zbgg/1.html", "/zbgg/2.html", "/zcwj/15.html"}


def test_task_follows_its_subjects_new_name_and_tells_no_old_page_that_new_words_bring_in(sqlite_url, site):
    def run_task():
        job = tasks.run_task(database, "t")
        with pytest.raises(UserError, match="is running"):
            save_subject(database, replace(subject, name="别名"))
        return jobs.wait_for_job(database, job.id).crawl_id

    def publish(is_second_day):
        for path, markup in pages(date.today(), is_second_day=is_second_day).items():
            site[path] = markup

    with Database.open(sqlite_url) as database:
        subject = save_subject(database, Subject("器械", "医疗设备 -物业"))
        arguments = {"seeds": site.url(), "subject": "器械"}
        task = Task("t", Schedule.parse(), spider="topic", arguments=arguments, settings=NO_DELAY)
        digests.create_digest(database, Digest("d", site.url("/hook"), task_ids=[tasks.create_task(database, task).id]))
        publish(is_second_day=False)
        first, old = run_task(), {site.url(path) for path in site.fetched}
        publish(is_second_day=True)
        save_subject(database, replace(with_word(subject, "课桌椅"), name="设备"))

        assert run_task() == first
        told = {entry.url for entry in preview_digest(database, "d").entries}
        assert site.url("/zbgg/2.html") in {hit.page["url"] for hit in search(database).hits} & old
        assert told and told.isdisjoint(old)


def test_mistakes_are_named_and_save_nothing(run):
    run("subject add 器械 --words 监护仪")
    run("digest add d --to d.xlsx --subject 器械")
    refused = {
        "subject add 空 --words ，": "Give the subject words",
        "subject add 器械 --words 彩超": "already a subject",
        "subject add 球 --labels 体育类": "Did you mean '体育'",
        "subject add 例 --example http://b.example/": "No stored page",
        "subject edit 器械 --budget-over 很多": "a sum of yuan",
        "search --subject 器材": "no subject named",
        "subject remove 器械": "in use by d",
    }
    for line, message in refused.items():
        with pytest.raises(UserError, match=message):
            run(line)
    assert [(one["name"], one["facts"]) for one in run("subject list")] == [("器械", {})]
