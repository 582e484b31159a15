"""The recipes of docs/database.md do what it says."""

import re

import pytest
import sqlalchemy as sa

from tests.support.attachments import PNG
from tests.support.crawling import ROOT
from tests.support.storing import store_page
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.duplicates import Original
from webclassify.store.records import Record, save_records
from webclassify.store.runs import Run

PAGE = (ROOT / "docs" / "database.md").read_text("utf-8")
URL = "http://a.example/1"


def recipes(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.partition("## Recipes")[2], re.S)


@pytest.fixture
def filled(database, tmp_path):
    first = store_page(database, URL, label="三农", score=0.5, published_at="2024-03-05")
    store_page(database, f"{URL}/copy", published_at="2024-04-01", original=Original(first, URL))
    seal = Attachment(f"{URL}/seal", "章.png", keep_file(database, tmp_path, PNG, "章.png", is_illustration=True))
    run = Run.join(database, "prices", "collect", {}, None)
    with database.write() as connection:
        set_attachments(connection, first, [seal])
        save_records(connection, [Record(URL, "prices", "茶", {"price": ["8.5"]}, run.id)])
    return database


def test_sql_recipes(filled, tmp_path):
    with filled.read() as connection:
        results = [connection.execute(sa.text(query)).all() for query in recipes("sql")]

    assert results == [
        [("2024-03", "三农", 1)],
        [("通知", 1)],
        [(URL, "通知", "三农", 0.5)],
        [("通知", "unsupported kind: png", str(next(tmp_path.rglob("章.png"))))],
    ]


def test_pandas_recipes(filled, db_url):
    names = {}
    code = "".join(recipes("python")).replace("sqlite:///webclassify.db", db_url)
    if db_url.startswith("mysql"):
        code = code.replace(" key, CAST(fields AS TEXT) AS fields", " records.key, fields")
    exec(code, names)

    assert names["by_month"].to_dict() == {"三农": {"2024-03": 1}}
    assert names["prices"]["茶"].tolist() == [8.5]
