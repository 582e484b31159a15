"""An index by which the files' folders are found whenever the database is opened."""

from alembic import op

revision = "0018_file_folders"
down_revision = "0017_run_pages"


def upgrade() -> None:
    op.create_index("ix_kept_files_folder", "kept_files", ["folder"])
