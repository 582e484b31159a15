"""Lists of addresses and corpora as clerks keep them."""

from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.attachments import docx
from webclassify.crawling.seeds import read_seeds
from webclassify.errors import UserError
from webclassify.files.address_lists import addresses_in, read_addresses
from webclassify.labelling.corpus import read_corpus
from webclassify.translation import translate

A, B, HOME = "http://a.example/tzgg/", "https://b.example/list.jsp?id=7", "http://a.example/"


def book(folder, *sheets, change=lambda sheet: None):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in zip("甲乙丙", sheets, strict=False):
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(workbook["甲"])
    workbook.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def listed(path):
    remarks = []
    entries = read_addresses(path, remarks.append)
    return [entry.address for entry in entries], [one.removeprefix(f"{path}, ") for one in remarks]


@pytest.mark.parametrize(
    ("cell", "addresses"),
    [
        (f"通知：{A}；公示：{B}。", [A, B]),
        (f"{A}(每日更新)", [A]),
        (f"见({B})", [B]),
        (f"1.{A} 2.www.a.gov.cn.", [A, "www.a.gov.cn"]),
        ("http://a.example/list.html通知公告", ["http://a.example/list.html"]),
        ("ｈｔｔｐ：／／ａ．ｅｘａｍｐｌｅ／ｔｚｇｇ／", [A]),
        (f"[{A}]({A})", [A]),
        ("12.www.a.gov.cn/x 官网a.gov.cn", ["www.a.gov.cn/x", "a.gov.cn"]),
        (f"{HOME}go?to={B}", [f"{HOME}go?to={B}"]),
        ("http://a.example/wiki/茶_(饮料)", ["http://a.example/wiki/茶_(饮料)"]),
        ("http://a.example/?id=1,2", ["http://a.example/?id=1,2"]),
        ("名单.xlsx list.zip index.html li@a.gov.cn 3.14 v1.2 2024.03.05", []),
    ],
)
def test_addresses_are_found_by_their_content(cell, addresses):
    assert addresses_in(cell) == addresses


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(st.sampled_from([A, B, HOME]), min_size=1), st.sampled_from(["\n", "、", " ", ";", "（通知）", "\u3000"])
)
def test_any_addresses_survive_what_stands_between_them(addresses, between):
    assert addresses_in(between.join(addresses) + between) == addresses


def test_hyperlink_counts_unless_the_cell_shows_a_whole_address(tmp_path):
    def link(sheet):
        sheet["B2"].hyperlink = sheet["B4"].hyperlink = A

    rows = [["名称", "入口"], ["甲局", "进入"], ["乙局", f'=HYPERLINK("{B}","进入")'], ["丙局", f"{HOME}new/"]]

    assert listed(book(tmp_path, rows, change=link)) == (
        [A, B, f"{HOME}new/"],
        ["sheet '甲', row 4: the address shown is taken, though its link leads elsewhere."],
    )


def test_what_is_skipped_is_named_by_sheet_and_by_the_row_that_a_spreadsheet_shows(tmp_path):
    def hide(sheet):
        sheet.row_dimensions[6].hidden = True

    rows = [
        [],
        ["栏目清单"],
        ["单位", "官网", "栏目地址*"],
        ["甲局", HOME, A],
        ["乙局", HOME, "暂无"],
        ["丙局", HOME, B],
    ]

    assert listed(book(tmp_path, rows, [["填表说明"]], change=hide)) == (
        [A],
        [
            "sheet '甲': the addresses under '栏目地址*' are taken, not those under '官网'.",
            "sheet '甲', row 5: skipped, with no web address.",
            "sheet '甲', row 6: skipped, hidden or filtered out.",
            "sheet '乙': skipped, as it has no web address.",
        ],
    )


def test_options_go_with_each_address_and_a_proxy_is_no_address(tmp_path):
    rows = [["单位名称", "代理", "网页"], ["甲局", "http://10.0.0.1:8080", A], [None, None, B]]
    entries = read_addresses(book(tmp_path, rows, change=lambda sheet: sheet.merge_cells("A2:A3")))

    assert [(entry.address, entry.options["name"]) for entry in entries] == [(A, "甲局"), (B, "甲局")]


def test_malformed_address_is_refused_with_its_row(tmp_path):
    with pytest.raises(UserError, match="sheet '甲', row 3: 'htp://b"):
        read_seeds(str(book(tmp_path, [["网址"], [A], ["htp://b.example"]])))


@pytest.mark.parametrize("name", ["a.xls", "a.et"])
def test_old_workbook_gives_its_hyperlinks_and_hidden_rows(tmp_path, name):
    (tmp_path / name).write_bytes(Path(__file__).with_name("columns.xls").read_bytes())

    assert listed(tmp_path / name) == ([A, B], ["sheet '甲', row 4: skipped, hidden or filtered out."])


@pytest.mark.parametrize(
    "content", [f"<table><tr><td>网址<tr><td><a href='{A}'>进入</a></table>", f"名称\t网址\n甲\t{A}"]
)
def test_export_that_is_only_called_xls_is_read(tmp_path, content):
    (tmp_path / "a.xls").write_text(content, encoding="utf-8")

    assert listed(tmp_path / "a.xls") == ([A], [])


def test_corpus_is_read_through_merged_labels_and_without_its_footer(tmp_path):
    rows = [
        ["标签", "文章分类", "新闻正文"],
        ["球", "体 育", "主队获胜"],
        [None, None, "客队告负"],
        [None, "合计", "2篇"],
    ]
    path, remarks = book(tmp_path, rows, [["说明"]], change=lambda sheet: sheet.merge_cells("B2:B3")), []

    texts = read_corpus(path, tell=remarks.append)

    assert [(text.label, text.body) for text in texts] == [("体育", "主队获胜"), ("体育", "客队告负")]
    assert [translate(remark, "zh").removeprefix(f"{path} 的") for remark in remarks] == [
        "工作表“甲”：采用了“文章分类”列作为 label，未采用“标签”列。",
        "工作表“乙”：缺少“label”（类别），“text”（正文）列，已跳过。",
        "工作表“甲” 第 4 行：是合计或落款（“合计”），已跳过。",
    ]


def test_corpus_folder_gives_its_documents_and_names_the_rest(tmp_path):
    (folder := tmp_path / "体育").mkdir()
    (folder / "a.docx").write_bytes(docx("主队获胜"))
    (folder / "~$a.docx").write_bytes(b"lock")
    (folder / "b.pdf").write_bytes(b"%PDF-1.4 cut short")
    (folder / "c.mp3").write_bytes(b"")
    remarks = []

    assert [text.body for text in read_corpus(tmp_path, tell=remarks.append)] == ["主队获胜"]
    assert ["c.mp3" in remarks[0], "b.pdf: no text, damaged" in remarks[1]] == [True, True]
