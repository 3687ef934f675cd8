"""Work for the workers, asked for as the office does."""

import json
from pathlib import Path

from tests.faults.support.classroom import roster
from tests.site import wait_for

SAMPLES = Path(__file__).parents[2] / "nnmodel" / "data" / "simulated-expert-40.csv"
LONG_ROSTER = 2200  # Rows enough for the import to become a job.


def preview_long_roster(office, term):
    """Gives the preview's address, once a worker has checked the file."""
    answer = office.upload(
        "/imports/?kind=roster", "long.csv", roster(20, LONG_ROSTER // 20).encode(), term=term
    )
    assert answer.status == 302
    wait_for(lambda: 'name="import"' in office.get(answer.location).text)
    return answer.location


def confirm_import(office, preview, term):
    assert office.post(preview, term=term, **{"import": ""}).status == 302


def enrolments(site, term):
    tables = (
        "campus_enrolment JOIN campus_section s ON s.id = section_id JOIN campus_term t ON t.id = term_id"
    )
    return site.query(f"SELECT COUNT(*) FROM {tables} WHERE t.code = '{term}'")[0][0]


def ask_for_training(office, name):
    fields = {"source": "file", "target": "overall", "name": name, "preset": "plain-bp"}
    answer = office.upload("/api/v1/models/trainings/", SAMPLES.name, SAMPLES.read_bytes(), **fields)
    assert answer.status < 300, answer.text
    return json.loads(answer.text)["id"]


def models_named(site, name):
    return site.query(f"SELECT COUNT(*) FROM nnmodel_storedmodel WHERE name = '{name}'")[0][0]


def state_and_attempt(site, job):
    return site.query(f"SELECT state, attempt FROM common_job WHERE id = {job}")[0]
