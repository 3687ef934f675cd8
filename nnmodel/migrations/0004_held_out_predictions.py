import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("nnmodel", "0003_revision")]

    operations = [
        migrations.RenameModel("Trial", "HeldOutPrediction"),
        migrations.AlterField(
            "HeldOutPrediction",
            "model",
            models.ForeignKey(
                "nnmodel.storedmodel",
                django.db.models.deletion.CASCADE,
                related_name="held_out_predictions",
                db_index=False,
            ),
        ),
        migrations.RenameField("StoredModel", "contest", "head_to_head"),
    ]
