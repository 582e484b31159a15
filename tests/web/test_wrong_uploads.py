"""A wrong file is refused in Chinese, by its own name and cause."""

import re
from io import BytesIO

import openpyxl
import pytest
from parsel import Selector

from tests.support.attachments import zipped


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.title = "一月"
    for row in rows:
        book.active.append(row)
    book.save(file := BytesIO())
    return file.getvalue()


ANY_TABLE = [
    ("甲.xlsx", b"", "已损坏"),
    ("甲.xlsx", b"not a workbook", "已损坏"),
    ("甲.xlsx", workbook(["网址"])[:400], "已损坏"),
    ("甲.xlsx", zipped({"word/document.xml": "<a/>"}), "已损坏"),
    ("甲.csv", '网址,类别,正文\n"https://a.example/,甲,乙\n'.encode(), "第 2 行：引号没有正确结束"),
    ("甲.jsonl", b'{"url": ', "第 1 行 不是有效的 JSON"),
    ("甲.jsonl", b"7", "不是 JSON 对象"),
]
CORPORA = [
    ("甲.csv", b"", "是空的"),
    ("甲.jsonl", b"", "是空的"),
    ("甲.csv", "名称,网址\n通知,https://a.example/\n".encode(), "现有的是“名称”，“网址”"),
    ("甲.csv", '类别,正文\n体育,"两\n行"\n,没有类别\n'.encode("gbk"), "第 3 行"),
    ("甲.csv", "类别,正文\n体育,主队,获胜\n".encode(), "第 2 行：有 3 个单元格"),
    ("甲.csv", "类别,正文\n体育,\n财经,股市\n".encode(), "类别 体育 没有文本"),
    ("甲.xlsx", workbook(["语料"], [], ["类别", "正文"], ["体育", "获胜"], [None, "股市"]), "工作表“一月” 第 5 行"),
    ("甲.zip", zipped({"train/a/1.txt": "甲", "test/a/1.txt": "乙"}), "不是类别"),
    ("甲.zip", zipped({"体育/1.mp3": "甲", "财经/1.txt": "乙"}), "没有文本"),
]
COLUMNS = [
    ("甲.csv", "名称,备注\n通知,无\n".encode(), "没有网址"),
    ("甲.xlsx", workbook(["网址", "render"], ["https://a.example/", "也许"]), "工作表“一月” 第 2 行"),
    ("甲.xlsx", workbook(["网址", "模板"], ["https://a.example/", "没有的"]), "没有的"),
]
CASES = [
    *(("/model/", "corpus", *case) for case in ANY_TABLE + CORPORA),
    *(("/watch/import", "file", *case) for case in ANY_TABLE + COLUMNS),
    *(("/watch/sites/", "file", *case) for case in ANY_TABLE + COLUMNS[:1]),
]


@pytest.mark.parametrize(("path", "field", "name", "content", "cause"), CASES, ids=map(str, range(len(CASES))))
def test_wrong_upload_is_refused_in_chinese_beside_its_field(client, path, field, name, content, cause):
    form = {field: (BytesIO(content), name), "schedule": "manual"}

    reply = client.post(path, data=form, headers={"Accept-Language": "zh-CN"})

    said = Selector(reply.text).css(".field .error::text").get("")
    assert reply.status_code == 400
    assert name in said
    assert cause in said
    assert not re.search("[A-Za-z]{2,} [a-z]{2,}", said), said


@pytest.mark.parametrize(
    ("path", "field", "name", "content", "remark"),
    [
        ("/model/", "corpus", "甲.zip", zipped({"体育/坏.docx": "PK", "财经/坏.docx": "PK"}), "体育/坏.docx"),
        ("/watch/import", "file", "甲.xlsx", workbook(["网址", "模板"], ["无"], ["a.example/b/", "没有的"]), "第 2 行"),
    ],
    ids=["corpus", "columns"],
)
def test_refused_upload_shows_what_was_skipped_before(client, path, field, name, content, remark):
    form = {field: (BytesIO(content), name), "schedule": "manual"}

    reply = client.post(path, data=form, headers={"Accept-Language": "zh-CN"})

    assert reply.status_code == 400
    assert remark in " ".join(Selector(reply.text).css(".notice.warn::text").getall())
