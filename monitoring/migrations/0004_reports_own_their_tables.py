from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0003_keep_reports_and_free_alerts")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel(name) for name in ("Digest", "ReportedSurveys", "ResponseCount")
            ]
        )
    ]
