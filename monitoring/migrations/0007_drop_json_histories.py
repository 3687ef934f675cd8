from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('monitoring', '0006_fill_histories_and_name_states'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='alert',
            name='lines',
        ),
        migrations.RemoveField(
            model_name='appeal',
            name='lines',
        ),
        migrations.RemoveField(
            model_name='plan',
            name='lines',
        ),
        migrations.RemoveField(
            model_name='reply',
            name='lines',
        ),
        migrations.AlterField(
            model_name='alert',
            name='state',
            field=models.CharField(choices=[('open', 'To be handled'), ('planned', 'Turned into a plan'), ('dismissed', 'Dismissed'), ('lapsed', 'No longer holds')], default='open', max_length=10, verbose_name='State'),
        ),
        migrations.AlterField(
            model_name='appeal',
            name='state',
            field=models.CharField(choices=[('waiting', 'Awaiting an answer'), ('upheld', 'Upheld, awaiting correction'), ('corrected', 'Upheld and corrected'), ('rejected', 'Not upheld'), ('withdrawn', 'Withdrawn')], default='waiting', max_length=10, verbose_name='State'),
        ),
        migrations.AlterField(
            model_name='plan',
            name='state',
            field=models.CharField(choices=[('draft', 'To be written'), ('waiting', 'Awaiting approval'), ('running', 'Under way'), ('reported', 'Awaiting closure'), ('closed', 'Closed'), ('cancelled', 'Called off')], default='draft', max_length=10, verbose_name='State'),
        ),
        migrations.AlterField(
            model_name='reply',
            name='state',
            field=models.CharField(choices=[('posted', 'Posted'), ('withdrawn', 'Withdrawn'), ('removed', 'Taken down by the office')], default='posted', max_length=10, verbose_name='State'),
        ),
    ]
