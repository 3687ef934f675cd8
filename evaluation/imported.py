"""Ratings that were collected elsewhere: on paper, on a survey site or in earlier years.

They share one closed, counting round per term and questionnaire name. `load` does it all; a caller with a
large file calls `check` outside its transaction and `store` inside.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Person
from campus.models import Assignment, Enrolment, Term
from common.errors import Refusal
from evaluation import boxes, questionnaires, released, rounds, swaps
from evaluation.answers import Filled
from evaluation.models import Box, Comment, Party, Questionnaire, Rating, Round, Subject

Target = tuple[int, str]  # A teaching assignment's id, and the party that rated it.
Form = tuple[int | None, Filled]  # The rater's primary key, which a student's form may lack.
Forms = Mapping[Target, Sequence[Form]]


class Fault(NamedTuple):
    target: Target
    position: int  # Of the form, among its target's.
    cause: str
    is_about_rater: bool = False


class FormFaults(Refusal):
    def __init__(self, faults: Collection[Fault]) -> None:
        self.faults = faults
        super().__init__(*(fault.cause for fault in faults))


@dataclass
class Counts:
    """How many of the forms given were added, changed and unchanged, and how many stored ones made way."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0


@dataclass
class Outcome:
    ballots: Counts = field(default_factory=Counts)
    ratings: Counts = field(default_factory=Counts)
    closed_online: int = 0  # Empty online boxes that were sealed in favour of these ballots.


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
            faults.append(
                Fault(target, 0, _("These ratings are about you, so someone else must import them."))
            )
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
            yield Fault(
                target, position, _("This student has already rated this teacher in this section."), True
            )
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
            yield Fault(
                target, position, _("Nobody rates their own teaching, except in a self-assessment."), True
            )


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
    hold(questionnaire)
    now = timezone.now()
    round_ = Round.objects.select_for_update(no_key=True).get_or_create(
        term=term,
        imported_for=questionnaire.name,
        defaults={"name": questionnaire.name, "opens_at": now, "closes_at": now},
    )[0]
    writer = _Writer(round_, questionnaire, replace)
    ballots = {key[0]: given for key, given in forms.items() if given and key[1] == Party.STUDENT}
    new_boxes = writer.compare_ballots(ballots)
    if not writer.faults:
        _withdraw_twin(round_, forms, replace)
    writer.claim_for_paper(term, ballots)
    named = {target: given for target, given in forms.items() if given and target[1] != Party.STUDENT}
    new_ratings, outdated = writer.compare_ratings(named)
    if writer.faults:
        raise FormFaults(writer.faults)
    writer.write_boxes(new_boxes)
    _replace(_on_record().filter(pk__in=outdated))
    writer.write_ratings(new_ratings, typist)
    return writer.outcome


def hold(questionnaire: Questionnaire) -> None:
    """An edit rewrites a questionnaire that has no ballots yet, so it must wait for those on their way."""
    if not Questionnaire.objects.filter(pk=questionnaire.pk).select_for_update(no_key=True):
        raise Refusal(_("The questionnaire has just been changed. Import the ratings again."))


def vectors_as(questionnaire: Questionnaire, version_id: UUID, packed: bytes | memoryview) -> list[bytes]:
    """Stored answer vectors in the questionnaire's order. None fit if their keys or scales were others."""
    then = [(question.key, question.top) for question in questionnaires.by_id(version_id).questions]
    now = [(question.key, question.top) for question in questionnaire.questions]
    vectors = [bytes(packed[start : start + len(then)]) for start in range(0, len(packed), len(then))]
    if then == now:
        return vectors
    if set(then) != set(now):
        return []
    order = [then.index(question) for question in now]
    return [bytes(vector[position] for position in order) for vector in vectors]


def _on_record() -> QuerySet[Rating]:
    """Those that the office has voided too, or importing the same file again would bring them back."""
    return Rating.with_void.exclude(verdict=Rating.Verdict.RETYPED)


