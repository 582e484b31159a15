import json
import re

import pytest

from webclassify.templates import TemplateError, TemplateMismatchError, apply, from_text, load, save, selectors, to_text


def text(**keys):
    return json.dumps({"version": 1, **keys}, ensure_ascii=False)


def one_field(**keys):
    return from_text(text(fields={"it": keys}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_file_reads_the_same_however_an_editor_saved_it(tmp_path, encoding):
    template = from_text(text(name="通知公告", fields={"发布单位": {"select": ".info", "match": "发布单位：(.+)"}}))
    save(template, tmp_path / "saved.json")
    (tmp_path / "edited.json").write_bytes(to_text(template).replace("\n", "\r\n").encode(encoding))

    assert load(tmp_path / "saved.json") == load(tmp_path / "edited.json") == template


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{"version": 1,\n "fields": {"a": "h1",}}', "line 2"),
        ('{"version": 1, "fields": {"a": {"select": "p", "match": "\\d"}}}', "Write a backslash twice"),
        ('{"version": 1, "fields": {"a": "h1", "a": "h2"}}', "'a' is given twice"),
        ('{"version": 2}', "Upgrade"),
        ('{"version": 1, "name": "\\ud800", "fields": {"a": "p"}}', "not a character"),
        ("[]", "not a template"),
        ("[" * 100_000, "nested too deeply"),
        (text(), "is empty"),
        (text(fields={"a": {"selct": "p", "select": "p"}}), "at fields.a.selct: there is no such key"),
        (text(fields={"a": {"type": "text"}}), "at fields.a.select: this key is needed"),
        (text(fields={"a": []}), "at least one selector"),
        (text(fields={"a": ["p", "p >"]}), "at fields.a.select[1]: not a CSS selector"),
        (text(fields={"a": "//p["}), "not valid XPath"),
        (text(fields={"a": "//p[re:test(., '(a+)+$')]"}), "only plain XPath 1.0"),
        (text(fields={"a": "//p[document('x')]"}), "no function document()"),
        (text(fields={"a": {"select": "p", "match": "(?<=a)b"}}), "at fields.a.match: not a regular expression"),
        (text(urls={"exclude": ["a", "("]}), "at urls.exclude[1]"),
        (text(list={"rows": "li", "fields": {"a": "b"}}), "a field named link, or a key"),
        (text(list={"rows": "li", "fields": {"a": "b"}, "key": "c"}), "the key 'c'"),
        (text(pattern=["html", "  p | {a"]), "line 2"),
        (text(pattern=["html", "  p | {a}", "    b"]), "no lines under it"),
        (text(pattern=["p | {a}"]), "begins with html"),
        (text(pattern=["html", *(" " * depth + "div" for depth in range(1, 200))]), "nested deeper"),
    ],
    ids=lambda value: value[:40],
)
def test_a_fault_is_named_with_its_place(source, message):
    with pytest.raises(TemplateError, match=re.escape(message)):
        from_text(source)


def test_an_expression_that_would_backtrack_for_ever_just_finds_nothing():
    assert apply(one_field(select="p", match="^(a+)+$", required=False), f"<p>{'a' * 5000}!") == {"it": []}


def test_chinese_characters_may_be_written_as_in_python():
    assert apply(one_field(select="p", match=r"[\u4e00-\u9fa5]+"), "<p>by 王芳 2024") == {"it": ["王芳"]}


@pytest.mark.parametrize("selector", ["//*[//*[//*[//*[//*[//b]]]]]", "//p[count(../p[count(../p[count(../p) > 1])])]"])
def test_a_selector_that_would_run_for_hours_is_stopped(monkeypatch, selector):
    monkeypatch.setattr(selectors, "MAX_SECONDS", 0.05)

    with pytest.raises(TemplateMismatchError, match="of 'it' takes more than"):
        apply(one_field(select=selector), "<p>a" * 2000)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("//div[2 div 2]/p[2 * 1]", "二"),
        ("//div//p[last()]/text()", "二"),
        ("//*[@id and self::div]/*[1]", "一"),
        ("xpath:concat(//div/@id, '//p')", "a//p"),
        ("div::attr(id)", "a"),
        ("p + p", "二"),
        ("p:nth-child(2)", "二"),
        ("p:contains('二')", "二"),
        ("table > tbody > tr > td", "三"),
    ],
)
def test_selectors_keep_their_meaning_on_the_tree_that_a_browser_builds(selector, expected):
    assert apply(one_field(select=selector), "<div id=a><p>一<p>二</div><table><td>三") == {"it": [expected]}
