"""The office's steps through a term, each worked out from the term's own data."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from accounts import activation
from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Term
from campus.pages import term_url
from evaluation import rounds, visits
from evaluation.models import Party, Round
from monitoring import stages
from monitoring.follow_up import alerts, appeals
from monitoring.models import Alert
from monitoring.stages import Standing
from nnmodel import predictions
from scoring import results, rule_sets, visibility


class Step(NamedTuple):
    title: str
    hint: str
    url: str
    is_done: bool = False
    is_optional: bool = False  # The term goes on without it, so it is never the next step.


class Phase(NamedTuple):
    title: str
    steps: list[Step]


Offers = list[tuple[Can, Step]]


def phases(person: Person, term: Term | None) -> list[Phase]:
    """Only the steps that `person` may take."""
    roster = Step(
        _("Import the roster"),
        _("It creates the term with its sections, teachers and students."),
        _import_url("roster"),
        term is not None,
    )
    preparing = [(Can.IMPORT, roster)]
    offers = {_("Getting ready"): preparing}
    if term:
        standing = stages.standing(term, scope_of(person, Can.RUN_ROUNDS))
        is_published = results.publications_of(term).exists()
        preparing += _preparing(person, has_begun=standing.has_begun)
        offers[_("From rating to results")] = [
            *_rating(term, standing),
            *_scoring(term, standing, is_published=is_published),
        ]
        offers[_("After publication")] = _following_up(person, term, is_published=is_published)
    return [
        Phase(title, allowed)
        for title, offered in offers.items()
        if (allowed := [step for ability, step in offered if scope_of(person, ability)])
    ]


def steps(person: Person, term: Term) -> list[Step]:
    return due(phases(person, term))


def due(listed: list[Phase]) -> list[Step]:
    """The steps that the term still waits for, in order."""
    return [step for phase in listed for step in phase.steps if not (step.is_done or step.is_optional)]


def left_unpublished(person: Person, current: Term) -> list[Term]:
    """Rated since the last publication. The next term's roster often comes before they are finished."""
    rated = rounds.within(scope_of(person, Can.RUN_ROUNDS)).filter(
        kind=Round.Kind.SUMMATIVE, opens_at__isnull=False, imported_for=""
    )
    earlier = Term.objects.filter(pk__in=rated.values("term"), starts_on__lt=current.starts_on)
    if published := visibility.last_published_term():
        earlier = earlier.filter(starts_on__gt=published.starts_on)
    return list(earlier)


def _preparing(person: Person, *, has_begun: bool) -> Offers:
    """A college may have no experts, or sign in without codes, so an opened round leaves these behind."""
    observers = Step(
        _("Add the experts and leaders"),
        _("A roster has none. Import them in a people file, or give the roles under People."),
        _import_url("people"),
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


def _rating(term: Term, standing: Standing) -> Offers:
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


def _scoring(term: Term, standing: Standing, *, is_published: bool) -> Offers:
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


def _following_up(person: Person, term: Term, *, is_published: bool) -> Offers:
    """Appeals and alerts may come or not, so they are due while any waits and are never ticked off."""
    open_alerts = alerts.visible_to(person).filter(term=term, state=Alert.State.OPEN)
    answering = Step(
        _("Answer the appeals"),
        _("Teachers can appeal for some days after they get their results."),
        reverse("appeals"),
        is_optional=not (is_published and appeals.needing(person).filter(term=term).exists()),
    )
    handling = Step(
        _("Go through the alerts"),
        _("Dismiss each with a reason, or turn it into an improvement plan."),
        reverse("alerts"),
        is_optional=not (is_published and open_alerts.exists()),
    )
    printing = Step(
        _("Print the reports"),
        _("The college's is on the term dashboard. Choose a department there for its own and its teachers'."),
        results.published_url("dashboard", term),
        is_optional=True,
    )
    training = Step(
        _("Train the network"),
        _("It predicts what an expert would say of the classes that none visited."),
        reverse("models"),
        predictions.for_term(term).exists(),
        is_optional=True,
    )
    backing_up = Step(
        _("Check the backups"),
        _("They are made on the server. The system's status says when the last one was."),
        reverse("status"),
        is_optional=True,
    )
    moving_on = Step(
        _("Begin the next term"),
        _("Import its roster under the new term's name. Accounts, questionnaires and rules carry over."),
        _import_url("roster"),
        is_optional=not is_published,
    )
    return [
        (Can.DECIDE_APPEALS, answering),
        (Can.SEE_DRAFTS, handling),
        (Can.SEE_DRAFTS, printing),
        (Can.TRAIN_MODELS, training),
        (Can.SEE_STATUS, backing_up),
        (Can.IMPORT, moving_on),
    ]


def _import_url(kind: str) -> str:
    return reverse("imports", query={"kind": kind})
