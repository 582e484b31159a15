"""Secrets are sealed in the database. Without their key nothing is sent in their place, and nothing is lost."""

import json
import shlex
from contextlib import contextmanager

import psutil
import pytest
from cryptography.fernet import Fernet
from typer.testing import CliRunner

from tests.support import scrapyd
from tests.support.columns import Column
from tests.support.crawling import NO_DELAY
from tests.support.news import find
from tests.support.secrecy import stored_text
from webclassify.actions.running import digests, jobs, tasks
from webclassify.actions.running.delivery import sending
from webclassify.cli import build_app
from webclassify.crawling.arguments import CrawlArguments
from webclassify.entities import Digest, Source, Task
from webclassify.errors import UserError
from webclassify.schedules import Schedule
from webclassify.watch import preview, sources

A, B = "http://127.0.0.1/a/", "http://127.0.0.1/b/"
PROXY, NODE, HOOK = "http://me:s3cret@127.0.0.1:1", "http://me:s3cret@127.0.0.1:2", "http://127.0.0.1:3/s3cret"


@pytest.fixture(params=["no key", "another key"])
def elsewhere(request, key_file):
    """Inside ``with elsewhere():``, the database has come to someone else."""

    @contextmanager
    def moved():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("XDG_CONFIG_HOME", str(key_file.parent / "elsewhere"))
            if request.param == "another key":
                patch.setenv("WEBCLASSIFY_KEY", Fernet.generate_key().decode())
            yield

    return moved


