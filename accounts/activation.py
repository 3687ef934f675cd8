"""One-time codes with which people choose their own password."""

import secrets
import unicodedata
from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts import recovery
from accounts.access import Can, scope_of
from accounts.models import ActivationCode, Person, RoleName
from accounts.tokens import digest
from common import audit
from common.audit import Access
from common.errors import Refusal

# No 0, 1, I, L or O, which are misread on paper. Twelve of these are 59 bits: too many to guess.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
LIFETIME = timedelta(days=30)
PROTECTED_ROLES = (RoleName.ADMIN, RoleName.OFFICE)


def awaiting_activation(issuer: Person) -> QuerySet[Person]:
    """People without a password for whom `issuer` may make codes."""
    people = Person.objects.filter(is_active=True, password__startswith=UNUSABLE_PASSWORD_PREFIX)
    if not (scope := scope_of(issuer, Can.ISSUE_CODES)).college:
        # A roster gives people no department of their own.
        attending = Person.objects.filter(scope.q("enrolments__section__department"), department=None)
        teaching = Person.objects.filter(scope.q("assignments__section__department"), department=None)
        people = people.filter(scope.q("department") | Q(pk__in=attending) | Q(pk__in=teaching))
    if scope_of(issuer, Can.MANAGE_PEOPLE):
        return people
    # Whoever holds a code can use it, so it must not open more than its issuer may see.
    stronger: list[RoleName] = [*PROTECTED_ROLES]
    if not scope.college:
        stronger += [RoleName.EXPERT, RoleName.LEADER, RoleName.ASSISTANT]
    return people.exclude(roles__name__in=stronger)


def without_code(people: QuerySet[Person]) -> QuerySet[Person]:
    return people.exclude(activation_code__expires_at__gt=timezone.now())


def issue(people: Sequence[Person], issuer: Person | None) -> list[tuple[Person, str]]:
    """Make a code for each person, in place of any earlier one. This is the only time it can be read."""
    codes = [(person, _new_code()) for person in people]
    expires_at = timezone.now() + LIFETIME
    rows = [
        ActivationCode(person=person, digest=_digest(person, code), expires_at=expires_at)
        for person, code in codes
    ]
    with transaction.atomic():
        ActivationCode.objects.bulk_create(
            rows,
            5000,
            update_conflicts=True,
            unique_fields=["person"],
            update_fields=["digest", "expires_at"],
        )
        audit.record(
            issuer, gettext_noop("Issued activation codes"), people[0] if len(people) == 1 else len(people)
        )
    return codes


@transaction.atomic
def activate(person_code: str, code: str, password: str) -> Person:
    person = Person.objects.filter(code=person_code, is_active=True).first()
    valid = ActivationCode.objects.filter(expires_at__gt=timezone.now())
    if person is None or not valid.filter(person=person, digest=_digest(person, code)).delete()[0]:
        raise Refusal(
            _(
                "This ID and code do not match, or the code is used or has expired. Ask the office for a new one."
            )
        )
    recovery.replace_password(person, password, Access.ACTIVATED)
    # The office, which may have entered the address, cannot issue codes for these roles either.
    if person.email and not person.roles.filter(name__in=PROTECTED_ROLES).exists():
        recovery.accept_address(person)
    return person


def _new_code() -> str:
    return "-".join("".join(secrets.choice(ALPHABET) for _letter in range(4)) for _group in range(3))


def _digest(person: Person, code: str) -> str:
    typed = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).upper()
    return digest(f"{person.pk}:{typed}")
