import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('common', '0005_revisions'),
    ]

    operations = [
        migrations.CreateModel(
            name='ChineseWording',
            fields=[
                ('entry', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='chinese', serialize=False, to='common.auditentry')),
                ('subject', models.TextField()),
                ('note', models.TextField()),
            ],
            options={
                'abstract': False,
            },
        ),
    ]
