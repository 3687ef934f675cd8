"""Who may see which results, for pages, downloads and the API alike."""

from django.db.models import Q, QuerySet

from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Section, Term
from scoring.changes import Change, predecessor
from scoring.models import ClassResult, ResultSet, TeacherResult


def result_sets(person: Person, term: Term) -> list[ResultSet]:
    """The versions open to `person`, the most recent first. Only the office sees the draft."""
    versions = term.result_sets.select_related("rule_set").order_by("-created_at", "-pk")
    return list(versions if scope_of(person, Can.SEE_DRAFTS) else versions.exclude(number=None))


def last_published_term() -> Term | None:
    return Term.objects.filter(result_sets__number=1).last()


def choose(versions: list[ResultSet], wanted: str | None) -> ResultSet | None:
    return next((version for version in versions if not wanted or version.version == wanted), None)


def awaiting_marks(person: Person, term_id: int) -> QuerySet[Section]:
    """The sections whose marks `person` could still change, in answer to their ratings."""
    return Section.objects.filter(
        term=term_id, marks_state=Section.Marks.OPEN, assignments__teacher=person, assignments__ended_at=None
    )


def sees_own(person: Person, result_set: ResultSet) -> bool:
    """Whatever their other roles, people see their own total only when a teacher would."""
    return not result_set.is_draft and not awaiting_marks(person, result_set.term_id).exists()


def teachers(person: Person, result_set: ResultSet) -> QuerySet[TeacherResult]:
    scope = scope_of(person, Can.SEE_DRAFTS if result_set.is_draft else Can.SEE_RESULTS)
    others = scope.q("department") & ~Q(teacher=person)
    if department := hidden_quota(person, result_set):
        others &= ~Q(department=department) | Q(quota_outcome="")
    return result_set.teachers.filter(others | Q(teacher=person) if sees_own(person, result_set) else others)


def classes(person: Person, result_set: ResultSet) -> QuerySet[ClassResult]:
    """One's own classes appear one by one, as each section's marks are locked."""
    visible = Q(teacher__in=teachers(person, result_set).values("teacher"))
    if not result_set.is_draft:
        visible |= Q(teacher=person) & ~Q(assignment__section__in=awaiting_marks(person, result_set.term_id))
    return result_set.classes.filter(visible)


def sees_ranks(person: Person, result_set: ResultSet) -> bool:
    """The gap in the others' ranks would tell someone their own result early."""
    return sees_own(person, result_set) or not result_set.teachers.filter(teacher=person).exists()


def hidden_quota(person: Person, result_set: ResultSet) -> int | None:
    """The id of `person`'s department, if it has a quota and they may not see their own result yet.

    Which colleagues are within the quota, outside it or tied would tell them their own total. So all who compete
    for it are hidden, and who those are does not depend on that total.
    """
    own = result_set.teachers.filter(teacher=person).values_list("department", "department_name").first()
    if own and result_set.rules.resolved(own[1]).quota.share < 100 and not sees_own(person, result_set):
        return own[0]
    return None


def changes_in(person: Person, result_set: ResultSet, changes: list[Change]) -> list[Change]:
    """Those of `changes` that concern teachers whose results `person` may see."""
    scope = scope_of(person, Can.SEE_DRAFTS if result_set.is_draft else Can.SEE_RESULTS)
    own = sees_own(person, result_set)
    hidden = [hidden_quota(person, one) if one else None for one in (predecessor(result_set), result_set)]

    def is_visible(change: Change) -> bool:
        if change.who["teacher"] == person.pk:
            return own
        return scope.covers(change.who["department"]) and not any(
            row.get("quota_outcome") and row["department"] == department
            for row, department in zip(change, hidden, strict=True)
        )

    return list(filter(is_visible, changes))
