from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('evaluation', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='box',
            name='deactivated',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='round',
            name='is_closed',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='rating',
            name='verdict',
            field=models.CharField(blank=True, choices=[('confirmed', 'Confirmed'), ('disputed', 'Disputed'), ('retyped', 'Typed in again'), ('dismissed', 'Not to be typed again')], max_length=10),
        ),
    ]
