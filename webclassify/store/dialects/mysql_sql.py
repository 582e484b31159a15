"""Write the store's statements and tables in MySQL's words."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.mysql.base import MySQLCompiler, MySQLDDLCompiler, MySQLTypeCompiler
from sqlalchemy.sql import operators, visitors

from webclassify.store.dialects.mysql_connection import collation

# A key needs a width, and all of an index may have 768 characters. Other texts are indexed by their beginning.
KEY_WIDTH = 300  # a host and its port fit
# These are no keys, but queries take them from an index, or its order, which needs the whole of them.
WIDTHS = {
    "frontier.state": 20,
    "frontier.host": KEY_WIDTH,
    "documents.site": KEY_WIDTH,
    "documents.published_at": 40,
    "documents.label": 200,
    "documents.corrected_label": 200,
    "kept_files.folder": 760,
}


def install(dialect: Any) -> None:
    """For one engine only, so that a program's own use of MySQL stays as it is."""
    dialect.statement_compiler, dialect.ddl_compiler = _Statements, _Tables
    dialect.type_compiler = dialect.type_compiler_instance = _Types(dialect)


class _Statements(MySQLCompiler):
    def visit_on_conflict_do_nothing(self, clause: Any, **options: Any) -> str:
        """INSERT IGNORE would pass over every other error too."""
        table = self.current_executable.table
        key = self.preparer.format_column(table.primary_key.columns[0], use_table=True)
        return f"ON DUPLICATE KEY UPDATE {key} = {key}"

    def visit_on_conflict_do_update(self, clause: Any, **options: Any) -> str:
        """An assignment sees those before it. So one that reads the stored row goes first."""
        table = self.current_executable.table
        assignments = []
        for name, value in sorted(clause.update_values_to_set.items(), key=lambda pair: not _reads(pair[1], table)):
            column = table.c[name]
            if isinstance(value, sa.BindParameter) and isinstance(value.type, sa.types.NullType):
                value = value._with_binary_element_type(column.type)
            written = self.process(value.self_group(), **options | {"use_schema": False})
            assignments.append(f"{self.preparer.format_column(column)} = {written}")
        return f"ON DUPLICATE KEY UPDATE {', '.join(assignments)}"

    def visit_column(self, column: Any, *arguments: Any, **options: Any) -> str:
        if getattr(column.table, "name", None) == "excluded":
            return f"VALUES({self.preparer.format_column(column)})"
        return super().visit_column(column, *arguments, **options)

    def returning_clause(self, stmt: Any, returning_cols: Any, **options: Any) -> str:
        """See ``MySQL.updated``."""
        return "" if stmt.is_update else super().returning_clause(stmt, returning_cols, **options)

    def visit_nulls_last_op_unary_modifier(self, unary: Any, _: object, **options: Any) -> str:
        """Null is the least value here."""
        order, modifier = unary.element, getattr(unary.element, "modifier", None)
        is_null = self.process((order.element if modifier else order).is_(None), **options)
        return f"{'' if modifier is operators.desc_op else f'{is_null}, '}{self.process(order, **options)}"

    def visit_length_func(self, function: Any, **options: Any) -> str:
        """Its LENGTH counts bytes."""
        return f"char_length{self.function_argspec(function, **options)}"


class _Tables(MySQLDDLCompiler):
    def post_create_table(self, table: sa.Table) -> str:
        """Whatever the database's own defaults are."""
        return f" ENGINE=InnoDB ROW_FORMAT=DYNAMIC COLLATE={collation(is_mariadb=self.dialect.is_mariadb)}"

    def get_column_default_string(self, column: sa.Column[Any]) -> str | None:
        """A long text's default must be an expression."""
        default = super().get_column_default_string(column)
        return f"({default})" if default and default.startswith("'") else default


class _Types(MySQLTypeCompiler):
    def visit_text(self, type_: Any, type_expression: Any = None, **_: Any) -> str:
        column = type_expression
        if not isinstance(column, sa.Column):
            return "LONGTEXT"
        unique = (one for one in column.table.constraints if isinstance(one, sa.UniqueConstraint))
        is_key = column.primary_key or column.foreign_keys or any(column.name in one.columns for one in unique)
        width = KEY_WIDTH if is_key else WIDTHS.get(f"{column.table.name}.{column.name}")
        return f"VARCHAR({width})" if width else "LONGTEXT"

    def visit_JSON(self, type_: Any, **_: Any) -> str:
        """MySQL's own type would sort an object's keys, and with them a record's fields."""
        return "LONGTEXT"

    def visit_large_binary(self, type_: Any, **_: Any) -> str:
        return "LONGBLOB"

    def visit_datetime(self, type_: Any, **_: Any) -> str:
        return "DATETIME(6)"


def _reads(value: Any, table: sa.Table) -> bool:
    return any(getattr(part, "table", None) is table for part in visitors.iterate(value))
