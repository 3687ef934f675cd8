"""An alert, a plan, an appeal, a reply and everyone's notice, for tests/pingjiao/test_routes.py."""

from accounts.models import Notice
from accounts.notices import notices
from monitoring.alerts import handling
from monitoring.appeals import appealing
from monitoring.models import Alert
from monitoring.plans import workflow
from monitoring.replies import replying
from tests.monitoring.cases import soon


def add_to(college):
    teacher, leader, expert = (college.insiders[role] for role in ("teacher", "leader", "expert"))
    words = f"{college.assignment.section.room} said in confidence"
    facts = {"round": words, "done": 1, "due": 6, "percent": 16, "day": "2026-01-10", "limit": 60}
    where = {"term": college.term, "department": teacher.department}
    Alert.objects.create(kind="response", cause="response", facts=facts, **where)
    low = Alert.objects.create(
        kind="low", cause="low", facts={"total": "64", "limit": 75}, teacher=teacher, **where
    )
    handling.dismiss(low, leader, words)
    handling.reopen(low, leader)
    plan = workflow.start(low, leader, words, soon())
    workflow.submit(plan, teacher, words, soon())
    workflow.decide(workflow.APPROVE, plan, leader, words)
    workflow.assign(plan, leader, college.assignment, expert, "expert")
    appeal = appealing.lodge(teacher, college.term, "other", words)
    appealing.answer(appealing.UPHOLD, appeal, college.insiders["office"], words)
    replying.post(replying.answerable(teacher)[0], teacher, words)
    Notice.objects.all().delete()  # Only the first few of anything are tried.
    notices.send((person.pk for person in college.insiders.values()), "%(words)s", words=words)
