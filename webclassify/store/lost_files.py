"""Have what is missing from the disk, or from a page's row, fetched again."""

from collections.abc import Collection
from pathlib import Path

import sqlalchemy as sa

from webclassify.store.file_folders import is_there
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier
from webclassify.store.tables.documents import bodies, crawl_pages, documents

_FILES = (
    sa.select(*page_files.c["document_id", "url"], *kept_files.c["folder", "path"])
    .join_from(page_files, kept_files)
    .where(page_files.c.replaced_at.is_(None))
)


def lost_urls(connection: sa.Connection, document_id: int) -> set[str]:
    files = connection.execute(_FILES.where(page_files.c.document_id == document_id))
    return {file.url for file in files if not is_there(file.folder, file.path)}


def is_whole(connection: sa.Connection, document_id: int | None) -> bool:
    """Whether a 304 would do for the page: its raw bytes and its files are there."""
    has_bytes = connection.scalar(sa.select(bodies.c.part).where(bodies.c.document_id == document_id).limit(1))
    return bool(document_id and has_bytes and not lost_urls(connection, document_id))


def make_lost_files_due(connection: sa.Connection, crawl_id: int, kinds: Collection[str], folder: Path) -> None:
    """Have the crawl read again its pages whose files of these kinds are lost, unless those have failed since."""
    query = _FILES.join(crawl_pages, crawl_pages.c.document_id == page_files.c.document_id)
    query = query.where(crawl_pages.c.crawl_id == crawl_id)
    if connection.dialect.name != "sqlite":  # another folder may be on another machine
        query = query.where(kept_files.c.folder == str(folder))
    if not (lost := [file for file in connection.execute(query) if not is_there(file.folder, file.path)]):
        return
    own = frontier.c.crawl_id == crawl_id
    failed = set(connection.scalars(sa.select(frontier.c.url).where(own, frontier.c.state == "missing")))
    for file in (file for file in lost if file.url not in failed):
        page = connection.execute(
            sa.select(*documents.c["key", "media"]).where(documents.c.id == file.document_id)
        ).one()
        if any(medium["url"] == file.url and medium["kind"] in kinds for medium in page.media):
            was_kept = (frontier.c.key == page.key) & frontier.c.outcome.in_(["stored", "unchanged"])
            connection.execute(frontier.update().where(own, was_kept, frontier.c.state == "done").values(due_at=now()))
