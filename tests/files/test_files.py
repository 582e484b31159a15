import csv
import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclassify.errors import UserError
from webclassify.files import read_records, read_rows, read_table, read_text, write_bytes

PASSAGE = "市政府今天发布通知，调整新能源汽车的购置补贴标准。\n新的标准从下个月开始执行，请各区县做好宣传工作。\n"
RECORDS = [{"label": "体育", "text": "主队获胜, 球迷欢呼"}, {"label": "财经", "text": "股价上涨"}]


def saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "gb18030", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_alike_in_any_encoding_and_line_end(tmp_path, encoding, line_end):
    assert read_text(saved(tmp_path, "a.txt", PASSAGE.replace("\n", line_end).encode(encoding))) == PASSAGE


def test_one_damaged_byte_in_a_gbk_file_costs_one_character(tmp_path):
    passage = PASSAGE.encode("gbk") * 3

    assert read_text(saved(tmp_path, "a.txt", passage + b"\xff" + passage)) == f"{PASSAGE * 3}\ufffd{PASSAGE * 3}"


def test_chinese_after_a_long_ascii_opening_is_read(tmp_path):
    assert read_text(saved(tmp_path, "a.txt", ("a,b\n" * 80_000 + PASSAGE).encode("gbk"))).endswith(PASSAGE)


def test_column_names_ignore_case_width_and_spaces(tmp_path):
    path = saved(tmp_path, "a.csv", "Correct Label,ＵＲＬ\na,b")

    assert list(read_table(path, ["url"])) == [{"correct_label": "a", "url": "b"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'label,text\n体育,"主队获胜, 球迷欢呼"\n财经,股价上涨'),
        ("a.csv", "Label ; TEXT\n\n体育;主队获胜, 球迷欢呼\n;\n财经;股价上涨\n"),
        ("a.csv", "sep=|\nlabel|text\n体育|主队获胜, 球迷欢呼\n财经|股价上涨"),
        ("a.CSV", '语料清单,,\n\nlabel,text,\n体育,"主队获胜, 球迷欢呼",\nlabel,text,\n财经,股价上涨,'),
        ("a.tsv", "类别\ttext\n体育\t主队获胜, 球迷欢呼\n财经\t股价上涨"),
        ("a.jsonl", '{"label": "体育", "Text": "主队获胜, 球迷欢呼"}\n\n{"label": "财经", "text": "股价上涨"}'),
        ("a.json", '[{"label": "体育", "text": "主队获胜, 球迷欢呼"},\n {"label": "财经", "text": "股价上涨"}]'),
        ("a.csv.gz", gzip.compress('label,text\n体育,"主队获胜, 球迷欢呼"\n财经,股价上涨'.encode(), mtime=0)),
    ],
    ids=range(8),
)
def test_table_gives_the_same_records_however_it_was_saved(tmp_path, name, content):
    assert list(read_table(saved(tmp_path, name, content), ["label", "text"], {"类别": "label"})) == RECORDS


def test_workbook_gives_the_records_of_every_sheet_that_has_the_columns(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["说明"])
    for record in RECORDS:
        sheet = workbook.create_sheet()
        for row in [["语料"], [], list(record), list(record.values())]:
            sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")

    assert list(read_table(tmp_path / "a.xlsx", ["label", "text"])) == RECORDS


@pytest.mark.parametrize("text", ["主队获胜, 球迷欢呼, 教练落泪", "a;b", '"加油"，他说'])
def test_unquoted_tab_separated_text_is_read_as_it_stands(tmp_path, text):
    path = saved(tmp_path, "a.tsv", f"label\ttext\n体育\t{text}\n")

    assert list(read_rows(path)) == [["label", "text"], ["体育", text]]


def test_json_values_keep_their_types(tmp_path):
    assert next(read_records(saved(tmp_path, "a.jsonl", '{"id": 7}'), ["id"])).values == {"id": 7}


@given(
    st.lists(st.text('ab ,;|\t"\n', max_size=8).map(lambda cell: f"x{cell}x"), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_cell_survives_any_separator(tmp_path_factory, cells, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([["label", "text"], *(["a", cell] for cell in cells)])
    path = saved(tmp_path_factory.getbasetemp(), "cells.csv", content.getvalue())

    assert [record["text"] for record in read_table(path, ["label", "text"])] == cells


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name,text\na,b", "no column 'label'.*it has 'name', 'text'"),
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "label,text,text\na,b,c", "more than one column 'text'"),
        ("a.csv", "label,text\na,b\nc,d,e", "row 3: it has 3 cells"),
        ("a.csv", 'label,text\na,b\nc,"d\ne,f', "row 3: a quoted cell"),
        ("a.jsonl", '{"label": 1, "text": 2}\n{"label": 1}', "line 2, has no column 'text'"),
        ("a.jsonl", '{"label": 1, "text": 2}\n{oops', "line 2, is not valid JSON"),
        ("a.jsonl", "[" * 5000, "not valid JSON"),
        ("a.jsonl", "3", "not a JSON object"),
        ("a.jsonl.gz", "plain", "Not a gzipped file"),
        ("a.xlsx", "plain", "not a readable xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0 cut short", "not a readable xls"),
    ],
    ids=range(12),
)
def test_bad_table_is_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        list(read_table(saved(tmp_path, name, content), ["label", "text"]))


def test_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"nothing\.txt: No such file"):
        read_text(tmp_path / "nothing.txt")


def test_failed_write_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()

    with pytest.raises(UserError, match="Cannot write"):
        write_bytes(tmp_path / "taken", b"data")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