def _replace(ratings: QuerySet[Rating]) -> None:
    ratings.update(is_void=True, verdict=Rating.Verdict.RETYPED)


def _withdraw_twin(round_: Round, forms: Forms, replace: bool) -> None:
    """The same file under another questionnaire's name would count twice. `replace` moves it here."""
    for other in Round.objects.filter(term=round_.term).exclude(imported_for="").exclude(pk=round_.pk):
        held: defaultdict[Target, list[bytes]] = defaultdict(list)
        ids = defaultdict(list)
        for model, rows in ((Box, Box.objects.all()), (Rating, _on_record())):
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
        _replace(Rating.objects.filter(pk__in=ids[Rating]))


class _Writer:
    """Compares forms with what the round holds under any version of the questionnaire, and writes the rest."""

    def __init__(self, round_: Round, questionnaire: Questionnaire, replace: bool) -> None:
        self.round, self.questionnaire, self.replace = round_, questionnaire, replace
        self.outcome = Outcome()
        self.faults: list[Fault] = []

    def compare_ballots(self, ballots: Mapping[int, Sequence[Form]]) -> dict[int, list[Filled]]:
        """The ballots of the boxes that must be written, by assignment id."""
        held = rounds.boxes_of(self.round).filter(subject__assignment__in=list(ballots))
        comments = defaultdict(list)
        for box_id, text in Comment.objects.filter(box__in=held, revision=F("box__revision")).values_list(
            "box", "text"
        ):
            comments[box_id].append(text)
        stored = {box.subject.assignment_id: box for box in held.select_related("subject")}
        counts, changed = self.outcome.ballots, {}
        for assignment, given in ballots.items():
            filled = [form[1] for form in given]
            if (box := stored.get(assignment)) is None:
                counts.added += len(filled)
            elif boxes.pack(filled) == (
                b"".join(sorted(vectors_as(self.questionnaire, box.questionnaire_id, box.answers))),
                sorted(box.comments + comments[box.pk]),
            ):
                counts.unchanged += len(filled)
                continue
            elif self.replace or box.is_void or not box.count:
                counts.changed += len(filled)
                counts.removed += box.count
            else:
                cause = _(
                    "Different ballots were already imported for this teacher and section (%(count)d of them). "
                    "To swap them all for this file's, choose to replace (--replace)."
                )
                self.faults.append(Fault((assignment, Party.STUDENT), 0, cause % {"count": box.count}))
            changed[assignment] = filled
        incoming = {
            assignment: swaps.Incoming(
                self.questionnaire, [one.answers for one in filled], self.replace or assignment in stored
            )
            for assignment, filled in changed.items()
        }
        self.faults += [
            Fault((assignment, Party.STUDENT), 0, cause)
            for assignment, cause in swaps.faults(self.round, incoming)
        ]
        return changed

    def claim_for_paper(self, term: Term, assignments: Iterable[int]) -> None:
        """A class rates online or on paper, never both. The lock is the one that a submit takes."""
        parts = released.counting_parts(term).filter(party=Party.STUDENT, round__imported_for="")
        online = Box.objects.filter(subject__part__in=parts, subject__assignment__in=list(assignments))
        locked = online.order_by("pk").select_for_update(of=["self"])
        for assignment, count, name in locked.values_list(
            "subject__assignment", "count", "subject__part__round__name"
        ):
            if count:
                cause = _("This class has already rated this teacher online, in the round “%(round)s”.")
                self.faults.append(Fault((assignment, Party.STUDENT), 0, cause % {"round": name}))
        self.outcome.closed_online = online.filter(is_sealed=False).update(is_sealed=True)

    def compare_ratings(self, named: Forms) -> tuple[dict[Target, Sequence[Form]], set[int]]:
        """The named forms that must be written, and the ids of the stored ratings that they replace."""
        stored: defaultdict[Target, list[Form]] = defaultdict(list)
        ids = defaultdict(set)
        voided: defaultdict[Target, dict[Form, int]] = defaultdict(dict)
        for rating in _on_record().filter(subject__part__round=self.round).select_related("subject__part"):
            target = (rating.subject.assignment_id or 0, rating.subject.part.party)
            answers = b"".join(vectors_as(self.questionnaire, rating.questionnaire_id, rating.answers))
            stored[target].append((rating.rater_id, Filled(answers, rating.comment)))
            ids[target].add(rating.pk)
            if rating.is_void:
                voided[target][stored[target][-1]] = rating.pk
        counts, outdated, kept = self.outcome.ratings, set(), set()
        new: dict[Target, Sequence[Form]] = {}
        for target, given in named.items():
            known = {rater for rater, _filled in stored[target]}
            gone, come = Counter(stored[target]) - Counter(given), Counter(given) - Counter(stored[target])
            new[target] = [form for form in given if form[0] not in known]
            changed = come.total() - len(new[target])
            counts.added += len(new[target])
            counts.changed += changed
            counts.unchanged += len(given) - come.total()
            if not self.replace:
                self._refuse_raters(target, given, {rater for rater, _filled in gone + come} & known)
            elif gone or changed:
                counts.removed += gone.total()
                new[target] = [form for form in given if form not in voided[target]]
                kept |= {pk for form, pk in voided[target].items() if form in given}
                outdated |= ids[target]
        return new, outdated - kept

    def _refuse_raters(self, target: Target, given: Sequence[Form], differing: set[int | None]) -> None:
        for position, (rater, _filled) in enumerate(given):
            if rater in differing:
                cause = _(
                    "Different ratings from this rater were already imported. To swap all of this party's "
                    "ratings of this teacher and section for this file's, choose to replace (--replace)."
                )
                self.faults.append(Fault(target, position, cause, True))

    def write_boxes(self, ballots: Mapping[int, list[Filled]]) -> None:
        if not ballots:
            return
        # A box that is swapped moves to the part of the version in use, so that a class never has two.
        swapped = Subject.objects.filter(
            part__round=self.round, part__party=Party.STUDENT, assignment__in=list(ballots)
        )
        Box.objects.filter(subject__in=swapped).update(revision=F("revision") + 1)
        swapped.update(part=rounds.add_part(self.round, Party.STUDENT, self.questionnaire))
        rows = []
        for assignment, subject in self._subjects(Party.STUDENT, ballots).items():
            box = Box(subject_id=subject, questionnaire=self.questionnaire, is_paper=True)
            box.answers, box.comments = boxes.pack(ballots[assignment])
            box.count, box.deadline = len(ballots[assignment]), self.round.closes_at
            rows.append(box)
        content = ["questionnaire", "count", "answers", "comments", "is_sealed"]
        Box.objects.bulk_create(
            rows, 500, update_conflicts=True, unique_fields=["subject"], update_fields=content
        )
        boxes.seal(rounds.boxes_of(self.round))

    def write_ratings(self, named: Forms, typist: Person | None) -> None:
        for party in Party.values:
            if forms := {key[0]: given for key, given in named.items() if given and key[1] == party}:
                shared = {"questionnaire": self.questionnaire, "typist": typist}
                ratings = (
                    Rating(subject_id=subject, rater_id=cast(int, rater), **filled._asdict(), **shared)
                    for assignment, subject in self._subjects(party, forms).items()
                    for rater, filled in forms[assignment]
                )
                Rating.objects.bulk_create(ratings, 5000)

    def _subjects(self, party: str, assignments: Collection[int]) -> dict[int, int]:
        """Subject ids by assignment id, in the party's part. Missing ones are made."""
        part = rounds.add_part(self.round, party, self.questionnaire)
        if party == Party.SELF:
            self.round.parts.filter(pk=part.pk).update(counts=False)
        missing = Assignment.objects.filter(pk__in=list(assignments)).exclude(subjects__part=part)
        Subject.objects.bulk_create(
            (Subject(part=part, assignment=one, section_id=one.section_id) for one in missing.order_by("pk")),
            5000,
        )
        return dict(part.subjects.filter(assignment__in=list(assignments)).values_list("assignment", "pk"))
