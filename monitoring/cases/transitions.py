"""A case's declared transitions. Pages offer a move, and `make` allows it, by the same declaration."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Person
from common import audit
from common.errors import Refusal
from monitoring.models import Case


@dataclass(frozen=True, eq=False)
class Move:
    name: str
    label: object  # On its button.
    done: object  # In the history.
    sources: Collection[str]
    target: str | None  # None leaves the state as it is.
    may: Callable[[Person, Any], bool]
    blocker: Callable[[Any], str | None] = lambda _case: None
    needs_words: bool = False
    is_logged: bool = True

    def is_offered(self, person: Person, case: Case) -> bool:
        return case.state in self.sources and self.may(person, case)


@transaction.atomic
def make(move: Move, case: Case, actor: Person, words: str = "", **changes: Any) -> None:
    """The case is read again under its lock, so that of two people who act at once the second is refused."""
    lock(case)
    check(move, case, actor)
    if move.needs_words and not words.strip():
        raise Refusal(_("This step needs a written reason."))
    for field, value in changes.items():
        setattr(case, field, value)
    case.state = move.target or case.state
    record(case, move, actor, words)


def check(move: Move, case: Case, actor: Person) -> None:
    if not move.may(actor, case):
        raise Refusal(not_yours())
    if case.state not in move.sources:
        raise Refusal(too_late())
    if blocker := move.blocker(case):
        raise Refusal(blocker)


def lock(case: Case) -> None:
    case.refresh_from_db(from_queryset=type(case)._default_manager.select_for_update(no_key=True))


def record(case: Case, move: Move, actor: Person, words: str = "") -> None:
    """Save the case with a new line of history.

    Administrators read the audit log, and must not learn whom a case concerns. So it gets only the case's number,
    and no step that the teacher took themselves.
    """
    case.history.append(
        {"move": move.name, "by": actor.name, "at": timezone.now().isoformat(), "words": words}
    )
    case.save()
    if move.is_logged and actor.pk != case.teacher_id:
        audit.record(actor, case.AUDITED_AS, f"#{case.pk}", str(move.done))


def not_yours() -> str:
    return _("This step is someone else's to take. Nobody decides their own case.")


def too_late() -> str:
    return _("This has moved on since you opened the page. Nothing was changed.")
