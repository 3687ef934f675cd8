"""Unsent mail, printed slips and confirmed addresses of release 0.1.0."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from accounts.models import OutboxMessage, Person
from accounts.sign_in import activation, recovery
from common import audit
from common.models import AuditEntry

FIRST = ("accounts", "0001_initial")


@pytest.mark.django_db(transaction=True)
def test_they_outlast_the_upgrade_unless_a_role_came_later():
    old = MigrationExecutor(connection).migrate([FIRST]).apps.get_app_config("accounts")
    try:
        for code in ("kept", "by-hand", "imported"):
            person = old.get_model("Person").objects.create(code=code, email="a@example.edu")
            person.roles.create(name="admin")
            person.notices.create(message="Look", awaits_email=code == "kept")
            old.get_model("ResetAddress").objects.create(person=person, email=person.email)
            AuditEntry.objects.create(action="Gave a role", subject=f"Name ({code})")
            expires_at = timezone.now() + activation.LIFETIME
            old.get_model("ActivationCode").objects.create(person=person, expires_at=expires_at)
        AuditEntry.objects.create(action="role.give", subject="Name (by-hand)")
        AuditEntry.objects.create(
            action="Imported a file", subject="People", note="People: 1 changed; imported Administrator"
        )
        audit.record_access(Person(code="kept"), audit.Access.EMAIL)
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    people = Person.objects.order_by("pk")
    assert [activation.has_outdated_code(person) for person in people] == [False, True, True]
    assert [recovery.can_reach(person) for person in people] == [True, False, False]
    assert OutboxMessage.objects.get().notice.person.code == "kept"
