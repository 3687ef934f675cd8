from django.db import migrations, models

# Release 0.1.0 knew these by their names alone.
SHIPPED = {
    'classroom-student': '课堂教学评价',
    'classroom-observer': '课堂教学听课评价',
    'classroom-self': '课堂教学自评',
    'blended': '混合式教学评价',
    'exam-papers': '试卷与考核方式评价',
    'laboratory': '实验实训教学评价',
    'learning-climate': '学风与教学环境评价',
    'clubs': '学生社团年度评价',
    'employers': '用人单位对毕业生的评价',
    'graduates': '毕业生对专业的评价',
    'learning-state': '学生学习状态调查',
    'tutoring': '辅导答疑评价',
}


def mark(apps, schema_editor):
    questionnaires = apps.get_model('evaluation', 'Questionnaire').objects
    for key, name in SHIPPED.items():
        questionnaires.filter(name=name).update(shipped_as=key, is_blended=key == 'blended')


class Migration(migrations.Migration):

    dependencies = [
        ('evaluation', '0002_closed_rounds_and_dismissed_forms'),
    ]

    operations = [
        migrations.AddField(
            model_name='questionnaire',
            name='is_blended',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='questionnaire',
            name='shipped_as',
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.RunPython(mark, migrations.RunPython.noop),
    ]
