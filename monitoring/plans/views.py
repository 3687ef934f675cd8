from functools import partial
from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from accounts.models import Person
from campus.models import Term
from campus.term_pages import term_page
from common.forms import form_page, posted, refusals_on
from common.web.tables import table_page
from common.web.templatetags import tag
from evaluation.ballots import released
from evaluation.models import Part
from monitoring.alerts import handling
from monitoring.cases import forms as case_forms
from monitoring.cases.views import (
    ONE_LINE,
    CaseFilter,
    CaseTable,
    ExcerptColumn,
    Handling,
    case_page,
    listed,
    state_filter,
)
from monitoring.models import Plan
from monitoring.plans import follow_up_visits, outcomes, workflow
from monitoring.plans import forms as plan_forms
from scoring.calculation import evidence
from scoring.publication import results, visibility


class PlanFilter(CaseFilter):
    state = state_filter(Plan.State)


class PlanTable(CaseTable):
    problem = ExcerptColumn(_("Problem"))
    owner = tables.Column(_("Owner"), accessor="owner__name")
    deadline = tables.Column(_("Deadline"), attrs=ONE_LINE)

    class Meta:
        sequence = ("concerns", "state", "deadline", "problem", "owner", "...")

    def render_deadline(self, record: Plan) -> str:
        return (
            tag("failed", f"{record.deadline} {_('Overdue')}") if record.is_overdue else str(record.deadline)
        )

    def value_deadline(self, record: Plan) -> str:
        return str(record.deadline)


@allow(Can.SEE_OWN_OR_SCOPED_RESULTS)
def list_plans(request: SignedInRequest) -> HttpResponse:
    search = PlanFilter(
        request.GET, listed(workflow.visible_to(request.user), workflow.UNFINISHED).select_related("owner")
    )
    table, name = PlanTable(search.qs), _("Improvement plans")
    return table_page(request, "monitoring/plans/plans.html", table, {"filter": search}, export_as=name)


@allow(Can.SEE_RESULTS)
@term_page
def new_plan(request: SignedInRequest, term: Term, teacher_id: int) -> HttpResponse:
    person = request.user
    # The office comes here from a draft too, and is then told to wait for the publication.
    if not (versions := visibility.result_sets(person, term)):
        raise Http404
    version = next((one for one in versions if not one.is_draft), versions[0])
    result = get_object_or_404(
        visibility.teachers(person, version).exclude(teacher=person), teacher=teacher_id
    )
    plan = Plan(term=term, teacher=result.teacher, department=result.department)
    problems = map(handling.as_problem, handling.about_the_teacher_of(plan, person))
    form = plan_forms.ProblemForm(plan, problems, data=posted(request))
    back = results.published_url("teacher-result", term, teacher_id)
    if form.is_valid():
        with refusals_on(form):
            return redirect(workflow.start_unprompted(plan, person, **form.cleaned_data))
    elif not form.is_bound and (blocker := workflow.blocker_of_new(plan)):
        messages.warning(request, blocker)
        return redirect(back)
    title = handling.PLAN.label
    return form_page(request, form, title, back, lead=f"{result.teacher} · {term}", submit=title)


@allow(Can.SEE_OWN_OR_SCOPED_RESULTS)
def show_plan(request: SignedInRequest, plan_id: int) -> HttpResponse:
    person = request.user
    plan = get_object_or_404(
        workflow.visible_to(person).select_related("teacher", "owner", "department", "term", "visit"),
        pk=plan_id,
    )
    written = {"actions": plan.actions, "deadline": plan.deadline}
    observation = _observation(plan, person)
    handlings = {
        workflow.SUBMIT: Handling(
            partial(plan_forms.ActionsForm, initial=written), workflow.submit, is_main=True
        ),
        workflow.APPROVE: Handling(
            case_forms.RemarkForm, partial(workflow.decide, workflow.APPROVE), is_main=True
        ),
        workflow.RETURN: Handling(case_forms.ReasonForm, partial(workflow.decide, workflow.RETURN)),
        workflow.REPORT: Handling(plan_forms.ReportForm, workflow.report, is_main=True),
        workflow.CLOSE: Handling(
            plan_forms.ConclusionForm, partial(workflow.decide, workflow.CLOSE), is_main=True
        ),
        workflow.ASSIGN: Handling(
            partial(plan_forms.FollowUpForm, plan), workflow.assign, is_main=not observation["rating"]
        ),
        workflow.RECALL: Handling(Form, workflow.recall),
        workflow.RESUME: Handling(case_forms.ReasonForm, partial(workflow.decide, workflow.RESUME)),
        workflow.EXTEND: Handling(plan_forms.ExtensionForm, workflow.extend, is_main=plan.is_overdue),
        workflow.HAND_OVER: Handling(Form, workflow.hand_over, is_main=True, leads_to="plans"),
        workflow.CHANGE_OWNER: Handling(plan_forms.OwnerForm, workflow.change_owner),
        workflow.CANCEL: Handling(case_forms.ReasonForm, partial(workflow.decide, workflow.CANCEL)),
    }
    context = {
        "alerts": handling.visible_to(person).filter(plan=plan).order_by("pk"),
        "lacks_approver": plan.state == Plan.State.WAITING and not workflow.approvers(plan),
        "has_moved": workflow.HAND_OVER.is_offered(person, plan),
        "outcome": outcomes.context(plan, person),
        **observation,
    }
    return case_page(request, plan, workflow.MOVES, handlings, context)


def _observation(plan: Plan, viewer: Person) -> dict[str, Any]:
    """The teacher never learns who came, or when. A form that counts shows no score ahead of its publication."""
    rating, score = follow_up_visits.rating_of(plan), None
    if rating and not rating.subject.part.counts:
        (batch,) = released.rating_batches(Part.objects.filter(pk=rating.subject.part_id), pk=rating.pk)
        score = evidence.scorer(rating.questionnaire_id).tally(batch.answers).mean
    return {"rating": rating, "rating_score": score, "sees_observer": viewer.pk != plan.teacher_id}
