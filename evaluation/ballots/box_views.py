"""One class's box: its count, its deadline, and the QR code that leads students to it."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from campus.models import Section
from common.forms import posted, refusals_on
from common.web.addresses import absolute_url, is_known_to_others, qr_svg
from evaluation.ballots import boxes
from evaluation.models import Subject
from evaluation.rounds import lifecycle, progress
from evaluation.rounds.forms import DeadlineForm


@allow(Can.SEE_PROGRESS)
def show_box(request: SignedInRequest, box_id: int) -> HttpResponse:
    in_scope = Subject.objects.filter(
        request.scope.q("section__department"), box__isnull=False, assignment__isnull=False
    )
    subject = get_object_or_404(progress.counted(in_scope), pk=box_id)
    is_open = boxes.taking_ballots().filter(pk=box_id).exists()
    is_own = subject.rated_section.is_taught_by(request.user)
    may_extend = not is_own and scope_of(request.user, Can.RUN_ROUNDS).covers(
        subject.rated_section.department_id
    )
    form = DeadlineForm(posted(request), initial={"closes_at": subject.box.deadline})
    if may_extend and form.is_valid():
        with refusals_on(form):
            lifecycle.extend_box(subject.box, form.cleaned_data["closes_at"], request.user)
            messages.success(request, _("The closing time is changed."))
            return redirect("box", box_id)
    context = {"subject": subject, "is_open": is_open, "is_own": is_own, "form": may_extend and form}
    return render(request, "evaluation/ballots/box.html", context)


@allow(Can.SHOW_QR_CODE)
def qr_code(request: SignedInRequest, section_id: int) -> HttpResponse:
    own = Q(pk__in=request.user.assignments.filter(ended_at=None).values("section"))
    section = get_object_or_404(
        Section, own | scope_of(request.user, Can.SEE_PROGRESS).q("department"), pk=section_id
    )
    online = Subject.objects.filter(
        section=section, box__in=boxes.taking_ballots().filter(is_paper=False), assignment__ended_at=None
    )
    context: dict[str, object] = {
        "section": section,
        "subjects": progress.counted(online).select_related("assignment__teacher").order_by("pk"),
    }
    if request.headers.get("HX-Request"):
        return render(request, "evaluation/ballots/live_count.html", context)
    address = absolute_url(request, reverse("rate-section", args=[section_id]))
    context |= {"address": address, "code": qr_svg(address), "is_reachable": is_known_to_others(request)}
    return render(request, "evaluation/ballots/qr_code.html", context)
