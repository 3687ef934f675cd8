from collections import defaultdict
from datetime import datetime

from django.db import migrations

RENAMED_STATES = {
    "alert": {"waiting": "open", "running": "planned"},
    "plan": {"done": "closed"},
    "appeal": {"running": "upheld", "done": "corrected", "returned": "rejected"},
    "reply": {"done": "posted", "returned": "removed"},
}


def fill_histories(apps, _schema_editor):
    """A line held only its actor's name, which a college's staff often share.

    The actor is the one person of that name among the case's teacher and those whom the audit log shows acting
    on a case of that number.
    """
    logged = apps.get_model("common", "AuditEntry").objects.filter(subject__startswith="#")
    people = apps.get_model("accounts", "Person").objects.filter(code__in=logged.values("actor"))
    by_code = {code: (pk, name) for code, pk, name in people.values_list("code", "pk", "name")}
    involved = defaultdict(set)
    for number, code in logged.filter(actor__in=people.values("code")).values_list("subject", "actor"):
        involved[number].add(by_code[code])
    entry = apps.get_model("monitoring", "HistoryEntry")
    for kind in RENAMED_STATES:
        cases = apps.get_model("monitoring", kind).objects.order_by("pk")
        entries = []
        for pk, lines, *teacher in cases.values_list("pk", "lines", "teacher", "teacher__name"):
            for line in lines:
                named = [one for one, name in {*involved[f"#{pk}"], tuple(teacher)} if name == line["by"]]
                entries.append(
                    entry(
                        **{f"{kind}_id": pk},
                        transition=line["move"],
                        actor_id=named[0] if len(named) == 1 else None,
                        actor_name=line["by"],
                        at=datetime.fromisoformat(line["at"]),
                        note=line["words"],
                    )
                )
        entry.objects.bulk_create(entries, 1000)


def empty_histories(apps, _schema_editor):
    for kind in RENAMED_STATES:
        for case in apps.get_model("monitoring", kind).objects.all():
            case.lines = [
                {"move": one.transition, "by": one.actor_name, "at": one.at.isoformat(), "words": one.note}
                for one in case.history.all()
            ]
            case.save()
    apps.get_model("monitoring", "HistoryEntry").objects.all().delete()


def name_states(apps, _schema_editor):
    for kind, renamed in RENAMED_STATES.items():
        for old, new in renamed.items():
            apps.get_model("monitoring", kind).objects.filter(state=old).update(state=new)


def unname_states(apps, _schema_editor):
    for kind, renamed in RENAMED_STATES.items():
        for old, new in renamed.items():
            apps.get_model("monitoring", kind).objects.filter(state=new).update(state=old)


class Migration(migrations.Migration):
    dependencies = [("common", "0001_initial"), ("monitoring", "0005_history_table")]

    operations = [
        migrations.RunPython(fill_histories, empty_histories),
        migrations.RunPython(name_states, unname_states),
    ]
