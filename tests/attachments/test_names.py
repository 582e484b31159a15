from base64 import b64encode
from pathlib import PureWindowsPath
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclassify.attachments import attachment_name
from webclassify.attachments.names import safe_name

NAME = "申報表 運誠.xlsx"  # in GBK, 誠 ends in the byte of a backslash
SCRIPT = "http://a.example/download.jsp?id=7"


@pytest.mark.parametrize(
    "header",
    [
        f"attachment; filename=\"x.xlsx\"; filename*=UTF-8''{quote(NAME)}".encode(),
        f"attachment; FILENAME*=gbk'zh'{quote(NAME, encoding='gbk')}; size=3".encode(),
        f'attachment; filename="{NAME}"'.encode("gbk"),
        f"attachment;fileName={NAME}".encode(),
        f"attachment; filename={quote(NAME).replace('%20', '+')}".encode(),
        f'inline; filename="{quote(NAME, encoding="gbk")}"'.encode(),
        b'attachment; filename="=?UTF-8?B?' + b64encode(NAME.encode()) + b'?="',
        f'attachment; filename="D:\\upload\\../{NAME}"'.encode(),
    ],
)
def test_name_in_the_header_wins_in_each_of_its_forms(header):
    assert attachment_name(SCRIPT, "附件一", header) == NAME


@pytest.mark.parametrize(
    ("url", "link", "header", "name"),
    [
        ("http://a.example/P0202403.PDF", "指南2.0", None, "指南2.0.pdf"),
        (SCRIPT, " 指南.doc（大小：35.5 KB）", b"attachment", "指南.doc"),
        (SCRIPT, "指南", b"attachment; filename=20240305093011.doc", "指南.doc"),
        (SCRIPT, "", b"attachment; filename=20240305093011.doc", "20240305093011.doc"),
        (SCRIPT, "指南", None, "指南"),
        (f"http://a.example/{quote('指南', encoding='gbk')}.doc?v=2", "", None, "指南.doc"),
        (f"{SCRIPT}&file=/up/{quote('指南')}.doc", "", None, "指南.doc"),
    ],
)
def test_link_then_url_name_a_file_that_the_header_does_not(url, link, header, name):
    assert attachment_name(url, link, header) == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "gbk") for name in ("通知.txt", "图片1.zip", "学校.doc", "2024通知A.pdf", "协议.doc", "目录.xls")),
        *((name, "utf-8") for name in ("通知.txt", "Résumé.pdf", "café.doc", "Отчёт.doc", "约翰·李.doc", "3×4.xls")),
    ],
)
def test_name_that_is_valid_in_both_encodings_is_read_in_the_one_that_gives_words(name, encoding):
    assert attachment_name(SCRIPT, "", f"attachment; filename={quote(name, encoding=encoding)}".encode()) == name


@given(st.text(), st.text(), st.sampled_from([b"filename=", b"filename*=", b"filename==?"]), st.binary())
def test_any_header_gives_a_storable_name(url, link, start, rest):
    name = attachment_name(url, link, start + rest)

    assert name
    assert name.isprintable()


@given(st.text() | st.sampled_from(["..", "../../a", "C:\\a", "NUL.txt", "a. ", ".pdf", "长" * 200 + ".pdf"]))
def test_safe_name_is_one_ordinary_part_of_a_path(name):
    safe = safe_name(name)

    assert PureWindowsPath(safe).parts == (safe,)
    assert safe == safe.strip(". ")
    assert safe.partition(".")[0].upper() != "NUL"
    assert len(safe.encode()) <= 255
