from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('evaluation', '0003_questionnaire_marks'),
    ]

    operations = [
        migrations.RenameField(model_name='rating', old_name='verdict', new_name='confirmation'),
    ]
