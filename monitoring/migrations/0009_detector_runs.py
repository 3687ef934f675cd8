from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0008_give_visits_their_rounds")]

    operations = [
        migrations.RemoveField("plan", "round"),
        migrations.AlterModelTable("Watch", "monitoring_watch"),
        migrations.RemoveConstraint("watch", "one_watch"),
        migrations.RenameModel("Watch", "DetectorRun"),
        migrations.RenameField("detectorrun", "source", "detector"),
        migrations.AddConstraint(
            "detectorrun", models.UniqueConstraint(fields=["term", "detector"], name="one_run_per_detector")
        ),
    ]
