import json
import shlex

import pytest
from typer.testing import CliRunner

from webclassify.cli import build_app
from webclassify.entities import ALL_DAYS
from webclassify.errors import UserError

A, B = "http://127.0.0.1/a/", "http://127.0.0.1/b/"


@pytest.fixture
def run(sqlite_url):
    app = build_app()

    def invoke(line):
        result = CliRunner().invoke(app, [*shlex.split(line), "--db", sqlite_url], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert "s3cret" not in result.output
        return [json.loads(row) for row in result.stdout.splitlines()]

    return invoke


def test_task_edit_changes_only_what_is_given(run):
    run(f"task create 招标 --source {A},{B} --every 1h --timezone Asia/Shanghai -a max_pages=5")

    [task] = run(f"task edit 招标 --cron '0 8 * * 1-5' --without {A} --quick -a max_pages=")

    assert (task["schedule"], task["sources"], task["arguments"]) == ("0 8 * * 1-5 (Asia/Shanghai)", 1, {})
    assert (task["quick"], task["reread_days"], task["next_run_at"][10:]) == (True, ALL_DAYS, " 08:00:00+08:00")


def test_source_is_edited_by_name_and_leaves_its_task_when_removed(run):
    run("task create t")
    run(f"source add {A} --name 通知 --cookie 'sid=s3cret; b=2' --proxy http://me:s3cret@127.0.0.1:1 --task t")

    [source] = run("source edit 通知 --render --proxy ''")
    run("source remove 通知")

    assert (source["render"], source["cookies"], source["proxy"]) == (True, ["sid", "b"], False)
    assert run("task list")[0]["sources"] == 0


def test_import_reads_chinese_headers_and_leaves_options_whose_cell_is_empty(run, tmp_path):
    run("task create 政策")
    run(f"source add {A} --name 旧名 --render")
    sheet = tmp_path / "栏目.csv"
    sheet.write_text(f"监测清单\n序号,栏目名称,网址,渲染,任务\n1,通知,{A},,政策\n\n2,招标, {B} ,否,政策\n", "gbk")

    run(f"source import {sheet}")

    assert [(row["name"], row["render"]) for row in run("source list --task 政策")] == [("通知", True), ("招标", False)]


def test_import_with_a_bad_row_names_it_and_adds_nothing(run, tmp_path):
    (tmp_path / "s.csv").write_text(f"Name,URL\none,{A}\ntwo,htp://b\n", "utf-8")

    with pytest.raises(UserError, match=r"row 3: 'htp://b'"):
        run(f"source import {tmp_path / 's.csv'}")
    assert run("source list") == []


def test_digest_takes_its_format_from_the_target_and_hides_the_token(run, tmp_path):
    [hook] = run("digest add d --to http://127.0.0.1/hook/s3cret --keywords 补贴，资助 --cron @daily")
    [sheet] = run(f"digest edit d --to {tmp_path / 'd.xlsx'} --cron ''")

    assert (hook["format"], hook["to"]) == ("json", "http://127.0.0.1/…")
    assert (sheet["format"], sheet["keywords"], sheet["schedule"]) == ("xlsx", ["补贴", "资助"], "after each run")


def test_source_is_paused_alone_and_a_task_of_paused_sources_does_not_run(run):
    run(f"task create 招标 --source {A},{B} --every 1h")

    run(f"source pause {A} {B}")
    with pytest.raises(UserError, match="Every source of the task '招标' is paused"):
        run("task run 招标")
    run(f"source resume {B}")

    assert [source["paused"] for source in run("source list")] == [True, False]


@pytest.mark.parametrize(
    ("sheet", "name"),
    [
        ("单位,栏目名称,网址\n住建局,通知公告,{}", "住建局 通知公告"),
        ("栏目,网站名称,网址\n通知公告,住建局,{}", "住建局 通知公告"),
        ("名称,栏目,网址\n住建局,通知公告,{}", "住建局 通知公告"),
        ("所属单位,名称,网址\n住建局,住建局通知公告,{}", "住建局通知公告"),
        ("单位,栏目名称,网址\n住建局,,{}", "住建局"),
        ("名称,栏目\n住建局,{}", "住建局"),
    ],
)
def test_imported_source_is_named_by_office_and_column(run, tmp_path, sheet, name):
    (tmp_path / "栏目.csv").write_text(sheet.format(A), "utf-8")

    run(f"source import {tmp_path / '栏目.csv'}")

    assert [source["name"] for source in run("source list")] == [name]
