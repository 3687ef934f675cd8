"""A calculation's rows as plain column values, encoded once for both the fingerprint and the database.

`bulk_create` spends longer preparing each field of each row than the whole term takes to score.
"""

import hashlib
import json
from itertools import chain
from typing import Any

from django.db import connection, models

from scoring.calculation.term_results import Calculation, Row
from scoring.models import ClassResult, MarkSheet, ResultSet, TeacherResult

ROWS_AT_ONCE = 500
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class ResultRows:
    def __init__(self, calculation: Calculation) -> None:
        self._tables: dict[type[models.Model], list[list[Any]]] = {
            TeacherResult: _encoded(TeacherResult, calculation.teachers),
            ClassResult: _encoded(ClassResult, calculation.classes),
            MarkSheet: _encoded(MarkSheet, calculation.mark_sheets),
        }

    def fingerprint(self, rules_version: int) -> str:
        digest = hashlib.sha256(str(rules_version).encode())
        for row in chain.from_iterable(self._tables.values()):
            digest.update("\0".join(map(str, row)).encode() + b"\0")
        return digest.hexdigest()

    def insert(self, result_set: ResultSet) -> None:
        quoted = connection.ops.quote_name
        with connection.cursor() as cursor:
            for model, rows in self._tables.items():
                columns = ["result_set_id", *(field.attname for field in _fields(model))]
                into = (
                    f"INSERT INTO {quoted(model._meta.db_table)} ({', '.join(map(quoted, columns))}) VALUES "
                )
                placeholders = f"({', '.join(['%s'] * len(columns))})"
                for start in range(0, len(rows), ROWS_AT_ONCE):
                    some = rows[start : start + ROWS_AT_ONCE]
                    values = [value for row in some for value in (result_set.pk, *row)]
                    cursor.execute(into + ", ".join([placeholders] * len(some)), values)
                if connection.vendor == "postgresql":
                    # Its statistics would say that the new set has no rows, and pages would get poor plans.
                    cursor.execute(f"ANALYZE (SKIP_LOCKED) {quoted(model._meta.db_table)} (result_set_id)")


def _fields(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.fields if field.name not in ("id", "result_set")]


def _encoded(model: type[models.Model], rows: list[Row]) -> list[list[Any]]:
    """A field that a row leaves out is null."""
    columns = [(field.attname, isinstance(field, models.JSONField)) for field in _fields(model)]
    return [[_to_json(row[name]) if is_json else row.get(name) for name, is_json in columns] for row in rows]
