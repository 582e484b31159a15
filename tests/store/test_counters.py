from concurrent.futures import ThreadPoolExecutor

from webclassify.actions.running.digests import create_digest, delete_digest
from webclassify.entities import Digest, Source
from webclassify.labelling import starter_model
from webclassify.store import models
from webclassify.store.sources import source_of
from webclassify.store.tables.watching import sources
from webclassify.watch.sources import add_sources, edit_source, remove_sources


def test_removed_sources_id_is_not_given_again_and_an_edit_takes_none(database):
    [first] = add_sources(database, [Source("http://127.0.0.1/a")])
    edit_source(database, first.url, lambda source: source)
    remove_sources(database, [first.url])

    assert [first.id, add_sources(database, [Source(first.url)])[0].id] == [1, 2]


def test_workers_that_add_the_same_sources_agree_on_their_ids(database):
    def add(_):
        with database.write() as connection:
            return tuple(source_of(connection, f"http://127.0.0.1/{number}").id for number in range(5))

    with ThreadPoolExecutor(4) as pool:
        [ids] = set(pool.map(add, range(4)))
    assert len(set(ids)) == 5


def test_row_that_the_counter_did_not_number_is_passed_over(database):
    add_sources(database, [Source("http://127.0.0.1/a")])
    with database.write() as connection:
        connection.execute(sources.update().values(id=2))

    assert add_sources(database, [Source("http://127.0.0.1/b")])[0].id == 3


def test_removed_digests_id_is_not_given_again(database):
    first = create_digest(database, Digest("d", "d.xlsx"))
    delete_digest(database, "d")

    assert create_digest(database, Digest("d", "d.xlsx")).id > first.id


def test_removed_version_of_a_model_is_not_given_again(database):
    with database.write(models.VERSION_LOCK) as connection:
        models.save(connection, "mine", starter_model())
        models.remove(connection, "mine", 1)

        assert [models.save(connection, "mine", starter_model()).name for _ in range(2)] == ["mine@2"] * 2
        assert models.load(connection, "mine", 1) is None
