"""An alert, a plan, an appeal, a reply and everyone's notice, for tests/pingjiao/test_routes.py."""

from accounts.models import Notice
from accounts.notices import notices
from monitoring.alerts import alerts
from monitoring.appeals import appeals
from monitoring.models import Alert
from monitoring.plans import plans
from monitoring.replies import replies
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
    alerts.DISMISS.make(low, leader, words)
    alerts.reopen(low, leader)
    plan = plans.start(low, leader, words, soon())
    plans.submit(plan, teacher, words, soon())
    plans.decide(plans.APPROVE, plan, leader, words)
    plans.assign(plan, leader, college.assignment, expert, "expert")
    appeal = appeals.lodge(teacher, college.term, "other", words)
    appeals.answer(appeals.UPHOLD, appeal, college.insiders["office"], words)
    replies.post(replies.answerable(teacher)[0], teacher, words)
    Notice.objects.all().delete()  # Only the first few of anything are tried.
    notices.send((person.pk for person in college.insiders.values()), "%(words)s", words=words)
