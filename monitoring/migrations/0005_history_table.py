from django.db import migrations, models
from django.utils import timezone

CASES = ("alert", "plan", "appeal", "reply")


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("monitoring", "0004_reports_own_their_tables")]

    operations = [
        migrations.AlterModelTable("Policy", "monitoring_policy"),
        migrations.RenameModel("Policy", "Thresholds"),
        *(migrations.RenameField(case, "history", "lines") for case in CASES),
        migrations.CreateModel(
            "HistoryEntry",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                *(
                    (case, models.ForeignKey(f"monitoring.{case}", models.CASCADE, "history", null=True))
                    for case in CASES
                ),
                ("transition", models.CharField(max_length=20)),
                ("actor", models.ForeignKey("accounts.person", models.PROTECT, "+", null=True)),
                ("actor_name", models.CharField(max_length=100)),
                ("at", models.DateTimeField(default=timezone.now)),
                ("note", models.TextField(blank=True)),
            ],
            {"ordering": ["pk"]},
        ),
    ]
