import pytest
import sqlalchemy as sa

from tests.support.site import STORIES, article
from tests.support.storing import store_page
from webclassify.dedup import Sketch
from webclassify.errors import UserError
from webclassify.page import read_page
from webclassify.store.documents import Body, DocumentWriter, load_bodies, page_columns, save_document
from webclassify.store.duplicates import Original, OriginalFinder, find_original, require_scheme
from webclassify.store.tables.base import now


def store(connection, name, story, parts=()):
    page = read_page(article(story).encode(), f"http://a.example/{name}")
    row, sketch = (
        page_columns(page) | {"fetched_at": now(), "keywords": "", "label": "体育"},
        Sketch(page.title, page.text),
    )
    return save_document(connection, row, sketch, find_original(connection, row["key"], sketch), parts)


def originals(connection):
    rows = connection.execute(sa.text("SELECT url, duplicate_of FROM pages"))
    return {url[-1]: original and original[-1] for url, original in rows}


def test_page_stored_again_is_no_copy_of_itself_or_of_its_copy(database):
    with database.write() as connection:
        for name in "aba":
            store(connection, name, STORIES[0])

        assert originals(connection) == {"a": None, "b": "a"}


def test_rewritten_page_is_indexed_by_its_new_text(database):
    with database.write() as connection:
        for name, number in [("a", 0), ("a", 1), ("b", 0), ("c", 1)]:
            store(connection, name, STORIES[number])

        assert originals(connection) == {"a": None, "b": None, "c": "a"}


def test_corrected_label_outlasts_a_new_crawl_of_the_page(database):
    with database.write() as connection:
        store(connection, "a", STORIES[0])
        connection.execute(sa.text("UPDATE documents SET corrected_label = '娱乐'"))
        store(connection, "a", STORIES[0])

        assert connection.scalar(sa.text("SELECT label FROM pages")) == "娱乐"


def test_raw_bytes_come_back_as_they_went_in(database):
    parts = [Body("http://a.example/1", "text/html", bytes(range(256))), Body("http://a.example/2", "", b"")]
    with database.write() as connection:
        store(connection, "a", STORIES[0], parts[:1])
        store(connection, "a", STORIES[0], parts)
        document_id = store(connection, "a", STORIES[0])

        assert load_bodies(connection, document_id) == parts


def test_page_that_comes_twice_among_pages_written_together_keeps_its_later_text_and_bytes(database):
    with database.write() as connection:
        writer, ids = DocumentWriter(connection, ()), []
        for name, story in zip("aba", STORIES, strict=False):
            body = Body(f"http://a.example/{name}", "text/html", article(story).encode())
            page = read_page(body.data, body.url)
            row = page_columns(page) | {"fetched_at": now(), "keywords": ""}
            ids.append(writer.save(row, Sketch(page.title, page.text), None, [body]))
        writer.finish()

        lengths = dict(connection.execute(sa.text("SELECT document_id, length FROM page_traits")).all())
        assert (ids[0], set(lengths)) == (ids[2], set(ids))
        assert (lengths[ids[0]], load_bodies(connection, ids[0])) == (len(page.text), [body])
        assert set(connection.scalars(sa.text("SELECT document_id FROM search_queue"))) == set(ids)


def test_finder_sees_what_was_stored_before_it_and_what_it_is_told_of(database):
    earlier, later, absent = (Sketch("", read_page(article(story).encode()).text) for story in STORIES[:3])
    with database.write() as connection:
        first = store(connection, "a", STORIES[0])
        finder = OriginalFinder(connection, [earlier, later, absent])
        second = store(connection, "b", STORIES[1])
        finder.expect(later)

        found = [finder.find(0, sketch) for sketch in (earlier, later, absent)]

    assert [original and original.id for original in found] == [first, second, None]


def test_index_of_another_scheme_is_refused(database):
    with database.write() as connection:
        require_scheme(connection)
        connection.execute(sa.text("UPDATE formats SET version = '2: other'"))

        with pytest.raises(UserError, match="unknown format"):
            require_scheme(connection)


def test_copy_stands_alone_once_its_original_says_something_else(database):
    first, other = ("".join(story.paragraphs) for story in STORIES[:2])
    original = Original(store_page(database, "http://a.example/1", text=first), "http://a.example/1")
    store_page(database, "http://b.example/1", text=first, original=original)

    store_page(database, "http://a.example/1", text=other)

    with database.read() as connection:
        assert connection.scalars(sa.text("SELECT duplicate_of FROM pages")).all() == [None, None]
