from django.db import migrations
from django.db.models import OuterRef, Subquery


def to_visits(apps, _schema_editor):
    plan = apps.get_model("monitoring", "Plan").objects.filter(visit=OuterRef("pk"))
    follow_ups = apps.get_model("evaluation", "Visit").objects.filter(plan__isnull=False)
    follow_ups.update(round=Subquery(plan.values("round")))


def to_plans(apps, _schema_editor):
    visit = apps.get_model("evaluation", "Visit").objects.filter(pk=OuterRef("visit"))
    apps.get_model("monitoring", "Plan").objects.update(round=Subquery(visit.values("round")))


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0005_visit_round"), ("monitoring", "0007_drop_json_histories")]

    operations = [migrations.RunPython(to_visits, to_plans)]
