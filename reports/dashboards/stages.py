"""Where a term stands on its way to publication, for the dashboard and for the office's checklist."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Scope
from campus.models import Section, Term
from evaluation.models import Round
from evaluation.rounds import lifecycle
from scoring.publication import results


class Stage(NamedTuple):
    title: str
    detail: str
    is_done: bool


class Standing(NamedTuple):
    closes_at: datetime | None  # While a summative round is open.
    is_closed: bool
    locked: int
    sections: int
    is_computed: bool

    @property
    def has_begun(self) -> bool:
        return self.is_closed or self.closes_at is not None

    @property
    def is_locked(self) -> bool:
        return 0 < self.locked == self.sections

    @property
    def stages(self) -> list[Stage]:
        rating = _("Closed") if self.is_closed else _("Not yet opened")
        if self.closes_at:
            rating = _("Open until %(day)s") % {"day": timezone.localdate(self.closes_at).isoformat()}
        marks = _("%(locked)d of %(sections)d sections") % self._asdict()
        draft = _("A draft is ready") if self.is_computed else _("Not yet")
        return [
            Stage(_("Collecting ratings"), rating, self.is_closed),
            Stage(_("Locking marks"), marks, self.is_locked),
            Stage(_("Computing scores"), draft, self.is_computed),
            Stage(_("Publishing"), _("Not yet"), False),
        ]


def standing(term: Term, scope: Scope) -> Standing:
    summative = list(lifecycle.within(scope).filter(term=term, kind=Round.Kind.SUMMATIVE))
    closes_at = max((one.ends_at for one in summative if one.state == Round.State.OPEN), default=None)
    is_closed = not closes_at and any(one.state == Round.State.CLOSED for one in summative)
    marks = term.sections.filter(scope.q("department")).aggregate(
        sections=Count("pk"), locked=Count("pk", filter=~Q(marks_state=Section.Marks.UNLOCKED))
    )
    is_computed = is_closed and results.draft_of(term) is not None
    return Standing(closes_at, is_closed, marks["locked"], marks["sections"], is_computed)
