import hashlib

from django.db import migrations


def move_uploads(apps, schema_editor):
    """Jobs follow their table to its new id. One whose table is gone must not come to name another's."""
    new_ids = {}
    for old in apps.get_model('nnmodel', 'Upload').objects.order_by('pk').iterator(1):
        upload = apps.get_model('common', 'StoredUpload').objects.create(
            keep_until=old.keep_until, digest=hashlib.sha256(old.data).hexdigest()
        )
        upload.pieces.create(name='', data=old.data)
        new_ids[old.pk] = upload.pk
    for job in apps.get_model('common', 'Job').objects.filter(kind__in=['train-model', 'check-samples']):
        if (origin := job.arguments.get('origin', {})).get('upload'):
            origin['upload'] = new_ids.get(origin['upload'])
            job.save(update_fields=['arguments'])
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table whose checks are pending.


class Migration(migrations.Migration):

    dependencies = [
        ('common', '0004_stored_uploads'),
        ('nnmodel', '0001_initial'),
    ]

    operations = [
        migrations.RunPython(move_uploads),
        migrations.DeleteModel(name='Upload'),
    ]
