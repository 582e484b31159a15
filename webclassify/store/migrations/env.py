"""Alembic's entry: run on the connection, and in the transaction, that ``store.migrate`` hands over."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
