"""What Word and Excel show, and do not store as text."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.attachments import WORD, docx, paragraph, relations, xlsx, zipped
from webclassify.attachments import read_attachment
from webclassify.attachments.docx import read_docx
from webclassify.attachments.number_formats import shown
from webclassify.attachments.sheets import read_xls, read_xlsx


def lines_of(data):
    return "".join(read_docx(io.BytesIO(data))).splitlines()


def level(depth, style, pattern, more=""):
    return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/>{more}</w:lvl>'


def numbered(list_id, depth=0):
    return f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr></w:pPr>'


def test_paragraphs_keep_the_numbers_that_word_counts():
    levels = level(0, "chineseCounting", "第%1条") + level(1, "decimalEnclosedCircle", "%2")
    levels += level(2, "lowerRoman", "%1.%2.%3", "<w:isLgl/>")
    lists = {1: "", 2: '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="20"/></w:lvlOverride>'}
    numbering = f'<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>'
    numbering += "".join(f'<w:num w:numId="{n}"><w:abstractNumId w:val="7"/>{own}</w:num>' for n, own in lists.items())
    styles = f'<w:style w:styleId="a">{numbered(1)}</w:style><w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>'
    by_style = '<w:pPr><w:pStyle w:val="b"/></w:pPr>'
    items = [numbered(1), numbered(1, 1), numbered(1, 1), numbered(1, 2), by_style, numbered(1, 1), numbered(0)]
    markup = "".join(f"<w:p>{item}<w:r><w:t>文</w:t></w:r></w:p>" for item in [*items, numbered(2), numbered(2)])

    labels = [line[:-1].strip() for line in lines_of(docx(markup=markup, numbering=numbering, styles=styles))]

    assert labels == ["第一条", "①", "②", "1.2.1", "第二条", "①", "", "第二十条", "第二十一条"]


@pytest.mark.parametrize(
    ("run", "text"),
    [
        ('<w:sym w:font="Wingdings 2" w:char="0052"/><w:sym w:font="Wingdings 2" w:char="F0A3"/>', "☑☐"),
        ('<w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Symbol" w:char="F0B3"/>', "☑≥"),
        ('<w:rPr><w:rFonts w:ascii="Wingdings 2"/></w:rPr><w:t>R是</w:t>', "☑是"),
        (
            '<w:fldChar><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData></w:fldChar>',
            "☑",
        ),
        ('<w:fldChar><w:ffData><w:checkBox><w:default w:val="0"/></w:checkBox></w:ffData></w:fldChar>', "☐"),
        (r"<w:instrText>eq \o\ac(□,</w:instrText></w:r><w:r><w:instrText>√)</w:instrText><w:fldChar/>", "☑"),
        ('<w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-6</w:t>', "⁻⁶"),
        ("<w:rPr><w:vanish/></w:rPr><w:t>隐藏</w:t>", ""),
    ],
)
def test_run_reads_as_word_shows_it(run, text):
    assert lines_of(docx(markup=f"<w:p><w:r><w:t>选</w:t></w:r><w:r>{run}</w:r></w:p>")) == ["选" + text]


def test_main_part_of_another_name_and_the_files_that_it_takes_in_are_read():
    chunks = {
        "page": "<html><p>网页</p>".encode(),
        "mail": b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>=E4=BF=A1",
        "inner": docx("内文"),
    }
    body = paragraph("正文") + "".join(f'<w:altChunk w:id="{name}"/>' for name in [*chunks, "lost"])
    parts = {
        "_rels/.rels": relations(officeDocument="/word/document2.xml"),
        "word/document2.xml": f"<w:document {WORD}>{body}</w:document>",
        "word/_rels/document2.xml.rels": relations(**{name: f"../{name}" for name in chunks}),
    }

    assert read_attachment(zipped(parts | chunks)) == ("docx", "正文\n网页\n信\n内文", "a part of it: damaged")


def test_cells_beside_merged_ones_stay_in_their_columns():
    wide = '<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>'
    rows = [[paragraph(""), paragraph("东村"), paragraph("9")], [wide + paragraph("合计"), paragraph("9")]]
    markup = "".join("<w:tr>" + "".join(f"<w:tc>{cell}</w:tc>" for cell in row) + "</w:tr>" for row in rows)

    assert read_attachment(docx(markup=f"<w:tbl>{markup}</w:tbl>")).text == "\t东村\t9\n合计\t\t9"


def test_workbook_whose_parts_are_named_with_backslashes_is_one():
    archive = zipfile.ZipFile(io.BytesIO(xlsx(["名单"])))

    data = zipped({name.replace("/", "\\"): archive.read(name) for name in archive.namelist()})

    assert read_attachment(data) == ("xlsx", "名单", None)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.35, "0%", "35%"),
        (0.12345, "0.00%;[Red]-0.00%", "12.35%"),
        (-1234.5, '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ', "-¥1,234.50"),
        (2.675, "0.00_);[Red]\\(0.00\\)", "2.68"),
        (7, "000", "007"),
        (35, '0"%"', "35%"),
        (1.5, "0.0#", "1.5"),
        (12, 'General"万元"', "12万元"),
        (45721, "date", "2025-03-05"),
        (13800138000, "000\\-0000\\-0000", "13800138000"),
        (123456, '0!.0,"万"', "123456"),
        (123456, "0.00E+00", "123456"),
        (0.5, "# ?/?", "0.5"),
        (3, "@", "3"),
    ],
)
def test_number_reads_as_its_format_shows_it_or_else_in_full(value, code, text):
    assert shown(value, code) == text


@given(st.floats(), st.text('0#?,.%;"\\[]$_*Ee+/ 元', max_size=12))
def test_any_format_shows_any_number(value, code):
    assert shown(value, code)


def test_each_cell_has_its_own_format():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("second")
    sheet["B3"], sheet["C3"], sheet["C4"] = 0.35, 0.35, 7
    sheet["C3"].number_format, sheet["C4"].number_format = "0%", "000"
    book.save(buffer)

    assert list(read_xlsx(buffer))[1] == "0.35\t35%\n\t007"
    with Path(__file__).with_name("shares.xls").open("rb") as old:
        assert list(read_xls(old)) == ["比例\t35%\t2025-03-05"]
