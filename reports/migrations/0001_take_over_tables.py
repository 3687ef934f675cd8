import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitoring", "0004_reports_own_their_tables"),
        ("accounts", "0001_initial"),
        ("evaluation", "0002_closed_rounds_and_dismissed_forms"),
        ("scoring", "0003_trend_before"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Digest",
                    fields=[
                        (
                            "result_set",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="digest",
                                serialize=False,
                                to="scoring.resultset",
                            ),
                        ),
                        ("dimensions", models.JSONField()),
                        ("points", models.JSONField()),
                        ("comparisons", models.JSONField()),
                    ],
                    options={
                        "db_table": "monitoring_digest",
                    },
                ),
                migrations.CreateModel(
                    name="ReportedSurveys",
                    fields=[
                        (
                            "publication",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="+",
                                serialize=False,
                                to="scoring.resultset",
                            ),
                        ),
                        ("subjects", models.JSONField()),
                    ],
                    options={
                        "db_table": "monitoring_reportedsurveys",
                    },
                ),
                migrations.CreateModel(
                    name="ResponseCount",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("day", models.DateField()),
                        ("done", models.PositiveIntegerField()),
                        ("due", models.PositiveIntegerField()),
                        ("counted_at", models.DateTimeField()),
                        (
                            "department",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="+",
                                to="accounts.department",
                            ),
                        ),
                        (
                            "round",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="response_counts",
                                to="evaluation.round",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "monitoring_responsecount",
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("round", "day", "department"), name="one_daily_count"
                            )
                        ],
                    },
                ),
            ]
        )
    ]
