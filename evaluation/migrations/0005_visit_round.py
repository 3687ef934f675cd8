from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0004_rating_confirmation")]

    operations = [
        migrations.AddField(
            "visit", "round", models.OneToOneField("evaluation.round", models.PROTECT, null=True)
        )
    ]
