"""What someone who is handed the database can read."""

import sqlalchemy as sa


def stored_text(database):
    with database.read() as connection:
        tables = sa.inspect(connection).get_table_names()
        return str([connection.execute(sa.text(f"SELECT * FROM {table}")).all() for table in tables])
