from django.db import migrations, models


class Migration(migrations.Migration):
    """Stored predictions stay. With no revision, the next sweep checks them once."""

    dependencies = [("nnmodel", "0002_move_uploads")]

    operations = [
        migrations.RemoveField(model_name="refresh", name="stamp"),
        migrations.RemoveField(model_name="refresh", name="at"),
        migrations.AddField(model_name="refresh", name="revision", field=models.PositiveBigIntegerField(null=True)),
    ]
