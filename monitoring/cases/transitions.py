"""The steps that a case can take. Pages offer a transition, and `make` allows it, by one declaration."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from django.db import transaction
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from accounts.access import Can, scope_of
from accounts.models import Person
from common import audit
from common.errors import Refusal
from monitoring.models import Case

SomeCase = TypeVar("SomeCase", bound=Case)


@dataclass(frozen=True, eq=False)
class Transition(Generic[SomeCase]):
    """A step from some states to another: who may take it, and what can block it."""

    name: str  # Stored in the history.
    label: StrOrPromise  # On its button.
    past_label: StrOrPromise  # In the history.
    from_states: Collection[str]
    to_state: str | None  # None leaves the state as it is.
    may: Callable[[Person, SomeCase], bool]
    blocker: Callable[[SomeCase], str | None] = lambda _case: None
    is_logged: bool = True
    needs_note: ClassVar[bool] = False

    def is_offered(self, person: Person, case: SomeCase) -> bool:
        return case.state in self.from_states and self.may(person, case)

    def check(self, case: SomeCase, actor: Person) -> None:
        if not self.may(actor, case):
            raise Refusal(not_yours())
        if case.state not in self.from_states:
            raise Refusal(too_late())
        if blocker := self.blocker(case):
            raise Refusal(blocker)

    @transaction.atomic
    def make(self, case: SomeCase, actor: Person, note: str = "", **changes: object) -> None:
        """Take the step under the case's lock, so that of two people who act at once the second is refused."""
        lock(case)
        self.check(case, actor)
        if self.needs_note and not note.strip():
            raise Refusal(_("This step needs a written reason."))
        for field, value in changes.items():
            setattr(case, field, value)
        case.state = self.to_state or case.state
        self.record(case, actor, note)

    def record(self, case: SomeCase, actor: Person, note: str = "") -> None:
        """Save the case with a new line of history.

        Administrators read the audit log, and must not learn whom a case concerns. So it gets only the case's
        number, and no step that the teacher took themselves.
        """
        case.save()
        case.history.create(transition=self.name, actor=actor, actor_name=actor.name, note=note)
        if self.is_logged and not is_about(actor, case):
            audit.record(actor, case.AUDITED_AS, f"#{case.pk}", self.past_label)


class NotedTransition(Transition[SomeCase]):
    """A transition that cannot be made without a written note, such as its reason."""

    needs_note = True


def is_about(person: Person, case: Case) -> bool:
    return case.teacher_id == person.pk


def is_over(person: Person, case: Case, ability: Can) -> bool:
    """Whether the person has the ability in the case's department. Nobody decides their own case."""
    return not is_about(person, case) and scope_of(person, ability).covers(case.department_id)


def lock(case: Case) -> None:
    case.refresh_from_db(from_queryset=type(case)._default_manager.select_for_update(no_key=True))


def not_yours() -> str:
    return _("This step is someone else's to take. Nobody decides their own case.")


def too_late() -> str:
    return _("This has moved on since you opened the page. Nothing was changed.")