def run(database, line):
    result = CliRunner().invoke(build_app(), [*shlex.split(line), "--db", database.url], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert "s3cret" not in result.output and "sealed:" not in result.output
    return [json.loads(row) for row in result.stdout.splitlines()]


def set_up(database):
    run(database, f"source add {A} --cookie sid=s3cret --header 'X-Key: s3cret' --proxy {PROXY}")
    run(database, f"task create t --source {A},{B} -s MAIL_PASS=s3cret -s DOWNLOAD_DELAY=2 --node {NODE}")
    run(database, f"digest add d --to {HOOK} --secret s3cret --format dingtalk")


def secrets(database):
    source, [task], [digest] = (
        sources.list_sources(database)[0],
        tasks.list_tasks(database),
        digests.list_digests(database),
    )
    return [source.cookies, source.headers, source.proxy, task.settings, task.node, digest.target, digest.secret]


def test_database_holds_no_secret_in_plain_text(database):
    set_up(database)
    tasks.run_task(database, "t")  # its node is not there

    assert "s3cret" not in stored_text(database)
    assert secrets(database) == [
        *({"sid": "s3cret"}, {"X-Key": "s3cret"}, PROXY),
        *({"MAIL_PASS": "s3cret", "DOWNLOAD_DELAY": "2"}, NODE, HOOK, "s3cret"),
    ]


def test_without_the_key_each_list_says_what_to_enter_again(db, elsewhere):
    set_up(db)

    with elsewhere():
        told = [row["problem"] for kind in ("source", "task", "digest") for row in run(db, f"{kind} list")]

    assert [problem and problem.partition("must be entered again: ")[2] for problem in told] == [
        *("cookie, headers, proxy", None),
        *("MAIL_PASS, node", "webhook URL, signing secret"),
    ]


def test_edits_without_the_key_lose_no_secret(database, elsewhere, tmp_path):
    set_up(database)
    before = secrets(database)
    (tmp_path / "s.csv").write_text(f"url,name,task\n{A},通知,t\n", "utf-8")

    with elsewhere():
        for line in (f"source import {tmp_path}/s.csv", "source edit 通知 --render", "task pause t"):
            run(database, line)
        for line in ("task edit t --every 1h -s DOWNLOAD_DELAY=2", "digest edit d --keywords 补贴"):
            run(database, line)

    assert secrets(database) == before
    assert (sources.list_sources(database)[0].status, digests.list_digests(database)[0].format) == (None, "dingtalk")


def test_secrets_are_entered_again_or_cleared_one_by_one(db, elsewhere):
    set_up(db)

    with elsewhere():
        assert run(db, f"source edit {A} --cookie sid=new")[0]["problem"].endswith("again: headers, proxy")
        assert run(db, f"source edit {A} --header '' --proxy ''")[0]["problem"] is None
        assert run(db, "task edit t -s MAIL_PASS=new --node ''")[0]["problem"] is None
        [digest] = run(db, "digest edit d --to http://127.0.0.1:3/new --secret new")

    assert (digest["problem"], digest["format"]) == (None, "dingtalk")


def test_column_is_not_previewed_without_its_cookie(db, site, elsewhere):
    sources.add_sources(db, [Source(site.url(), cookies={"sid": "s3cret"})])

    with elsewhere(), pytest.raises(UserError, match="must be entered again: cookie"):
        preview.preview_column(sources.list_sources(db)[0])
    assert site.hits == []


def test_column_is_not_crawled_without_its_cookie_and_the_others_are(db, crawls, site, make_site, elsewhere):
    locked, other = Column(site).add(1, 2), Column(make_site()).add(3, 4)
    sources.add_sources(db, [Source(locked.url, cookies={"sid": "s3cret"})])

    with elsewhere():
        log = crawls.run("collect", seeds=f"{locked.url},{other.url}")
        assert ("must be entered again: cookie" in log, site.hits, len(crawls.rows())) == (True, [], 2)
        assert run(db, f"source edit {locked.url} --cookie sid=new")[0]["problem"] is None
        crawls.run("collect", seeds=f"{locked.url},{other.url}")

    assert (site.hits[-1].headers["Cookie"], len(crawls.rows())) == ("sid=new", 4)


def test_secret_setting_reaches_the_crawl_but_no_command_line(db, site):
    settings = NO_DELAY | {"DEFAULT_REQUEST_HEADERS": '{"X-Key": "s3cret"}'}
    job = jobs.start_job(db, "collect", {"seeds": Column(site).add(1, 2).url}, settings=settings)

    assert "s3cret" not in " ".join(psutil.Process(job.handle["pid"]).cmdline())
    assert (jobs.wait_for_job(db, job.id).state, site.hits[-1].headers["X-Key"]) == ("finished", "s3cret")


def test_node_needs_the_key_for_a_secret_setting_and_does_not_log_it(db, site, key_file, tmp_path, monkeypatch):
    settings, seeds = NO_DELAY | {"DEFAULT_REQUEST_HEADERS": '{"X-Key": "s3cret"}'}, Column(site).add(1, 2).url
    monkeypatch.setenv("WEBCLASSIFY_KEY", Fernet.generate_key().decode())

    def ended():
        return jobs.wait_for_job(db, jobs.start_job(db, "collect", {"seeds": seeds}, settings=settings, node=node).id)

    with scrapyd.deployed(tmp_path) as node:
        assert (ended().state, site.hits[-1].headers["X-Key"]) == ("finished", "s3cret")
        monkeypatch.delenv("WEBCLASSIFY_KEY")
        assert "WEBCLASSIFY_KEY" in ended().problem
    assert "s3cret" not in (tmp_path / "scrapyd.log").read_text()


def test_digest_waits_for_its_key_while_one_to_a_file_goes_out_and_names_the_column(db, site, elsewhere, tmp_path):
    site["/hook"] = "ok"
    sources.add_sources(db, [Source(A, cookies={"sid": "s3cret"})])
    digests.create_digest(db, Digest("hook", site.url("/hook")))
    digests.create_digest(db, Digest("feed", str(tmp_path / "feed.xml")))
    find(db, "一")

    with elsewhere():
        with pytest.raises(UserError, match="must be entered again: webhook URL"):
            sending.send_digest(db, "hook")
        assert sending.send_digest(db, "feed") == 1

    assert "请重新填写：Cookie" in (tmp_path / "feed.xml").read_text("utf-8")
    assert (sending.send_digest(db, "hook"), len(site.hits)) == (1, 1)


def test_task_does_not_run_without_its_secret_setting(db, site, elsewhere):
    tasks.create_task(db, Task("t", Schedule.parse(), (site.url(),), settings={"MAIL_PASS": "s3cret"}))

    with elsewhere():
        job = tasks.run_task(db, "t")

    assert (job.state, job.problem.endswith("entered again: MAIL_PASS."), site.hits) == ("failed", True, [])


def test_job_on_a_node_is_listed_without_the_key_but_not_resumed(db, site, elsewhere):
    site["/schedule.json"] = '{"status": "ok", "jobid": "1"}'
    job = jobs.start_job(db, "topic", {"seeds": A}, node=site.origin.replace("//", "//me:s3cret@"))

    with elsewhere():
        assert run(db, "job list")[0]["state"] == "running"
        with pytest.raises(UserError, match="entered again: node"):
            jobs.resume_job(db, job.id)

    site["/status.json?project=webclassify&job=1"] = '{"status": "ok", "currstate": "finished"}'
    assert not jobs.get_job(db, job.id).is_active


def test_fullest_log_of_a_job_is_stored_without_its_secrets(db, site):
    column = Column(site).add(1, 2)
    sources.add_sources(db, [Source(column.url, cookies={"sid": "s3cret"})])
    settings = NO_DELAY | {"LOG_LEVEL": "DEBUG", "COOKIES_DEBUG": 1, "FTP_PASSWORD": "a long s3cret " * 10}

    job = jobs.wait_for_job(db, jobs.start_job(db, "collect", {"seeds": column.url}, settings=settings).id)

    assert (job.state, site.hits[-1].headers["Cookie"]) == ("finished", "sid=s3cret")
    assert "Crawled (200)" in jobs.job_log(db, job.id)
    assert "s3cret" not in stored_text(db)


@pytest.mark.parametrize("at_first", [("http://gov.example.com/tzgg/",), ()])
def test_cookie_of_a_task_reaches_its_host_as_the_sources_do_though_they_join_later(db, at_first):
    given = {"cookies": "gov.example.com a=1\nfiles.example.com b=2"}
    task = tasks.create_task(db, Task("t", Schedule.parse(), at_first, arguments=given))

    sent = CrawlArguments.parse(task.arguments | {"seeds": "http://gov.example.com/tzgg/"}).credentials()

    assert {url: one.cookies for url, one in sent} == {
        "http://gov.example.com/": {"a": "1"},
        "https://files.example.com/": {"b": "2"},
    }
