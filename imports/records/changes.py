"""Working out which rows of a table a file adds or changes, and writing just those."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, starmap
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from accounts.models import Department
from common.queries import create_with_ids
from common.sheets.cells import fold
from imports.upload import Listing, Tally, added_and_changed

BATCH_SIZE = 5000

Item = TypeVar("Item")
Values = dict[str, Any]


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Bounds both the model instances in memory and the variables in one query."""
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield batch


class Changes:
    """Changes to people, courses or sections, by code.

    `fields` may follow a relation, as `department__name`: the file names what may not be stored yet.
    """

    def __init__(self, rows: QuerySet[Any], *fields: str) -> None:
        self._model: type[Model] = rows.model
        self.stored: dict[str, Values] = {row["code"]: row for row in rows.values("pk", "code", *fields)}
        self.added: dict[str, Values] = {}
        self.changed: dict[str, Values] = {}
        self.given: set[str] = set()

    def put(self, code: str, values: Values) -> None:
        """Say what the file holds for `code`. Fields that `values` leaves out stay as they are."""
        self.given.add(code)
        if (stored := self.stored.get(code)) is None:
            self.added[code] = values
        elif differing := {field: value for field, value in values.items() if stored[field] != value}:
            self.changed.setdefault(code, {}).update(differing)

    def touch(self, code: str) -> None:
        """Count a stored row as changed for the sake of something that belongs to it."""
        if code in self.stored:
            self.changed.setdefault(code, {})

    def tally(self, label: str) -> Tally:
        added, changed = len(self.added), len(self.changed)
        return Tally(label, added, changed, len(self.given) - added - changed)

    def listings(self, label: str) -> list[Listing]:
        added = [f"{code} {values.get('name', '')}".strip() for code, values in self.added.items()]
        changed = [
            f"{code}: "
            + "; ".join(f"{self.stored[code][key] or '—'} → {new or '—'}" for key, new in values.items())
            for code, values in self.changed.items()
            if values
        ]
        return added_and_changed(label, added, changed)

    def save(self, related: Mapping[str, Mapping[str, int]], **of_new_rows: Any) -> dict[str, int]:
        """Write, and return every primary key by code. `related` gives the keys that each relation's values mean."""

        def column(field: str, value: Any) -> tuple[str, Any]:
            if field not in related:
                return field, value
            return f"{field.partition('__')[0]}_id", None if value is None else related[field][value]

        def new_row(code: str) -> Model:
            return self._model(code=code, **dict(starmap(column, self.added[code].items())), **of_new_rows)

        manager = self._model._default_manager
        keys = {code: row["pk"] for code, row in self.stored.items()}
        for codes in batches(self.added):
            rows = create_with_ids(self._model, map(new_row, codes))
            keys.update(zip(codes, (row.pk for row in rows), strict=True))
        # Only the fields that differ, so that nothing is written back which someone has edited meanwhile.
        edits = defaultdict(list)
        for code, values in self.changed.items():
            edits[tuple(starmap(column, values.items()))].append(keys[code])
        for edit, alike in edits.items():
            for batch in batches(alike):
                manager.filter(pk__in=batch).update(**dict(edit))
        return keys


class Departments:
    """Departments by name, whatever the spaces, letter case or width of its characters."""

    def __init__(self) -> None:
        self._stored = dict(Department.objects.values_list("name", "pk"))
        self._spellings = {fold(name): name for name in self._stored}
        self._given: dict[str, None] = {}

    def spell(self, name: str) -> str:
        if name not in self._stored:
            name = self._spellings.setdefault(fold(name), name)
        self._given[name] = None
        return name

    def tally(self, label: str) -> Tally:
        added = len(self._given.keys() - self._stored.keys())
        return Tally(label, added, 0, len(self._given) - added)

    def save(self) -> dict[str, int]:
        new = create_with_ids(
            Department, (Department(name=name) for name in self._given if name not in self._stored)
        )
        return self._stored | {department.name: department.pk for department in new}
