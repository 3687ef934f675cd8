from django.apps.registry import Apps
from django.db import migrations, models


def keep_trends(apps: Apps, _schema_editor: object) -> None:
    """Until now a report's trend followed later corrections. Each stays as it was last shown."""
    published = apps.get_model("scoring", "ResultSet").objects.exclude(number=None)
    if newest := published.aggregate(newest=models.Max("pk"))["newest"]:
        published.update(trend_before=newest + 1)


class Migration(migrations.Migration):
    dependencies = [("scoring", "0002_corrections")]

    operations = [
        migrations.AddField("resultset", "trend_before", models.BigIntegerField(null=True)),
        migrations.RunPython(keep_trends, migrations.RunPython.noop),
    ]
