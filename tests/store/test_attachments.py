import hashlib
import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support.attachments import RAR, docx
from tests.support.storing import store_page
from webclassify.errors import UserError
from webclassify.store import attachments
from webclassify.store.attachments import Attachment, current_attachments, keep_file, set_attachments
from webclassify.store.database import Database
from webclassify.store.file_folders import files_folder

PAGE, FILE = "http://a.example/1.html", "http://a.example/file?id=1"


def attach(database, *files):
    document_id = store_page(database, PAGE)
    with database.write() as connection:
        changed = set_attachments(connection, document_id, files)
        assert list(current_attachments(connection, document_id).values()) == list(files)
        return changed


def view(database):
    with database.read() as connection:
        return connection.execute(sa.text("SELECT * FROM attachments")).all()


def test_view_gives_the_text_and_where_the_file_is(database, tmp_path):
    data = docx("申报指南")
    attach(database, Attachment(FILE, "../指南", keep_file(database, tmp_path, data, "../指南")))
    [row] = view(database)

    assert row[:7] == (PAGE, FILE, "../指南", hashlib.sha256(data).hexdigest(), "申报指南", "docx", len(data))
    assert row.path == f"{row.sha256[:2]}/{row.sha256}/_指南.docx"
    assert Path(row.folder, row.path).read_bytes() == data


def test_view_holds_only_the_current_version(database, tmp_path):
    old, new = (Attachment(FILE, "章", keep_file(database, tmp_path, RAR + end, "章")) for end in (b"1", b"2"))

    assert [attach(database, version) for version in (old, new, new._replace(etag='"2"'))] == [True, True, False]
    assert [(row.sha256, row.unread) for row in view(database)] == [(new.sha256, "unsupported kind: rar")]
    assert attach(database)
    assert view(database) == []


def test_known_bytes_are_not_read_again_but_a_lost_file_is_put_back(database, tmp_path, monkeypatch):
    attach(database, Attachment(FILE, "章.rar", keep_file(database, tmp_path / "old", RAR, "章.rar")))
    shutil.rmtree(tmp_path / "old")
    monkeypatch.delattr(attachments, "read_attachment")
    keep_file(database, tmp_path / "new", RAR, "other.rar")
    [row] = view(database)

    assert Path(row.folder, row.path).read_bytes() == RAR


def test_folder_is_beside_the_database_unless_it_is_set(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.delenv("WEBCLASSIFY_FILES", raising=False)
    with Database.open(sqlite_url) as database:
        assert files_folder(database) == tmp_path / "result.files"
        assert files_folder(database, str(tmp_path / "other")) == tmp_path / "other"
        with pytest.raises(UserError, match="Cannot write"):
            keep_file(database, tmp_path / "result.db", RAR, "章.rar")
