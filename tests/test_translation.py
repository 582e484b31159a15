"""Whatever a screen or a command can say, it can say in Chinese."""

import logging
import os
import re
import subprocess
import sys
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import catalogue
from webclassify.cli import output
from webclassify.translation import gettext, locale_language, translate, translate_logs

HOW = "Run `python -m tests.support.catalogue`, and fill in webclassify/locale/zh"


def run(*words, cwd, language="zh_CN.UTF-8", width=200):
    environment = os.environ | {
        "LANGUAGE": "",
        "LC_ALL": "",
        "LC_MESSAGES": "",
        "LANG": language,
        "COLUMNS": str(width),
    }
    command = [sys.executable, "-m", "webclassify", *words]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


def test_every_text_of_a_screen_has_chinese_and_none_is_left_over():
    translated = {(entry.msgctxt, entry.msgid) for entry in catalogue.entries("screens") if entry.msgstr}

    assert translated == set(catalogue.screen_texts()), HOW


def test_every_message_has_chinese_and_none_is_left_over():
    translated = {entry.msgid for entry in catalogue.entries("messages") if entry.msgstr}
    messages = catalogue.messages()

    assert [text for text, is_needed in messages.items() if is_needed and text not in translated] == [], HOW
    assert translated - messages.keys() == set(), HOW


def test_catalogue_knows_which_fields_of_a_message_hold_names():
    noted = {entry.msgid: entry.comment for entry in catalogue.entries("messages") if entry.comment}
    known = {entry.msgid for entry in catalogue.entries("messages")}

    assert noted == {text: note for text, note in catalogue.name_notes().items() if text in known}, HOW


def test_every_heading_of_a_table_has_chinese():
    translated = {entry.msgid for entry in catalogue.entries("headings") if entry.msgstr}

    assert set(catalogue.headings()) - translated == set(), "Add them to webclassify/locale/zh/headings.po"


def test_table_on_a_terminal_has_chinese_headings_unless_they_are_the_users(monkeypatch, capsys):
    monkeypatch.setenv("LANGUAGE", "zh")
    monkeypatch.setattr(output, "for_a_person", lambda: True)

    output.print_rows([{"title": "none", "paused": True}], ["title", "paused"])
    output.print_rows([{"title": "none"}], ["title"], are_names=True)

    assert capsys.readouterr().out.split() == ["标题", "已暂停", "none", "是", "title", "none"]


@pytest.mark.parametrize("words", [["--help"], ["task", "--help"], ["diff", "--help"], ["diff", "--no"], ["nothing"]])
def test_frame_of_the_help_is_chinese(tmp_path, words):
    done = run(*words, cwd=tmp_path, width=80)

    said = done.stdout + done.stderr
    assert "用法：" in said
    assert re.findall(r"Usage|Options|Arguments|Commands|Error|Try|Show this|No such|default:|required|… ", said) == []


def test_saved_subject_is_never_called_by_the_word_for_a_topic():
    entries = [*catalogue.entries("screens"), *catalogue.entries("messages")]
    about_subjects = [entry for entry in entries if re.search(r"(?<![-\w])(?<!classify )[Ss]ubject", entry.msgid)]

    assert [entry.msgid for entry in about_subjects if "主题" in entry.msgstr and "opic" not in entry.msgid] == []


@pytest.mark.parametrize("domain", ["screens", "messages"])
def test_a_translation_has_the_fields_of_its_text(domain):
    def fields(text):
        return sorted(re.findall(r"\{\w*(?::[^{}]*)?\}|%[sd]", text))

    assert [entry.msgid for entry in catalogue.entries(domain) if fields(entry.msgid) != fields(entry.msgstr)] == []


