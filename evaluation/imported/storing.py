"""Checking who filled in a file's forms, and storing them, all or none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import Person
from campus.models import Assignment, Enrolment, Term
from evaluation.ballots import boxes
from evaluation.imported import ballots, duplicate_imports, ratings
from evaluation.imported.destination import Destination, Fault, FormFaults, Forms, Outcome, Target, round_for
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


def check(term: Term, forms: Forms, typist: Person | None = None) -> None:
    """Refuse forms from the wrong people. A student who has since left the section still counts as enrolled."""
    assignments = {assignment.pk: assignment for assignment in Assignment.objects.filter(section__term=term)}
    enrolled = defaultdict(set)
    for section, student in Enrolment.objects.filter(section__term=term).values_list("section", "student"):
        enrolled[section].add(student)
    faults = []
    for target, given in forms.items():
        assignment, raters = assignments[target[0]], [rater for rater, _filled in given]
        if typist and typist.pk == assignment.teacher_id and target[1] != Party.SELF:
            cause = _("These ratings are about you, so someone else must import them.")
            faults.append(Fault(target, 0, cause))
        if target[1] == Party.STUDENT:
            faults += _student_faults(target, raters, enrolled[assignment.section_id])
        else:
            faults += _observer_faults(target, raters, assignment.teacher_id)
    if faults:
        raise FormFaults(faults)


def _student_faults(target: Target, raters: Sequence[int | None], enrolled: set[int]) -> Iterator[Fault]:
    seen = set()
    for position, rater in enumerate(raters):
        if rater is not None and rater not in enrolled:
            yield Fault(target, position, _("This rater is not enrolled in the section."), True)
        elif rater is not None and rater in seen:
            cause = _("This student has already rated this teacher in this section.")
            yield Fault(target, position, cause, True)
        seen.add(rater)
    if len(raters) > len(enrolled):
        cause = _("There are more ballots (%(ballots)d) than students in this section (%(students)d).")
        yield Fault(target, len(enrolled), cause % {"ballots": len(raters), "students": len(enrolled)})
    elif len(raters) > boxes.MAX_BALLOTS:
        cause = _("A class can have at most %(limit)d ballots for one teacher.")
        yield Fault(target, boxes.MAX_BALLOTS, cause % {"limit": boxes.MAX_BALLOTS})


def _observer_faults(target: Target, raters: Sequence[int | None], teacher: int) -> Iterator[Fault]:
    for position, rater in enumerate(raters):
        if rater is None:
            yield Fault(target, position, _("Only a student's rating may leave out the rater's ID."), True)
        elif target[1] == Party.SELF and rater != teacher:
            yield Fault(target, position, _("A self-assessment must come from the teacher."), True)
        elif target[1] != Party.SELF and rater == teacher:
            cause = _("Nobody rates their own teaching, except in a self-assessment.")
            yield Fault(target, position, cause, True)
