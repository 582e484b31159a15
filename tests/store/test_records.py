import pytest
import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.store.records import Record, read_records, save_records
from webclassify.store.runs import Run
from webclassify.store.templates import list_templates, load_template, save_template
from webclassify.templates import from_data

URL = "http://example.com/prices?" + "x" * 5000


def price(run_id, key, value):
    return Record(URL, "菜价", key, {"价格": [value]}, run_id)


def test_each_run_keeps_its_last_values_for_each_key(database):
    first, second = (Run.join(database, name, "collect", {}, None).id for name in "ab")

    with database.write() as connection:
        save_records(connection, [price(first, "白菜", "1"), price(first, "萝卜", "2"), price(first, "白菜", "3")])
        save_records(connection, [price(first, "白菜", "4"), price(second, "白菜", "5")])

    with database.read() as connection:
        assert list(read_records(connection, key="白菜")) == [price(first, "白菜", "4"), price(second, "白菜", "5")]
        assert [record.key for record in read_records(connection, template="菜价", run_id=first)] == ["白菜", "萝卜"]


def test_view_shows_fields_as_json(database):
    run = Run.join(database, "market", "collect", {}, None)
    with database.write() as connection:
        save_records(connection, [price(run.id, "白菜", "1")])
        query = sa.text("SELECT url, template, records.key, run_id, crawl, fields FROM records")
        *columns, fields = connection.execute(query.columns(fields=sa.JSON)).one()

    assert columns == [URL, "菜价", "白菜", run.id, "market"]
    assert fields == {"价格": ["1"]}


def test_template_comes_back_as_last_saved_under_its_name(database):
    with database.write() as connection:
        for selector in ("h1", "h2"):
            save_template(connection, "通知", from_data({"fields": {"title": selector}}))

        assert load_template(connection, "通知") == from_data({"name": "通知", "fields": {"title": "h2"}})
        assert [saved.name for saved in list_templates(connection)] == ["通知"]
        with pytest.raises(UserError, match=r"no template named '公告'\. It has: 通知"):
            load_template(connection, "公告")
        with pytest.raises(UserError, match="one line"):
            save_template(connection, " ", from_data({"fields": {"title": "h1"}}))
