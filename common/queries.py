"""Query helpers."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery

# Stands in for an argument while a query is compiled. No real id or count is negative.
PLACEHOLDER = -987_654_321


def count_of(rows: QuerySet[Any], field: str, outer: str = "pk") -> Subquery:
    """An annotation: how many of `rows` point at this row. Unlike Count, two of them do not multiply."""
    matching = rows.filter(**{field: OuterRef(outer)}).order_by()
    return Subquery(matching.values(count=Func("pk", function="COUNT", output_field=IntegerField())))


def compiled_once(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Run a query of ids or keys without building its SQL again. The rows come as lists of column values.

    On the ballot path the ORM takes several times as long to write a query as the database takes to answer it.
    """
    placeholders = [PLACEHOLDER - position for position in range(build.__code__.co_argcount)]

    @cache
    def compiled() -> tuple[Any, str, list[tuple[Any, int | None]], dict[int, Any]]:
        compiler = build(*placeholders).query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        positions = {str(placeholder): position for position, placeholder in enumerate(placeholders)}
        slots = [(parameter, positions.get(str(parameter))) for parameter in parameters]
        return compiler, sql, slots, compiler.get_converters([column[0] for column in compiler.select])

    def run(*arguments: int | str) -> list[Any]:
        compiler, sql, slots, converters = compiled()
        with connection.cursor() as cursor:
            cursor.execute(
                sql, [fixed if position is None else arguments[position] for fixed, position in slots]
            )
            return list(compiler.apply_converters(cursor.fetchall(), converters))

    return run
