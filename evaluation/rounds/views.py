"""The office's pages for rounds."""

import django_tables2 as tables
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page, term_picker, term_url
from common.form_guards.stale import refuse_if_stale
from common.forms import form_page, posted, refusals_flashed, refusals_on
from common.web.tables import NumberColumn, Table, table_page
from evaluation.models import Round, Subject
from evaluation.rounds import lifecycle, progress
from evaluation.rounds.filters import ProgressFilter
from evaluation.rounds.forms import DeadlineForm, set_up_stamp

STAY_SEALED = _(
    "Boxes that are already sealed, and take no more ballots: %(count)d. The new closing time applies only to "
    "the rest. To ask those students again, set up a new round."
)


class ProgressTable(Table):
    section = tables.Column(_("Section"), accessor="section__code")
    course = tables.Column(_("Course"), accessor="section__course__name")
    teacher = tables.Column(_("Teacher"), accessor="assignment__teacher__name")
    department = tables.Column(_("Department"), accessor="section__department__name")
    party = tables.Column(_("Party"), accessor="part__party")
    enrolled = NumberColumn(_("Enrolled"))
    submitted = NumberColumn(_("Submitted"))
    box = tables.Column(_("Box"), orderable=False, accessor="box__pk", linkify=("box", [tables.A("pk")]))

    def render_box(self, record: Subject) -> object:
        if record.box.is_sealed or record.box.deadline <= timezone.now():
            return _("Sealed")
        return _("On paper") if record.box.is_paper else _("Online")


@allow(Can.SEE_PROGRESS)
@term_page
def list_rounds(request: SignedInRequest, term: Term) -> HttpResponse:
    listed = progress.of_rounds(lifecycle.within(request.scope).filter(term=term), request.scope)
    context = {**term_picker(term), "rounds": listed, "may_run": scope_of(request.user, Can.RUN_ROUNDS)}
    return render(request, "evaluation/rounds/rounds.html", context)


@allow(Can.SEE_PROGRESS)
def show_round(request: SignedInRequest, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(lifecycle.within(request.scope), pk=round_id)
    subjects = Subject.objects.filter(request.scope.q("section__department"), part__round=round_)
    subjects = subjects.select_related(
        "section__course", "section__department", "assignment__teacher", "part", "box"
    )
    search = ProgressFilter(
        request.GET, progress.counted(subjects).defer("box__answers", "box__comments").order_by("pk")
    )
    parts = list(progress.by_part(round_, request.scope))
    is_office = scope_of(request.user, Can.RUN_ROUNDS)
    context = {
        "round": round_,
        "parts": parts,
        "stamp": "" if round_.opens_at else set_up_stamp(round_),
        "blockers": [] if round_.opens_at else lifecycle.blockers(round_),
        "cautions": [] if round_.opens_at else lifecycle.cautions(round_),
        "may_run": is_office.covers(round_.department_id),
        "is_office": is_office,
        "shows_results": is_office
        and round_.state == Round.State.CLOSED
        and round_.kind == Round.Kind.SUMMATIVE,
        "opens_later": round_.planned_for and round_.planned_for > timezone.now(),
        "departments": progress.by_department(parts),
        "filter": search,
    }
    return table_page(
        request, "evaluation/rounds/round.html", ProgressTable(search.qs), context, export_as=round_
    )


@allow(Can.RUN_ROUNDS)
@require_POST
def open_round(request: SignedInRequest, round_id: int) -> HttpResponse:
    with refusals_flashed(request):
        round_ = to_run(request, round_id)
        refuse_if_stale(request, set_up_stamp(round_))
        lifecycle.open_round(round_, request.user)
        if round_.state == Round.State.OPEN:
            messages.success(request, _("The round is open. Raters find it on their home page."))
        else:
            messages.success(request, _("The round will open by itself at the planned time."))
    return redirect("round", round_id)


@allow(Can.RUN_ROUNDS)
@require_POST
def unschedule_round(request: SignedInRequest, round_id: int) -> HttpResponse:
    with refusals_flashed(request):
        lifecycle.unschedule(to_run(request, round_id), request.user)
    return redirect("round", round_id)


@allow(Can.RUN_ROUNDS)
@require_POST
def delete_round(request: SignedInRequest, round_id: int) -> HttpResponse:
    round_ = to_run(request, round_id)
    with refusals_flashed(request):
        refuse_if_stale(request, set_up_stamp(round_))
        lifecycle.delete_draft(round_, request.user)
        messages.success(request, _("The round is deleted."))
    return redirect(term_url("rounds", round_.term) if round_.term else "rounds")


@allow(Can.RUN_ROUNDS)
def move_deadline(request: SignedInRequest, round_id: int) -> HttpResponse:
    round_ = to_run_or_survey(request, round_id)
    form = DeadlineForm(posted(request), initial={"closes_at": round_.closes_at})
    if form.is_valid():
        with refusals_on(form):
            if sealed := lifecycle.move_deadline(round_, form.cleaned_data["closes_at"], request.user):
                messages.warning(request, STAY_SEALED % {"count": sealed})
            else:
                messages.success(request, _("The closing time is changed."))
            return redirect(round_)
    warnings = [STAY_SEALED % {"count": sealed}] if (sealed := lifecycle.count_sealed(round_)) else []
    title = _("Change the closing time")
    return form_page(request, form, title, round_.get_absolute_url(), lead=round_, warnings=warnings)


@allow(Can.RUN_ROUNDS)
def close_round(request: SignedInRequest, round_id: int) -> HttpResponse:
    round_ = to_run_or_survey(request, round_id)
    if request.method != "POST":
        too_few = lifecycle.boxes_of(round_).filter(count__lt=round_.floor).count()
        return render(request, "evaluation/rounds/close.html", {"round": round_, "too_few": too_few})
    with refusals_flashed(request):
        lifecycle.close_round(round_, request.user)
        messages.success(request, _("The round is closed and its boxes are sealed."))
    return redirect(round_)


def to_run(request: SignedInRequest, round_id: int) -> Round:
    return to_run_or_survey(request, round_id, survey="")


def to_run_or_survey(request: SignedInRequest, round_id: int, **filters: object) -> Round:
    return get_object_or_404(Round.objects.filter(request.scope.q("department"), **filters), pk=round_id)