def test_each_message_is_known_again_once_its_fields_are_filled():
    def filled(text):
        return re.sub(r"\{(\d+)\}", lambda field: "甲乙丙丁戊己庚辛"[int(field[1])], text)

    def english_words(text):
        return sorted(re.findall("[A-Za-z]+", text))

    wrong = {
        entry.msgid: translate(filled(entry.msgid), "zh")
        for entry in catalogue.entries("messages")
        if entry.msgstr != entry.msgid
        and english_words(translate(filled(entry.msgid), "zh")) != english_words(entry.msgstr)
    }
    assert wrong == {}


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        (
            "栏目.xlsx, sheet 'Sheet 1', row 3: 'timed out' is not a web address. Write it like https://example.com/news/.",
            "栏目.xlsx 的工作表“Sheet 1” 第 3 行：“timed out”不是网址。请写成 https://example.com/news/ 这样的形式。",
        ),
        ("Error: Cannot read a.csv: Permission denied.", "错误：无法读取 a.csv：没有权限。"),
        ("No seed could be read: host not found (2).", "起始网址都无法读取：找不到这个域名（2）。"),
        (
            "There is no label '体肓'. Did you mean '体育'? Known: 体育, 财经. To make a new one, add --new-label.",
            "没有“体肓”这个类别。是不是“体育”？现有：体育, 财经。要新建类别，请加上 --new-label。",
        ),
        ("a.csv, rows 3, 4: it has only empty lines.", "a.csv 第 3, 4 行：只有空行。"),
        (
            "a.pdf: encrypted; b.doc: limit: not read within 60 s",
            "a.pdf：文件设有密码；b.doc：超出限制：60 秒内没能读完",
        ),
        ("There is no file my data, final: v2.csv.", "没有 my data, final: v2.csv 这个文件。"),
        (f"There is no column 'x'. Choose from: {'a, ' * 99}b.", f"没有“x”这一列。可选的有：{'a, ' * 99}b。"),
        ("Removed the subject none.", "已删除关注项none。"),
        ("There is no file Documents.", "没有 Documents 这个文件。"),
        ("Labels:   budget (3), none (1)", "类别：budget (3), none (1)"),
        ("There is no task named 'a'. The tasks are: digest, none.", "没有名为“a”的任务。现有：digest, none。"),
        ("There is no task named 'a'. The tasks are: (none).", "没有名为“a”的任务。现有：（无）。"),
        ("Deleted.\n  empty reply", "已删除。\n  回复是空的"),
        ("Words of a library, which stay: as they are.", "Words of a library, which stay: as they are."),
    ],
)
def test_messages_within_messages_are_translated_but_not_what_the_user_wrote(english, chinese):
    assert translate(english, "zh") == chinese
    assert translate(english, "en") == english


@given(st.lists(st.sampled_from(["名单", "{0}", "{", "\\1", "%s", ", ", ": ", ". ", "a.csv", "7"]), max_size=12))
def test_no_value_is_lost_from_a_message(pieces):
    told = translate(f"Cannot unpack {''.join(pieces)}x: it is damaged, or has a password.", "zh")

    assert told.startswith("无法解压")
    assert [piece for piece in pieces if piece.strip(",:. ") not in told] == []


def test_the_same_words_of_a_screen_can_have_two_meanings():
    assert (gettext("Start", "zh"), gettext("Start", "zh", "learning")) == ("开始采集", "开始学习")


@pytest.mark.parametrize(
    ("variables", "language"),
    [({"LANG": "zh_TW.UTF-8"}, "zh"), ({"LANG": "zh_CN", "LC_ALL": "C"}, "en"), ({"LANGUAGE": "zh_CN:en"}, "zh")],
)
def test_the_locale_is_read_as_gettext_reads_it(monkeypatch, variables, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))

    assert locale_language() == language


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--help"], "从这里开始"),
        (["search", "--help"], "按日期排序"),
        (["brief", "--help"], '示例: webclassify brief 医疗器械 sites.xlsx --words "医疗设备, 医用耗材 -物业"'),
        (["crawls"], "列出各项采集及其累计保留的网页数"),
        (["search", "--limit", "many"], "的值不对"),
        (["extract", "gone.html"], "错误：无法读取 gone.html：没有这个文件或文件夹。"),
        (["crawl", "topic", "-a", "seeds=体育"], "错误：“体育”不是网址。"),
    ],
)
def test_commands_follow_the_locale(tmp_path, words, said):
    done = run(*words, cwd=tmp_path)

    assert said in done.stdout + done.stderr


def test_log_line_is_translated_once_though_two_fronts_ask_for_it(monkeypatch, request, caplog):
    request.addfinalizer(partial(logging.setLogRecordFactory, logging.getLogRecordFactory()))
    monkeypatch.setenv("LANGUAGE", "zh")
    translate_logs()
    translate_logs()

    logging.getLogger("webclassify").warning("The crawl %r has been removed.", "a, timed out, b")

    assert "“a, timed out, b”" in caplog.text


def test_a_crawl_sums_up_in_chinese_and_its_data_stay_the_same(tmp_path, site):
    site["/"] = '<html><body><a href="/gone.html">一篇已经不在的文章</a></body></html>'

    done = run("crawl", "topic", "-a", f"seeds={site.url()}", "-s", "DOWNLOAD_DELAY=0", cwd=tmp_path)

    assert "失败：HTTP 404（1）" in done.stderr
    assert '"reason": "HTTP 404"' in run("failures", cwd=tmp_path).stdout
