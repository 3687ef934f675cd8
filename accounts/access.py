"""Who may do what, and where: the one table behind pages, API and navigation."""

from dataclasses import dataclass
from enum import Enum, auto

from django.db.models import Q

from accounts.models import Person
from accounts.models import RoleName as R


class Can(Enum):
    SIGN_IN = auto()
    STUDY = auto()
    TEACH = auto()
    OBSERVE = auto()
    SEE_PROGRESS = auto()
    RUN_ROUNDS = auto()
    ARRANGE_VISITS = auto()
    TYPE_FORMS = auto()
    SHOW_QR_CODE = auto()
    SEE_QUESTIONNAIRES = auto()
    EDIT_QUESTIONNAIRES = auto()
    EDIT_SECTIONS = auto()
    EDIT_COLLEGE = auto()
    EDIT_PEOPLE = auto()
    MANAGE_MARKS = auto()
    OPEN_MARK_SHEETS = auto()
    SEE_RESULTS = auto()
    SEE_OWN_OR_SCOPED_RESULTS = auto()
    SEE_DRAFTS = auto()
    PUBLISH = auto()
    IMPORT = auto()
    TRAIN_MODELS = auto()
    SEE_PREDICTIONS = auto()
    SEE_ALERTS = auto()
    APPROVE_PLANS = auto()
    SEE_APPEALS = auto()
    DECIDE_APPEALS = auto()
    SEE_REPLIES = auto()
    EDIT_RULES = auto()
    ISSUE_CODES = auto()
    MANAGE_PEOPLE = auto()
    READ_AUDIT_LOG = auto()
    SEE_STATUS = auto()


# Abilities that reach as far as the role does: one department, or the college.
WITHIN_SCOPE: dict[Can, set[str]] = {
    Can.STUDY: {R.STUDENT},
    Can.TEACH: {R.TEACHER},
    Can.OBSERVE: {R.TEACHER, R.EXPERT, R.LEADER},
    Can.SEE_PROGRESS: {R.OFFICE, R.ASSISTANT},
    Can.RUN_ROUNDS: {R.OFFICE},
    Can.ARRANGE_VISITS: {R.OFFICE},
    Can.TYPE_FORMS: {R.OFFICE, R.ASSISTANT},
    Can.SHOW_QR_CODE: {R.OFFICE, R.ASSISTANT, R.TEACHER},
    Can.SEE_QUESTIONNAIRES: {R.OFFICE},
    Can.EDIT_SECTIONS: {R.OFFICE},
    Can.MANAGE_MARKS: {R.OFFICE},
    Can.OPEN_MARK_SHEETS: {R.OFFICE, R.TEACHER},
    Can.SEE_RESULTS: {R.OFFICE, R.LEADER},
    Can.SEE_OWN_OR_SCOPED_RESULTS: {R.OFFICE, R.LEADER, R.TEACHER},
    Can.SEE_DRAFTS: {R.OFFICE},
    Can.SEE_PREDICTIONS: {R.OFFICE},
    Can.SEE_ALERTS: {R.OFFICE, R.LEADER, R.ASSISTANT},
    Can.APPROVE_PLANS: {R.LEADER},
    Can.SEE_APPEALS: {R.OFFICE, R.TEACHER},
    Can.DECIDE_APPEALS: {R.OFFICE},
    Can.SEE_REPLIES: {R.OFFICE, R.TEACHER},
    Can.ISSUE_CODES: {R.OFFICE, R.ADMIN},
}
# Abilities that affect every department, and so need the role for the whole college.
COLLEGE_WIDE: dict[Can, set[str]] = {
    Can.PUBLISH: {R.OFFICE},
    Can.EDIT_COLLEGE: {R.OFFICE},
    Can.EDIT_QUESTIONNAIRES: {R.OFFICE},
    Can.EDIT_PEOPLE: {R.OFFICE, R.ADMIN},
    Can.IMPORT: {R.OFFICE},
    Can.TRAIN_MODELS: {R.OFFICE},
    Can.EDIT_RULES: {R.OFFICE, R.ADMIN},
    Can.MANAGE_PEOPLE: {R.ADMIN},
    Can.READ_AUDIT_LOG: {R.ADMIN},
    Can.SEE_STATUS: {R.ADMIN},
}


@dataclass(frozen=True)
class Scope:
    """The whole college, some departments, or (when false) nowhere."""

    college: bool = False
    departments: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return self.college or bool(self.departments)

    def covers(self, department_id: int | None) -> bool:
        return self.college or department_id in self.departments

    def q(self, department_field: str) -> Q:
        """A filter for rows in scope. Unlike an empty Q, it keeps its meaning when joined with `|`."""
        return Q(pk__isnull=False) if self.college else Q(**{f"{department_field}__in": self.departments})


COLLEGE = Scope(college=True)


def role_scope(person: Person, *roles: str) -> Scope:
    places = {department for role, department in person.grants if role in roles}
    return Scope(None in places, frozenset(place for place in places if place is not None))


def scope_of(person: Person, ability: Can) -> Scope:
    if ability is Can.SIGN_IN:
        return COLLEGE
    if ability in COLLEGE_WIDE:
        return Scope(college=role_scope(person, *COLLEGE_WIDE[ability]).college)
    return role_scope(person, *WITHIN_SCOPE[ability])
