"""What the office must do to bring a term to publication, worked out from its own data."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Can, scope_of
from accounts.models import Person
from accounts.sign_in import activation
from campus.models import Term
from campus.term_pages import term_url
from evaluation.models import Party
from evaluation.observations import visits
from reports.dashboards import stages
from reports.dashboards.stages import Standing
from scoring.publication import results
from scoring.rules import rule_sets


class Step(NamedTuple):
    title: str
    hint: str
    url: str
    is_done: bool = False
    is_optional: bool = False  # The term goes on without it, so it is never the next step.

    @property
    def is_due(self) -> bool:
        return not (self.is_done or self.is_optional)


Offers = list[tuple[Can, Step]]


def still_due(person: Person, term: Term) -> list[Step]:
    """The steps to publication that the term still waits for, of those that `person` may take."""
    standing = stages.standing(term, scope_of(person, Can.RUN_ROUNDS))
    offers = [
        *preparing_steps(person, has_begun=standing.has_begun),
        *rating_steps(term, standing),
        *scoring_steps(term, standing, is_published=results.publications_of(term).exists()),
    ]
    return [step for ability, step in offers if step.is_due and scope_of(person, ability)]


def preparing_steps(person: Person, *, has_begun: bool) -> Offers:
    """A college may have no experts, or sign in without codes, so an opened round leaves these behind."""
    observers = Step(
        _("Add the experts and leaders"),
        _("A roster has none. Import them in a people file, or give the roles under People."),
        import_url("people"),
        all(visits.observers(party).exists() for party in (Party.EXPERT, Party.LEADER)),
        is_optional=has_begun,
    )
    codes = Step(
        _("Hand out activation codes"),
        _("People need one to set their password."),
        reverse("codes"),
        not activation.without_code(activation.awaiting_activation(person)).exists(),
        is_optional=has_begun,
    )
    return [(Can.IMPORT, observers), (Can.ISSUE_CODES, codes)]


def rating_steps(term: Term, standing: Standing) -> Offers:
    rules = Step(
        _("Check the scoring rules"),
        _("Set the parties' weights and the bands to your college's own, at any time before publication."),
        reverse("rules"),
        rule_sets.current().version > 1,
        is_optional=True,
    )
    opening = Step(
        _("Open a summative round"),
        _("Students, peers, experts and leaders can then rate. A formative round before it is optional."),
        term_url("rounds", term),
        standing.has_begun,
    )
    arranging = Step(
        _("Arrange the visits"),
        _("Set quotas, or assign observers. They can also visit unannounced while a round is open."),
        term_url("visits", term),
        standing.is_closed,
        is_optional=True,
    )
    closing = Step(
        _("Close the round"),
        _("It closes by itself on time. Before then, remind the students and type in any paper forms."),
        term_url("rounds", term),
        standing.is_closed,
    )
    return [
        (Can.EDIT_RULES, rules),
        (Can.RUN_ROUNDS, opening),
        (Can.ARRANGE_VISITS, arranging),
        (Can.RUN_ROUNDS, closing),
    ]


def scoring_steps(term: Term, standing: Standing, *, is_published: bool) -> Offers:
    locking = Step(
        _("Import and lock the marks"),
        _("A teacher sees their results only when their marks are locked."),
        term_url("mark-sheets", term),
        standing.is_locked,
    )
    computing = Step(
        _("Compute the scores"),
        _("Look the draft over on the term dashboard."),
        term_url("dashboard", term),
        standing.is_computed or is_published,
    )
    publishing = Step(
        _("Publish the results"),
        _("Teachers and leaders then see a copy that never changes."),
        term_url("publish", term),
        is_published,
    )
    return [(Can.MANAGE_MARKS, locking), (Can.SEE_DRAFTS, computing), (Can.PUBLISH, publishing)]


def import_url(kind: str) -> str:
    return reverse("imports", query={"kind": kind})
