from django.db import migrations, models


class Migration(migrations.Migration):
    """A stored draft has no revision, so it is checked once when it is next shown."""

    dependencies = [("scoring", "0004_typed_results")]

    operations = [
        migrations.RemoveField(model_name="resultset", name="stamp"),
        migrations.AddField(model_name="resultset", name="revision", field=models.PositiveBigIntegerField(null=True)),
    ]
