"""The result database: tables, views, migrations and the frontier, the same on SQLite, PostgreSQL and MySQL."""
