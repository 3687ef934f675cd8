"""API tokens. Only their hashes are stored."""

import hashlib
import secrets

from django.db import transaction
from django.utils.translation import gettext_noop

from accounts.models import ApiToken, Person
from common import audit


def digest(secret: str) -> str:
    """A fast hash is enough for a secret that is random rather than chosen."""
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create(person: Person, purpose: str) -> str:
    secret = secrets.token_urlsafe(32)
    ApiToken.objects.create(person=person, purpose=purpose, digest=digest(secret))
    audit.record(person, gettext_noop("Made an API token"), purpose)
    return secret


@transaction.atomic
def revoke(token: ApiToken) -> None:
    audit.record(token.person, gettext_noop("Revoked an API token"), token.purpose)
    token.delete()


def owner(secret: str) -> Person | None:
    return Person.objects.filter(api_tokens__digest=digest(secret), is_active=True).first()
