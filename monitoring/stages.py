"""Where a term that is not yet published stands, for the office and for leaders."""

from typing import Any, NamedTuple

from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Can, Scope, scope_of
from accounts.models import Person
from campus.models import Section, Term
from evaluation import rounds
from evaluation.models import Round
from monitoring import checklist
from monitoring.checklist import Step
from scoring import results


class Stage(NamedTuple):
    title: str
    detail: str
    is_done: bool


def of_term(viewer: Person, term: Term, scope: Scope) -> dict[str, Any]:
    summative = list(rounds.within(scope).filter(term=term, kind=Round.Kind.SUMMATIVE))
    closing = max((one.ends_at for one in summative if one.state == Round.State.OPEN), default=None)
    is_closed = not closing and any(one.state == Round.State.CLOSED for one in summative)
    marks = term.sections.filter(scope.q("department")).aggregate(
        sections=Count("pk"), locked=Count("pk", filter=~Q(marks_state=Section.Marks.OPEN))
    )
    is_computed = is_closed and results.draft_of(term) is not None
    rating = _("Closed") if is_closed else _("Not yet opened")
    if closing:
        rating = _("Open until %(day)s") % {"day": timezone.localdate(closing).isoformat()}
    stages = [
        Stage(_("Collecting ratings"), rating, is_closed),
        Stage(
            _("Locking marks"),
            _("%(locked)d of %(sections)d sections") % marks,
            0 < marks["locked"] == marks["sections"],
        ),
        Stage(_("Computing scores"), _("A draft is ready") if is_computed else _("Not yet"), is_computed),
        Stage(_("Publishing"), _("Not yet"), False),
    ]
    return {
        "stages": stages,
        "stage": next(stage for stage in stages if not stage.is_done),
        "next_step": _while_open(viewer) if closing else _on_the_checklist(viewer, term),
    }


def _while_open(viewer: Person) -> Step:
    if scope_of(viewer, Can.SEE_PROGRESS):
        hint = _("A class with too few ballots gets no score.")
        return Step(_("Remind those yet to respond"), hint, reverse("chase"), False)
    return Step(
        _("Observe a class"), _("Leaders' visits count until the round closes."), reverse("classes"), False
    )


def _on_the_checklist(viewer: Person, term: Term) -> Step | None:
    return next((step for step in checklist.steps(viewer, term) if not step.is_done), None)
