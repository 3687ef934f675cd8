from datetime import timedelta

import django.db.models.deletion
from django.db import migrations, models


def move_files(apps, schema_editor):
    uploads = apps.get_model('common', 'StoredUpload').objects
    for pending in apps.get_model('imports', 'PendingImport').objects.filter(old_files__isnull=False).distinct():
        pending.files = uploads.create(keep_until=pending.created_at + timedelta(days=1))
        pending.save()
        for old in pending.old_files.order_by('pk').iterator(1):
            pending.files.pieces.create(name=old.name, data=old.data, continues=old.continues)
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table whose checks are pending.


class Migration(migrations.Migration):

    dependencies = [
        ('common', '0004_stored_uploads'),
        ('imports', '0002_stored_file_pieces'),
    ]

    operations = [
        migrations.AlterField(
            model_name='storedfile',
            name='pending',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='old_files', to='imports.pendingimport'),
        ),
        migrations.AddField(
            model_name='pendingimport',
            name='files',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, to='common.storedupload'),
        ),
        migrations.RunPython(move_files),
        migrations.DeleteModel(name='StoredFile'),
    ]
