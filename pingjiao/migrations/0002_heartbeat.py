from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("pingjiao", "0001_initial")]

    operations = [migrations.RenameModel("Pulse", "Heartbeat")]
