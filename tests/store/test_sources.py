from webclassify.entities import Source
from webclassify.store.sources import delete_source, get_source, list_sources, save_source
from webclassify.watch.queries.changes import list_changes

URL = "http://www.example.gov.cn/tzgg/"


def test_saving_a_source_again_replaces_its_options(database):
    with database.write() as connection:
        first = save_source(connection, Source(URL, "通知", cookies={"sid": "1"}))
        save_source(connection, Source(URL + "#top", "公告", render=True))

        assert list_sources(connection) == [Source(URL, "公告", render=True, id=first.id)]
        assert list_changes(connection, source_urls=[URL], first_runs=False) == []


def test_deleted_source_is_gone(database):
    with database.write() as connection:
        save_source(connection, Source(URL))

        assert [delete_source(connection, URL), delete_source(connection, URL)] == [True, False]
        assert get_source(connection, URL) is None


def test_printed_source_shows_no_secret():
    source = Source(URL, headers={"Authorization": "s3cret"}, cookies={"a": "s3cret"}, proxy="http://u:s3cret@host")

    assert "s3cret" not in repr(source)
