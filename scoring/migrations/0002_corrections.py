import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models

OLD_NOTICE = "Your results for %(term)s were corrected. Version %(number)s says why."
NEW_NOTICE = "Your results for %(term)s were corrected. Version %(number)s shows what changed."


def reword_notices(apps: Apps, _schema_editor: object) -> None:
    """A notice is stored as its English message, by which its translation is found."""
    apps.get_model("accounts", "Notice").objects.filter(message=OLD_NOTICE).update(message=NEW_NOTICE)


class Migration(migrations.Migration):

    dependencies = [
        ('scoring', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='decision',
            name='facts',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='resultset',
            name='appellant',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='decision',
            name='kind',
            field=models.CharField(choices=[('void_box', "A class's ballots are void"), ('void_rating', 'An observation is void'), ('incident', 'Teaching incident'), ('committee', "Committee's band"), ('tie', 'Tie at the quota'), ('facts', 'Published details changed')], max_length=20),
        ),
        migrations.RunPython(reword_notices, migrations.RunPython.noop),
    ]
