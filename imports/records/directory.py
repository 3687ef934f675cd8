"""The people that the college already has, and what a file adds to them."""

from collections import defaultdict

from django.utils.translation import gettext as _

from accounts.models import Person, Role, RoleName
from common.errors import Refusal
from common.sheets.cells import fold
from imports.records.changes import Changes, Departments, batches
from imports.records.codes import Codes
from imports.upload import Listing, Tally, added_and_changed

Grant = tuple[str, str | None]  # A role, and its department's name or None for the college.


class Directory:
    def __init__(self) -> None:
        self.people = Changes(
            Person.objects.all(),
            "name",
            "kind",
            "department__name",
            "class_name",
            "title",
            "email",
            "is_active",
        )
        self.codes = Codes(self.people.stored)
        self.departments = Departments()
        self.held: defaultdict[str, set[Grant]] = defaultdict(set)
        for code, role, department in Role.objects.values_list("person__code", "name", "department__name"):
            self.held[code].add((role, department))
        self._granted: list[tuple[str, Grant]] = []

    def identify(self, code: str, name: str, *, may_rename: bool) -> str:
        """The ID under which this person is, or will be, stored."""
        found = self.codes.find(code)
        stored = self.people.stored.get(found)
        if stored is None or stored["name"] == name or fold(stored["name"]) == fold(name):
            return found
        values = {"code": code, "found": found, "stored": stored["name"], "name": name}
        if found != code:
            raise Refusal(
                _(
                    "%(code)s looks like the ID %(found)s of “%(stored)s”, but is named “%(name)s” here. "
                    "Correct the row, or add this person on the People page first."
                )
                % values
            )
        if not may_rename:
            raise Refusal(
                _(
                    "The ID %(code)s has two names: “%(stored)s” in the records, and “%(name)s” here. "
                    "Correct the row, or correct the name by importing people."
                )
                % values
            )
        return found

    def grant(self, code: str, role: str, department: str | None = None) -> None:
        if (role, department) not in self.held[code]:
            self.held[code].add((role, department))
            self._granted.append((code, (role, department)))
            self.people.touch(code)

    def tallies(self) -> list[Tally]:
        return [self.people.tally(_("People")), self.departments.tally(_("Departments"))]

    def roles_given(self) -> list[str]:
        return [
            f"{code} {RoleName(role).label} {place or ''}".strip() for code, (role, place) in self._granted
        ]

    def listings(self) -> list[Listing]:
        return self.people.listings(_("People")) + added_and_changed(_("Roles"), self.roles_given(), [])

    def describe(self, code: str) -> str:
        return f"{self.people.stored[code]['name']} ({code})"

    def save(self) -> tuple[dict[str, int], dict[str, int]]:
        """Write, and return the primary keys of people by ID and of departments by name."""
        departments = self.departments.save()
        people = self.people.save({"department__name": departments})
        for batch in batches(self._granted):
            Role.objects.bulk_create(
                Role(person_id=people[code], name=role, department_id=departments[place] if place else None)
                for code, (role, place) in batch
            )
        return people, departments
