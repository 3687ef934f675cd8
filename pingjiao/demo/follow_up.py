"""The demo's story: a teacher who improved after a plan, a department that lags, and cases that wait for someone."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from django.utils import timezone, translation

from accounts.models import Notice, Person
from campus.models import Term
from evaluation.models import Party, Rating, Round, Subject, Visit
from evaluation.observations import recording
from evaluation.questionnaires.answers import Filled
from monitoring.alerts import handling, sweep
from monitoring.appeals import appealing
from monitoring.models import Alert, Appeal, Plan, Policy
from monitoring.plans import follow_up_visits, workflow
from monitoring.replies import replying
from pingjiao.demo import words
from pingjiao.demo.college import Faculty
from pingjiao.demo.simulation import Simulation

# Long enough for the last published term to be open to appeal, and the open round to be checked, on any day.
POLICY = {"appeal_days": 300, "response": 30, "response_days": 45}


@translation.override("zh-hans")
def tell_story(
    faculties: list[Faculty], past: Sequence[Term], office: Person, simulation: Simulation
) -> None:
    faculty, lagging = faculties[0], faculties[-1]
    improver, slipping, weak = faculty.teachers[:3]
    handling.set_policy(policy := Policy(pk=1, **POLICY), office)

    sweep.refresh(past[0], policy)
    began = timezone.now()
    _improve(improver, faculty, past, simulation)
    # That plan is long closed, and the rest of its term's alerts belong to no story.
    Notice.objects.filter(created_at__gte=began).delete()
    Alert.objects.filter(plan=None).delete()

    sweep.refresh_alerts()
    waiting = Alert.objects.filter(state=Alert.State.OPEN).order_by("pk")
    deadline = timezone.localdate() + timedelta(days=60)
    plan = workflow.start(waiting.filter(teacher=weak)[0], faculty.leader, words.PROBLEM, deadline)
    workflow.submit(plan, weak, words.ACTIONS, deadline)
    handling.dismiss(waiting.filter(department=lagging.department)[0], lagging.leader, words.DISMISSAL)
    appealing.lodge(slipping, past[-1], Appeal.Ground.BALLOTS, words.APPEAL)
    replying.post(replying.answerable(improver)[0], improver, words.REPLY)


def _improve(teacher: Person, faculty: Faculty, past: Sequence[Term], simulation: Simulation) -> None:
    """The whole of a plan, with its follow-up in the next term."""
    leader, expert, today = faculty.leader, faculty.expert, timezone.localdate()
    plan = workflow.start(
        Alert.objects.filter(teacher=teacher).order_by("pk")[0], leader, words.PROBLEM, today
    )
    workflow.submit(plan, teacher, words.ACTIONS, today)
    workflow.decide(workflow.APPROVE, plan, leader, words.APPROVAL)
    assignment = follow_up_visits.classes_for(plan).filter(section__term=past[1])[0]
    workflow.assign(plan, leader, assignment, expert, Party.EXPERT)
    subject, (strengths, advice) = Subject.objects.get(part__round=plan.round_id), words.FOLLOW_UP
    form = Filled(simulation.observed(simulation.profiles[teacher.pk]), advice)
    day = past[1].starts_on + timedelta(weeks=10)
    recording.record(subject, expert, recording.Report(subject.part.questionnaire, form, day, strengths))
    workflow.report(plan, teacher, words.REPORT)
    workflow.decide(workflow.CLOSE, plan, leader, words.CONCLUSION)
    _backdate(plan, past[1])


def _backdate(plan: Plan, term: Term) -> None:
    def week(number: float) -> datetime:
        return timezone.make_aware(datetime.combine(term.starts_on, time(10))) + timedelta(weeks=number)

    for line, number in zip(plan.history, (0, 1, 2, 8, 12, 13), strict=True):
        line["at"] = week(number).isoformat()
    plan.created_at, plan.deadline = week(0), week(14).date()
    plan.save()
    for alert in plan.alerts.all():
        alert.created_at, alert.history[0]["at"] = week(-1), week(0).isoformat()
        alert.save()
    Visit.objects.filter(plan=plan).update(created_at=week(8))
    Rating.objects.filter(subject__part__round__plan=plan).update(submitted_at=week(10))
    Round.objects.filter(plan=plan).update(opens_at=week(8), closes_at=week(10))
