from datetime import timedelta

from django.db import migrations
from django.db.models import Q

CODE_LIFETIME = timedelta(days=30)


def queue_unsent_notices(apps, schema_editor):
    message = apps.get_model("accounts", "OutboxMessage")
    unsent = apps.get_model("accounts", "Notice").objects.filter(awaits_email=True).order_by("pk")
    message.objects.bulk_create(
        (message(channel="email", person_id=one.person_id, notice=one, queued_at=one.created_at) for one in unsent),
        1000,
    )


def keep_codes_working(apps, schema_editor):
    """Unless the audit log shows that the person was given a role after the code was issued.

    The log holds sentences or action codes, since its own migration may come before or after this one.
    """
    log = apps.get_model("common", "AuditEntry").objects
    roles = apps.get_model("accounts", "Role").objects.exclude(name__in=["student", "teacher"])
    codes = apps.get_model("accounts", "ActivationCode").objects.filter(person__in=roles.values("person"))
    for person, code, expires_at in codes.values_list("person", "person__code", "expires_at"):
        given = (
            Q(action__in=["Gave a role", "role.give"], subject__endswith=f"({code})")
            | Q(action__in=["Imported a file", "file.import"], note__contains=f"; {code} ")
            | Q(action__in=["Became the first administrator", "admin.first"], actor=code)
        )
        if not log.filter(given, at__gt=expires_at - CODE_LIFETIME).exists():
            roles.filter(person=person).update(predates_code=True)


def mark_own_addresses(apps, schema_editor):
    confirmed = apps.get_model("common", "AccessEntry").objects.filter(action="email").values("actor")
    apps.get_model("accounts", "ResetAddress").objects.filter(person__code__in=confirmed).update(is_own_choice=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_outbox"), ("common", "0001_initial")]

    operations = [
        migrations.RunPython(queue_unsent_notices, migrations.RunPython.noop),
        migrations.RunPython(keep_codes_working, migrations.RunPython.noop),
        migrations.RunPython(mark_own_addresses, migrations.RunPython.noop),
        migrations.RemoveField(model_name="notice", name="awaits_email"),
    ]
