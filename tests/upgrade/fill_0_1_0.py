"""Fill an empty database with a small simulated college that holds every kind of record.

This is written for release 0.1.0, and `record_0_1_0.py` runs it there. Its imports are that release's.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone
from evaluation.answers import Filled
from monitoring.follow_up import appeals
from nnmodel.recipes import Origin, Recipe

from accounts import activation, recovery, tokens
from accounts.models import ActivationCode, Person
from campus.models import Assignment, Term
from common import audit, jobs
from common.errors import Refusal
from common.models import Job
from evaluation import ballots
from evaluation.models import Box, Round
from evaluation.surveys import links
from imports import corrections, pending
from imports.upload import File
from monitoring import tasks
from monitoring.models import Appeal
from nnmodel import tasks as model_tasks
from nnmodel import training_jobs
from nnmodel.models import Source
from pingjiao.demo import building, college, surveys
from scoring import decisions, results

DATA = Path("tests/data/example")
SAMPLES = Path("tests/nnmodel/data/simulated-expert-40.csv")
# Made in the past and open until far in the future, so that the day of the test does not matter.
SHIFT = datetime(2024, 12, 20, tzinfo=UTC) - datetime.now(UTC)
FAR_OFF = datetime(2099, 1, 1, tzinfo=UTC)


class Earlier(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + SHIFT


def import_a_paper_term(office):
    for kind in ("people", "questionnaire", "roster", "marks", "ratings"):
        options = {"people": [], "questionnaire": ["--name=paper"]}.get(kind, ["--term=2022-2023-1"])
        if kind == "ratings":
            options.append("--questionnaire=paper")
        call_command("import", kind, str(DATA / f"{kind}.csv"), *options)
    term = Term.objects.get(code="2022-2023-1")
    results.publish(term, results.compute_draft(term, office).fingerprint, office)


def hear_appeals(office):
    term = Appeal.objects.get().term
    upheld, rejected = (Person.objects.get(code=code) for code in ("01002", "01004"))
    appeal = appeals.lodge(rejected, term, Appeal.Ground.OTHER, "模拟申诉：分数偏低。")
    appeals.answer(appeals.REJECT, appeal, office, "模拟答复：计算无误。")
    appeal = appeals.lodge(upheld, term, Appeal.Ground.BALLOTS, "模拟申诉：这个班评错了教师。")
    appeals.answer(appeals.UPHOLD, appeal, office, "模拟答复：情况属实。")
    decisions.void_box(
        term, upheld, decisions.voidable_boxes(term, upheld).earliest("pk"), office, "评错了教师"
    )
    appeals.publish_correction(appeal, office, results.compute_draft(term, office).fingerprint, "模拟更正")


def keep_rounds_open(office):
    still_open = Round.objects.filter(closes_at__gt=timezone.now())
    student = Person.objects.get(code="2025000001")
    first, second, *_rest = (task for task in ballots.open_tasks(student) if not task.is_done)
    ballots.cast(
        first, student, Filled(bytes([3] * len(first.questionnaire.questions)), "before the upgrade")
    )
    Assignment.objects.create(section_id=second.section_id, teacher=Person.objects.get(code="01002"))
    ballots.skip(second._replace(has_co_teacher=True), student)
    Box.objects.filter(is_sealed=False, subject__part__round__in=still_open).update(deadline=FAR_OFF)
    still_open.update(closes_at=FAR_OFF)
    box = Box.objects.filter(is_sealed=False, subject__programme__isnull=False).earliest("pk")
    return links.issue(box.subject, 2, FAR_OFF - timedelta(days=1), office)[0]


def leave_work_unfinished(office):
    with suppress(Refusal):  # Leaves a failed job.
        results.publish(Term.objects.earliest("pk"), "not the draft", office)
    tasks.sweep_follow_up()
    tasks.sweep_dashboards()
    model_tasks.sweep_predictions()
    for job in jobs.unfinished():
        jobs.cancel(job)
    origin = Origin(Source.FILE, file_name=SAMPLES.name, target="overall")
    recipes = [Recipe(name, "plain-bp", settings={"hidden": 3}) for name in ("finished", "queued")]
    file = SimpleUploadedFile(SAMPLES.name, SAMPLES.read_bytes())
    jobs.run(training_jobs.start(origin, recipes, office, file).in_order[0].pk)
    assert set(Job.objects.values_list("state", flat=True)) >= {"queued", "done"}
    pending.begin(office, "people", [File("people.csv", "id,name,kind\n09999,新教师,staff\n".encode())], {})
    corrections.updated(office, "people", "", {"编号": "id"})


def fill(password):
    college.SIZES["small"], college.CLASS_SIZE = college.Size(2, 4, 10), 10
    surveys.CLUBS = surveys.CLUBS[:4]
    building.build("small", password, print)
    office = Person.objects.get(code="00002")
    import_a_paper_term(office)
    hear_appeals(office)
    survey_code = keep_rounds_open(office)
    leave_work_unfinished(office)
    recovery.set_address(office, "office@example.edu")
    audit.record_access(office, audit.Access.SIGNED_IN)
    [(newcomer, code)] = activation.issue([Person.objects.get(code="202461000001")], office)
    ActivationCode.objects.update(expires_at=FAR_OFF)
    secrets = {"token": tokens.create(office, "upgrade"), "activation": [newcomer.code, code]}
    Path("secrets.json").write_text(json.dumps(secrets | {"survey": survey_code}))


with patch.object(timezone, "datetime", Earlier):
    fill("correct horse battery")
