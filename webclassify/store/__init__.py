"""The result database: tables, views, migrations and the frontier, the same on SQLite and PostgreSQL."""
