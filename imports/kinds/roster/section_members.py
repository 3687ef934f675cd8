"""Who teaches or attends each section of a term, and whom a roster adds or leaves out."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Model
from django.utils import timezone
from django_stubs_ext import StrOrPromise

from campus.models import Term
from common.queries import batches
from imports.upload import ChangeCount, Listing, added_and_changed


class SectionMembers:
    """A term's teaching assignments or enrolments, by the section's code and the person's ID."""

    def __init__(self, model: type[Model], person_field: str, term: Term | None) -> None:
        self._model, self._person_field = model, person_field
        self.current: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._ended: dict[tuple[str, str], int] = {}
        rows = model._default_manager.filter(section__term=term) if term else model._default_manager.none()
        stored = rows.values_list("section__code", f"{person_field}__code", "pk", "ended_at")
        for section, person, pk, ended_at in stored.iterator():
            if ended_at:
                self._ended[section, person] = pk
            else:
                self.current[section][person] = pk
        self.resumed: list[int] = []
        self._added: list[tuple[str, str]] = []
        self._unchanged = 0
        self.missing: list[tuple[str, str]] = []
        self._ending: list[int] = []

    def put(self, section: str, people: Collection[str]) -> None:
        if people:  # A file that lists nobody for a section says nothing about who has left it.
            self.missing += [(section, person) for person in self.current[section] if person not in people]
        for person in people:
            if person in self.current[section]:
                self._unchanged += 1
            elif (section, person) in self._ended:
                self.resumed.append(self._ended[section, person])
            else:
                self._added.append((section, person))

    def end_missing(self) -> None:
        """End those whom the file leaves out. They are not deleted: their ballots and marks stay."""
        self._ending = [self.current[section][person] for section, person in self.missing]

    def listings(self, label: str) -> list[Listing]:
        return added_and_changed(label, [f"{section}: {person}" for section, person in self._added], [])

    def count(self, label: StrOrPromise) -> ChangeCount:
        return ChangeCount(label, len(self._added), len(self.resumed), self._unchanged, len(self._ending))

    def save(self, sections: Mapping[str, int], people: Mapping[str, int]) -> None:
        manager, person_column = self._model._default_manager, f"{self._person_field}_id"
        for pairs in batches(self._added):
            manager.bulk_create(
                self._model(section_id=sections[section], **{person_column: people[person]})
                for section, person in pairs
            )
        for keys in batches(self.resumed):
            manager.filter(pk__in=keys).update(ended_at=None)
        for keys in batches(self._ending):
            manager.filter(pk__in=keys).update(ended_at=timezone.now())
