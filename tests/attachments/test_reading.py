import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.support.attachments import RAR, WORD, docx, ofd, paragraph, pdf, xlsx, zipped
from tests.support.servers import missing
from webclassify.attachments import limits, read_attachment

LINES = ["茶园补贴申报指南", "每亩补助三百元。"]
TEXT = "\n".join(LINES)
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<01><01>]"


def as_doc(markup, folder):
    program = shutil.which("soffice") or missing("LibreOffice", "apt-get install libreoffice-writer")
    (folder / "guide.html").write_text(f'<html><meta charset="utf-8"><body>{markup}', "utf-8")
    options = [f"-env:UserInstallation={folder.as_uri()}/profile", "--infilter=HTML (StarWriter)"]
    command = [program, *options, "--convert-to", "doc:MS Word 97", "guide.html"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "guide.doc").read_bytes()


@pytest.fixture(scope="module")
def doc(tmp_path_factory):
    return as_doc("".join(f"<p>{line}</p>" for line in LINES), tmp_path_factory.mktemp("office"))


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("pdf", pdf(LINES[:1], LINES[1:])),
        ("pdf", b"\r\n\r\n" + pdf(LINES)),
        ("docx", docx(*LINES)),
        ("xlsx", xlsx(LINES[:1], [], LINES[1:])),
        ("xls", Path(__file__).with_name("guide.xls").read_bytes()),
        ("ofd", ofd([(30, "茶园补"), (30.4, "贴申报指南")], [(30, "每亩补助三百元。")])),
        ("html", f'<html xmlns:w="urn:schemas-microsoft-com:office:word"><p>{"<p>".join(LINES)}'.encode("gbk")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kind_and_text_come_from_the_bytes_whatever_the_name(kind, data):
    assert read_attachment(data, "附件.doc") == (kind, TEXT, None)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
def test_text_file_of_four_characters_is_read(encoding):
    assert read_attachment("申报指南".encode(encoding), "说明.txt") == ("txt", "申报指南", None)


def test_word_broken_by_the_end_of_a_printed_line_is_joined():
    lines = ["申报通知", "凡在本县种植茶叶满三年的农户均可以申请补", "贴，每亩三百元。", "一、材料"]

    assert read_attachment(pdf(lines)).text.splitlines() == [lines[0], lines[1] + lines[2], lines[3]]


def test_docx_gives_table_rows_as_lines_and_leaves_out_deleted_text():
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("茶园", "300"))
    markup = f"<w:tbl><w:tr>{cells}</w:tr></w:tbl><w:del>{paragraph('旧稿')}</w:del>"

    assert read_attachment(docx("标准", markup=markup)).text == "标准\n茶园\t300"


def test_xml_entities_bring_in_no_local_file(tmp_path):
    (tmp_path / "private").write_text("private")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    data = zipped({"word/document.xml": f"{entity}<w:document {WORD}>{paragraph('公开&e;')}</w:document>"})

    assert read_attachment(data).text == "公开"


def test_numbers_read_as_the_sheet_shows_them():
    assert read_attachment(xlsx(["电话", 13800138000, 0.1 + 0.2])).text == "电话\t13800138000\t0.3"


def test_zip_gives_its_members_under_their_gbk_names_and_says_which_are_unread():
    name = "指南.docx".encode("gbk")
    data = zipped({"x" * len(name): docx(*LINES), "more.zip": zipped({"表.txt": "名单", "章.rar": RAR})})

    assert read_attachment(data.replace(b"x" * len(name), name)) == (
        "zip",
        f"[指南.docx]\n{TEXT}\n[more.zip/表.txt]\n名单",
        "more.zip/章.rar: unsupported kind: rar",
    )


def test_doc_and_wps_are_read_by_libreoffice(doc):
    assert read_attachment(doc, "指南.wps") == ("wps", TEXT, None)


def test_doc_says_what_it_needs_where_libreoffice_is_missing(doc, monkeypatch):
    monkeypatch.setenv("PATH", "")

    assert read_attachment(doc) == ("doc", "", limits.NEEDS_LIBREOFFICE)


def test_linked_picture_is_not_asked_for(site, tmp_path):
    address = site.url("/seal.png")
    doc = as_doc(f'<p>doc<img src="{address}" width="50" height="50"></p>', tmp_path)
    rtf = f'{{\\rtf1 rtf{{\\field{{\\*\\fldinst INCLUDEPICTURE "{address}" \\\\d}}{{\\fldrslt}}}}}}'
    site.hits.clear()

    assert address.encode("utf-16-le") in doc
    assert read_attachment(zipped({"a": doc, "b": rtf})).text == "[a]\ndoc\n[b]\nrtf"
    assert site.hits == []


def test_time_limit_stops_the_reader_and_its_libreoffice(doc, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    reading = read_attachment(zipped({"a.txt": "first"} | {f"{n}.doc": doc for n in range(200)}), seconds=5)

    assert reading.text.startswith("[a.txt]\nfirst")
    assert reading.unread == "limit: not read within 5 s"
    assert not [found for found in psutil.process_iter(["cmdline"]) if tmp_path.as_uri() in str(found.info["cmdline"])]


def encrypted_zip():
    data = bytearray(zipped({"a.txt": "text"}))
    data[data.index(zipfile.stringCentralDir) + 8] |= 1
    return bytes(data)


def zip_bomb():
    data = bytearray(zipped({"word/document.xml": "text"}))
    data[data.index(zipfile.stringCentralDir) + 27] = 0x7F  # the top byte of the unpacked size
    return bytes(data)


UNREADABLE = {
    "unsupported kind: rar": RAR,
    "unsupported kind: unknown": bytes(100),
    "empty": b"",
    "web page": "<!DOCTYPE html><p>请输入验证码".encode(),
    "encrypted": pdf(LINES, trailer=LOCK),
    "a.txt: encrypted": encrypted_zip(),
    "damaged": docx(*LINES)[:-30],
    "a.pdf: damaged": zipped({"a.pdf": b"%PDF-1.4 and no more"}),
    "limit: a sheet spans": xlsx(["first"], *[[]] * 9_999, {"XFD": "stray"}),
    "limit: unpacks": zip_bomb(),
    "limit: more than 10,000 packed": zipped(dict.fromkeys(map(str, range(10_001)), "")),
    "limit: more than 5,000 pages": pdf(*[" "] * 5_001),
    "a/b/c: limit: zips nested": zipped({"a": zipped({"b": zipped({"c": zipped({"d.txt": "text"})})})}),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_unreadable_file_is_marked_with_the_cause(cause):
    reading = read_attachment(UNREADABLE[cause], "附件.pdf")

    assert reading.unread.startswith(cause)
    assert reading.text == ""


def test_text_past_the_limit_is_cut_openly():
    reading = read_attachment(docx("字" * (limits.MAX_CHARACTERS + 1)))

    assert len(reading.text) == limits.MAX_CHARACTERS
    assert reading.unread.startswith("limit: text after")
