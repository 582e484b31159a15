import csv
import json
from datetime import datetime, timedelta, timezone

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webclassify.errors import UserError
from webclassify.files import writing
from webclassify.files.writing import write_table

FORMULAS = ["=1+1", "+86 10", "-2+3", "@SUM(A1)", " =1+1", "＝1+1"]


def cells(path):
    if path.suffix == ".xlsx":
        return [list(row) for sheet in openpyxl.load_workbook(path) for row in sheet.values]
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def test_csv_starts_with_the_mark_by_which_excel_knows_utf8(tmp_path):
    write_table(tmp_path / "t.csv", ["标题", "n"], [{"标题": '甲,"乙"\n丙', "n": -1, "other": 2}, ["丁", None]])

    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert cells(tmp_path / "t.csv") == [["标题", "n"], ['甲,"乙"\n丙', "-1"], ["丁", ""]]


def test_text_never_becomes_a_formula(tmp_path):
    for name in ("t.csv", "t.xlsx"):
        write_table(tmp_path / name, ["=a"], [[text] for text in FORMULAS])
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active

    assert cells(tmp_path / "t.csv") == [[f"'{text}"] for text in ["=a", *FORMULAS]]
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=a", *FORMULAS]]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_control_characters_are_dropped_from_a_spreadsheet(tmp_path, name):
    write_table(tmp_path / name, ["a"], [["甲\0\x1b\ud800\uffff乙\r\n丙\f丁"]])

    assert cells(tmp_path / name)[1] == ["甲乙\n丙\n丁"]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_text_past_the_cell_limit_is_cut_marked_and_reported(tmp_path, name):
    written = write_table(tmp_path / name, ["a"], [["𠮷" * 20_000], ["字" * 32_000]])
    _, [long], [fitting] = cells(tmp_path / name)

    assert long.endswith("𠮷…[cut: 20,000 characters in all]")
    assert len(long.encode("utf-16-le")) // 2 <= 32_767
    assert len(fitting) == 32_000
    assert "marked so: 1." in written.warnings[0]


def test_rows_past_the_sheet_limit_go_on_in_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MAX_SHEET_ROWS", 3)
    written = write_table(tmp_path / "t.xlsx", ["n"], ([n] for n in range(4)))

    assert cells(tmp_path / "t.xlsx") == [["n"], [0], [1], ["n"], [2], [3]]
    assert "further sheets" in written.warnings[0]


def test_moments_and_lists_fit_in_cells(tmp_path):
    moment = datetime(2024, 3, 5, 9, 30, tzinfo=timezone(timedelta(hours=8)))
    write_table(tmp_path / "t.xlsx", ["a", "b", "c"], [[moment, ["甲"], float("nan")]])

    assert cells(tmp_path / "t.xlsx")[1] == [datetime(2024, 3, 5, 1, 30), '["甲"]', None]


@settings(max_examples=30)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"])) | st.just("\ud800") | st.none() | st.integers()))
def test_json_lines_keep_every_value(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("lines") / "t.jsonl"
    write_table(path, ["a"], [[value] for value in values])

    assert [json.loads(line)["a"] for line in path.read_bytes().splitlines()] == values


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.jsonl"])
def test_failed_write_leaves_the_file_that_was_there(tmp_path, name):
    def rows():
        yield ["first"]
        raise OSError(28, "No space left on device")

    (tmp_path / name).write_text("precious")
    with pytest.raises(UserError, match="No space left"):
        write_table(tmp_path / name, ["a"], rows())

    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "precious"}


def test_unknown_format_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(UserError, match=r"\.xlsx, \.csv, \.jsonl"):
        write_table(tmp_path / "t.xls", ["a"], [])
