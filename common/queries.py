"""Query helpers."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar
from weakref import WeakSet

from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.db.models import Func, IntegerField, Model, OuterRef, QuerySet, Subquery
from django.db.models.expressions import RawSQL
from psycopg2.extensions import AsIs

# Stands in for an argument while a query is compiled. No real id or count is negative.
PLACEHOLDER = -987_654_321

Row = TypeVar("Row", bound=Model)


def count_of(rows: QuerySet[Any], field: str, outer: str = "pk") -> Subquery:
    """An annotation: how many of `rows` point at this row. Unlike Count, two of them do not multiply."""
    matching = rows.filter(**{field: OuterRef(outer)}).order_by()
    return Subquery(matching.values(count=Func(template="COUNT(*)", output_field=IntegerField())))


def among(ids: Iterable[int]) -> RawSQL:
    """For `__in` with thousands of ids, each of which the ORM would prepare and bind on its own."""
    return RawSQL(",".join(f"{one:d}" for one in ids) or "NULL", ())


@transaction.atomic(savepoint=False)
def create_with_ids(model: type[Row], rows: Iterable[Row], batch_size: int | None = None) -> list[Row]:
    """`bulk_create` for callers that need the rows' ids, which SQLite reports only from 3.35 on."""
    created = model._base_manager.bulk_create(rows, batch_size)
    if created and created[0].pk is None:
        # SQLite has one writer, and numbers rows upwards, so the newest are ours.
        newest = model._base_manager.order_by("-pk").values_list("pk", flat=True)[: len(created)]
        for row, pk in zip(reversed(created), newest, strict=True):
            row.pk = pk
    return created


def compiled_once(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Run a query of ids or keys without building its SQL again. The rows come as lists of column values.

    On the ballot path, the ORM's writing of a query and PostgreSQL's planning of it each take several times as
    long as answering it. SQLite keeps its own plans.
    """
    name = f"{build.__module__}{build.__name__}".replace(".", "_")
    placeholders = [PLACEHOLDER - position for position in range(build.__code__.co_argcount)]
    prepared_on: WeakSet[Any] = WeakSet()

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
            if connection.vendor == "postgresql":
                if connection.connection not in prepared_on:
                    marks: list[Any] = [
                        fixed if position is None else AsIs(f"${position + 1}") for fixed, position in slots
                    ]
                    cursor.execute(f"PREPARE {name} AS {sql}", marks)
                    prepared_on.add(connection.connection)
                cursor.execute(f"EXECUTE {name}({', '.join(['%s'] * len(arguments))})", arguments)
            else:
                cursor.execute(
                    sql, [fixed if position is None else arguments[position] for fixed, position in slots]
                )
            return list(compiler.apply_converters(cursor.fetchall(), converters))

    return run
