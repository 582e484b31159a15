"""Alembic scripts. Each file of ``versions`` is named as its revision, and their names sort in order."""
