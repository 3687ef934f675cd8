"""Rewrite the stored aggregates and surveys in version 1 of their structures. No figure is worked out again."""

import django.db.models.deletion
from django.db import migrations, models


def versioned(data):
    return {"version": 1, "data": data}


def named(values):
    mean, response, *shares = values if len(values) > 1 else (*values, None)
    return {"mean": mean, "response": response, "shares": shares}


def convert(apps, schema_editor):
    for row in apps.get_model("reports", "Aggregates").objects.all():
        comparisons = {
            kind: {
                group: {measure: named(values) for measure, values in figures.items()}
                for group, figures in groups.items()
            }
            for kind, groups in row.comparisons.items()
        }
        row.dimensions, row.points, row.comparisons = map(
            versioned, (row.dimensions, row.points, comparisons)
        )
        row.save()
    for row in apps.get_model("reports", "ReportedSurveys").objects.all():
        row.subjects = versioned(row.subjects)
        row.save()


class Migration(migrations.Migration):
    dependencies = [("reports", "0001_take_over_tables"), ("scoring", "0004_typed_results")]

    operations = [
        migrations.RenameModel("Digest", "Aggregates"),
        migrations.AlterField(
            "aggregates",
            "result_set",
            models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="aggregates",
                serialize=False,
                to="scoring.resultset",
            ),
        ),
        migrations.RunPython(convert),
    ]
