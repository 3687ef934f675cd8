import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from common import jobs
from common.errors import Refusal
from common.models import AuditEntry
from pingjiao.models import Heartbeat
from pingjiao.server import status
from tests.factories import staff

pytestmark = pytest.mark.django_db


def troubled():
    return [one.part for one in status.parts() if one.advice]


def test_waiting_jobs_are_a_trouble_only_without_a_worker():
    jobs.enqueue("anything")
    assert troubled() == ["Workers", "Scheduler", "Background jobs", "Last backup"]
    Heartbeat.objects.bulk_create(Heartbeat(role=role) for role in Heartbeat.Role.values)
    assert troubled() == ["Last backup"]
    Heartbeat.objects.filter(role="worker").update(heard_at=timezone.now() - jobs.QUIET_LIMIT)
    assert troubled() == ["Workers", "Background jobs", "Last backup"]


def test_the_command_fails_while_the_last_backup_is_old():
    Heartbeat.objects.bulk_create(Heartbeat(role=role) for role in Heartbeat.Role.values)
    AuditEntry.objects.create(action="backup.make", at=timezone.now() - timedelta(days=3))
    with pytest.raises(Refusal, match="every night"):
        call_command("status", stdout=io.StringIO())
    made = AuditEntry.objects.create(action="backup.make")
    call_command("status", stdout=(output := io.StringIO()))
    assert f"Last backup: {status.moment(made.at)}" in output.getvalue()


def test_the_first_administrators_link_is_printed_until_there_is_one(client):
    call_command("first_admin", stdout=(output := io.StringIO()))
    assert client.get(output.getvalue().strip()).status_code == 200
    staff("admin", password="hashed")
    with pytest.raises(Refusal, match="administrator already"):
        call_command("first_admin")
