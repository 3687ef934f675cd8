"""Storing a file's forms, all or none."""

from collections import defaultdict

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from accounts.models import Person
from campus.models import Term
from common.errors import Refusal
from evaluation import boxes
from evaluation.imported import ballots, ratings
from evaluation.imported.destination import Destination, round_for
from evaluation.imported.forms import FormFaults, Forms, Outcome, Target
from evaluation.imported.raters import check
from evaluation.models import Box, Party, Questionnaire, Rating, Round


def load(
    term: Term,
    questionnaire: Questionnaire,
    forms: Forms,
    *,
    replace: bool = False,
    typist: Person | None = None,
) -> Outcome:
    """Check and store `{(assignment id, party): [(rater's primary key or None, Filled), ...]}`."""
    check(term, forms, typist)
    return store(term, questionnaire, forms, replace=replace, typist=typist)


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
        _withdraw_twin(to.round, forms, replace)
    ballots.claim_for_paper(to, term, anonymous)
    named = {target: given for target, given in forms.items() if given and target[1] != Party.STUDENT}
    new_ratings, outdated = ratings.compare(to, named)
    if to.faults:
        raise FormFaults(to.faults)
    ballots.write(to, new_boxes)
    ratings.retire(ratings.on_record().filter(pk__in=outdated))
    ratings.write(to, new_ratings, typist)
    return to.outcome


def _withdraw_twin(round_: Round, forms: Forms, replace: bool) -> None:
    """The same file under another questionnaire's name would count twice. `replace` moves it here."""
    for other in Round.objects.filter(term=round_.term).exclude(imported_for="").exclude(pk=round_.pk):
        held: defaultdict[Target, list[bytes]] = defaultdict(list)
        ids = defaultdict(list)
        for model, rows in ((Box, Box.objects.all()), (Rating, ratings.on_record())):
            stored = rows.filter(subject__part__round=other).order_by("answers")
            for pk, answers, assignment, party in stored.values_list(
                "pk", "answers", "subject__assignment", "subject__part__party"
            ):
                if (assignment, party) in forms:
                    held[assignment or 0, party].append(bytes(answers))
                    ids[model].append(pk)
        if any(
            b"".join(held[key]) != boxes.pack([form[1] for form in given])[0] for key, given in forms.items()
        ):
            continue
        if Rating.with_void.filter(pk__in=ids[Rating], is_void=True).exists():
            cause = _(
                "These very ratings were already imported for the questionnaire %(name)s, and some are void. "
                "Withdraw that decision before you move them."
            )
            raise Refusal(cause % {"name": other.imported_for})
        if not replace:
            cause = _(
                "These very ratings were already imported for the questionnaire %(name)s. "
                "To move them to this one, choose to replace (--replace)."
            )
            raise Refusal(cause % {"name": other.imported_for})
        Box.objects.filter(pk__in=ids[Box]).update(
            count=0, answers=b"", comments=[], revision=F("revision") + 1
        )
        ratings.retire(Rating.objects.filter(pk__in=ids[Rating]))
