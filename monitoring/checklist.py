"""The office's steps through a term, each worked out from the term's own data."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from accounts import activation
from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Term
from campus.pages import term_url
from monitoring import stages
from nnmodel import predictions
from scoring import results


class Step(NamedTuple):
    title: str
    hint: str
    url: str
    is_done: bool


def steps(person: Person, term: Term | None) -> list[Step]:
    """Only the steps that `person` may take."""
    roster = Step(
        _("Import the roster"),
        _("It creates the term with its sections, teachers and students."),
        reverse("imports", query={"kind": "roster"}),
        term is not None,
    )
    listed = [(Can.IMPORT, roster), *(_within_term(person, term) if term else [])]
    return [step for ability, step in listed if scope_of(person, ability)]


def _within_term(person: Person, term: Term) -> list[tuple[Can, Step]]:
    standing = stages.standing(term, scope_of(person, Can.RUN_ROUNDS))
    is_closed = standing.is_closed
    return [
        (
            Can.ISSUE_CODES,
            Step(
                _("Hand out activation codes"),
                _("People need one to set their password."),
                reverse("codes"),
                is_closed or not activation.without_code(activation.awaiting_activation(person)).exists(),
            ),
        ),
        (
            Can.RUN_ROUNDS,
            Step(
                _("Open a round"),
                _("Students, peers, experts and leaders can then rate."),
                term_url("rounds", term),
                is_closed or standing.closes_at is not None,
            ),
        ),
        (
            Can.RUN_ROUNDS,
            Step(
                _("Close the round"),
                _("Ballots can be read only once their boxes are sealed."),
                term_url("rounds", term),
                is_closed,
            ),
        ),
        (
            Can.MANAGE_MARKS,
            Step(
                _("Import and lock the marks"),
                _("A teacher sees their results only when their marks are locked."),
                term_url("mark-sheets", term),
                standing.is_locked,
            ),
        ),
        (
            Can.SEE_DRAFTS,
            Step(
                _("Compute the scores"),
                _("Look the draft over on the term dashboard."),
                term_url("dashboard", term),
                standing.is_computed,
            ),
        ),
        (
            Can.PUBLISH,
            Step(
                _("Publish the results"),
                _("Teachers and leaders then see a copy that never changes."),
                term_url("publish", term),
                results.publications_of(term).exists(),
            ),
        ),
        (
            Can.TRAIN_MODELS,
            Step(
                _("Train the network (optional)"),
                _("It predicts what an expert would say of the classes that none visited."),
                reverse("models"),
                predictions.for_term(term).exists(),
            ),
        ),
    ]
