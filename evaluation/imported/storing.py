"""Storing a file's forms, all or none."""

from django.db import transaction

from accounts.models import Person
from campus.models import Term
from evaluation.imported import ballots, duplicate_imports, ratings
from evaluation.imported.destination import Destination, round_for
from evaluation.imported.forms import FormFaults, Forms, Outcome
from evaluation.models import Party, Questionnaire


@transaction.atomic
def store(
    term: Term,
    questionnaire: Questionnaire,
    forms: Forms,
    *,
    replace: bool = False,
    typist: Person | None = None,
) -> Outcome:
    """Store forms that have passed `check`. Those that differ from stored ones need `replace`."""
    to = Destination(round_for(questionnaire, term=term), questionnaire, replace)
    anonymous = {key[0]: given for key, given in forms.items() if given and key[1] == Party.STUDENT}
    new_boxes = ballots.compare(to, anonymous)
    if not to.faults:
        duplicate_imports.withdraw(to, forms)
    ballots.claim_for_paper(to, term, anonymous)
    named = {target: given for target, given in forms.items() if given and target[1] != Party.STUDENT}
    new_ratings, outdated = ratings.compare(to, named)
    if to.faults:
        raise FormFaults(to.faults)
    ballots.write(to, new_boxes)
    ratings.retire(ratings.on_record().filter(pk__in=outdated))
    ratings.write(to, new_ratings, typist)
    return to.outcome
