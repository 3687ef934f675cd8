"""The one-time link that makes the first administrator. There is no default account."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core import signing
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import Person, Role, RoleName
from accounts.people import ids
from common import audit
from common.errors import Refusal

LINK_LIFETIME = timedelta(days=1)
SALT = "first-administrator"


def administrators() -> QuerySet[Person]:
    """Those who can actually sign in and manage accounts."""
    people = Person.objects.filter(is_active=True, roles__name=RoleName.ADMIN, roles__department=None)
    return (
        people if settings.CAMPUS_PROVIDER else people.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    )


def link() -> str | None:
    """The link's path, for as long as the college has no administrator."""
    if administrators().exists():
        return None
    return reverse("first-admin", args=[signing.dumps(SALT, salt=SALT)])


def is_valid(token: str) -> bool:
    try:
        signing.loads(token, salt=SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return False
    return not administrators().exists()


@transaction.atomic
def create(code: str, name: str, password: str, *, runs_evaluation: bool) -> Person:
    """Make the first administrator. An ID that an import has already brought in is taken over."""
    if administrators().exists():
        raise Refusal(_("This link has been used."))
    known = ids.find(code)
    person, _created = Person.objects.get_or_create(
        code=known.code if known and ids.is_named(known, name) else code,
        defaults={"name": name, "kind": Person.Kind.STAFF},
    )
    person.is_active = True
    person.set_password(password)
    person.save()
    for role in [RoleName.ADMIN, RoleName.OFFICE] if runs_evaluation else [RoleName.ADMIN]:
        Role.objects.get_or_create(person=person, name=role, department=None)
    audit.record(person, audit.Action.BECOME_FIRST_ADMIN)
    return person
