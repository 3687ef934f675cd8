from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('common', '0004_stored_uploads'),
    ]

    operations = [
        migrations.CreateModel(
            name='ChangeCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('term_id', models.BigIntegerField(db_index=True, null=True)),
                ('count', models.PositiveBigIntegerField()),
            ],
        ),
    ]
