from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("common", "0006_chinese_wording")]

    operations = [migrations.RenameModel("ChangeCount", "RevisionCount")]
