"""Query helpers."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery

# Stands in for the argument while a query is compiled. No real id or count is negative.
PLACEHOLDER = -987_654_321


def count_of(rows: QuerySet[Any], field: str, outer: str = "pk") -> Subquery:
    """An annotation: how many of `rows` point at this row. Unlike Count, two of them do not multiply."""
    matching = rows.filter(**{field: OuterRef(outer)}).order_by()
    return Subquery(matching.values(count=Func("pk", function="COUNT", output_field=IntegerField())))


def compiled_once(build: Callable[[int], QuerySet[Any, Any]]) -> Callable[[int], list[Any]]:
    """Run a `values_list` query of one id without building its SQL again.

    On the ballot path the ORM takes several times as long to write a query as the database takes to answer it.
    """

    @cache
    def compiled() -> tuple[Any, str, tuple[Any, ...], dict[int, Any]]:
        compiler = build(PLACEHOLDER).query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return (
            compiler,
            sql,
            tuple(parameters),
            compiler.get_converters([column[0] for column in compiler.select]),
        )

    def run(value: int) -> list[Any]:
        compiler, sql, parameters, converters = compiled()
        with connection.cursor() as cursor:
            cursor.execute(
                sql, [value if parameter == PLACEHOLDER else parameter for parameter in parameters]
            )
            return list(compiler.apply_converters(cursor.fetchall(), converters))

    return run
