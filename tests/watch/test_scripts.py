"""Scripts that are broken, or built to be costly, give no step rather than an error or a hang."""

import json
import re
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.columns import frame, read, rows
from tests.watch.test_paging import CALLS, PAGERS, PAYLOAD, saved
from webclassify.watch.notices import flow
from webclassify.watch.notices.expressions import Evaluation, Unknown
from webclassify.watch.notices.scripts import Scripts
from webclassify.watch.notices.targets import _GOES_TO

SAMPLES = [pager for pager, _ in PAGERS.values()] + [f"<script>{script}</script>" for script, _ in CALLS.values()]
NOISE = [*"(){}[]'\"`,;:.+-*?=\\‹›²٣\0", "9" * 5000, "null", "function", "=>", "\\ud800", "${", "http://[", ""]


def value(source):
    scripts = Scripts(source)
    return Evaluation(scripts).value(scripts.source.rindex(";") + 1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("; 1 + 2 + 'a' + 1 + 2", "3a12"),
        ("var n = '3'; (n - 1) * 10", 20),
        ("var p = 1; p == 1 ? 'index' : 'index_' + p", "index"),
        ("var u = 'http://a/'; /* u = 'b' */ var v = u; v // 'c'", "http://a/"),
        ("; '\\u901a' + `${row.id}`", "通‹id›"),
        ("var r = /[/*]/, u = '/a'; u /* */", "/a"),
        ("s = s.replace(/'/g, ''); var u = '//a/'; u", "//a/"),
        ("var a = 4 / 2, u = '/a'; u // b", "/a"),
        ("var a = b; var b = a; a", Unknown("a")),
    ],
)
def test_expression_has_the_value_that_a_browser_gives_it(source, expected):
    assert value(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        ";" + "(" * 100_000,
        "var a0 = 'xx';" + "".join(f"var a{n + 1} = a{n} + a{n};" for n in range(60)) + "a60",
        ";" + "*".join(["999999999999"] * 500),
        ";'" + "x" * 30_000 + "'",
    ],
    ids=["nesting", "doubling", "product", "length"],
)
def test_expression_past_the_limits_is_unknown(source):
    assert value(source) == Unknown()


@pytest.mark.parametrize("piece", ["{a:", "a=,", "a+", "=/["])
def test_script_that_is_built_to_stall_or_crash_the_parser_gives_no_step(piece, monkeypatch):
    monkeypatch.setattr(flow, "MAX_SECONDS", 2)

    assert read(frame(f"<script>function never() {{ {CALLS['sum'][0]} }} {piece * 100_000}</script>")).next is None


def test_long_script_is_traced_as_a_short_one_is():
    assert read(f"<script>var 文 = '{'长' * 5000}'; {CALLS['post'][0]}</script>").next.body == "col=7&page=1"


def test_function_is_searched_once_however_many_rows_call_it():
    scripts = Scripts("function go(id) { open('/a/' + id) }")

    assert scripts.find(_GOES_TO, scripts.functions["go"]) is scripts.find(_GOES_TO, scripts.functions["go"])


def test_page_of_a_thousand_lists_is_remembered_by_a_few():
    page = read("".join(f"<div><h3>栏目</h3><ul>{rows(numbers=[n, n + 1])}</ul></div>" for n in range(0, 2000, 2)))

    assert len(page.layout.others) < 50


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 999), st.sampled_from(NOISE)), max_size=4))
def test_damaged_pager_gives_no_step_or_one_that_can_be_stored(sample, damage):
    tokens = re.findall(r"\w+|.", sample, re.DOTALL)
    for at, noise in damage:
        tokens[at % len(tokens)] = noise

    step = read(f"<ul>{rows(numbers=[1])}</ul>{''.join(tokens)}").next
    if step and step.is_data:
        step = read(PAYLOAD, saved(step)).next

    assert not step or (step.url.startswith("http") and json.dumps(asdict(step), ensure_ascii=False).encode())
