import re

from django.db import migrations
from django.db.models import Q
from django.utils import timezone


def keep_what_reports_show(apps, _schema_editor):
    """Release 0.1.0 showed each programme's last survey of a year, preferring one that reached its floor."""
    answered = apps.get_model("evaluation", "Subject").objects.filter(
        Q(box__is_sealed=True) | Q(box__deadline__lte=timezone.now()),
        programme__isnull=False,
        box__count__gt=0,
    )
    rows = answered.order_by("part__round__held_in__starts_on", "part__round__closes_at", "pk").values_list(
        "box__count",
        "part__round__floor",
        "part__round__survey",
        "part__round__held_in__code",
        "pk",
        "programme__name",
        "programme__department",
        "programme__department__name",
    )
    shown = {}
    for _forms, _floor, kind, term, *place in sorted(rows, key=lambda row: row[0] >= row[1]):
        shown[kind, place[1], re.sub(r"^(\d{4}-\d{4})-\d$", r"\1", term)] = place
    reported = apps.get_model("monitoring", "ReportedSurveys")
    publications = apps.get_model("scoring", "ResultSet").objects.exclude(number=None)
    reported.objects.bulk_create(
        reported(publication_id=pk, subjects=sorted(shown.values()))
        for pk in publications.values_list("pk", flat=True)
    )


def free_buried_alerts(apps, _schema_editor):
    """Those of plans that were called off. The next sweep checks that their causes still hold."""
    buried = apps.get_model("monitoring", "Alert").objects.filter(state="running", plan__state="cancelled")
    apps.get_model("monitoring", "Watch").objects.filter(term__in=buried.values("term")).delete()
    buried.update(state="waiting")


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0002_reported_surveys")]

    operations = [
        migrations.RunPython(keep_what_reports_show, migrations.RunPython.noop),
        migrations.RunPython(free_buried_alerts, migrations.RunPython.noop),
    ]
