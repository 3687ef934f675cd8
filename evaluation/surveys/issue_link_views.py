"""Handing out links to graduates and employers."""

from datetime import datetime

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from accounts.access import Can
from accounts.guards import SignedInRequest, allow, allow_post
from common.form_guards.stale import refuse_if_stale, stamp
from common.forms import posted, refusals_flashed, refusals_on
from common.sheets.writing import download
from common.web.addresses import absolute_url, is_known_to_others, qr_svg
from evaluation.models import Subject
from evaluation.surveys import links
from evaluation.surveys.forms import LinksForm


@allow(Can.RUN_ROUNDS)
@sensitive_variables()
def issue_links(request: SignedInRequest, subject_id: int) -> HttpResponse:
    subject = _in_scope(request, subject_id)
    form = LinksForm(posted(request), initial={"expires_at": subject.box.deadline})
    if form.is_valid():
        with refusals_on(form):
            expires_at = form.cleaned_data["expires_at"]
            codes = links.issue(subject, form.cleaned_data["count"], expires_at, request.user)
            return _hand_over(request, subject, codes, expires_at)
    context = {
        "subject": subject,
        "form": form,
        "unused": links.unused(subject).count(),
        "stamp": _stamp(subject),
        "has_address": is_known_to_others(request),
    }
    return render(request, "evaluation/surveys/issue_links.html", context)


@allow_post(Can.RUN_ROUNDS)
def withdraw_links(request: SignedInRequest, subject_id: int) -> HttpResponse:
    subject = _in_scope(request, subject_id)
    with refusals_flashed(request):
        refuse_if_stale(request, _stamp(subject))
        count = links.withdraw_unused(subject, request.user)
        messages.success(request, _("Links withdrawn: %(count)d.") % {"count": count})
    return redirect("survey-links", subject_id)


def _stamp(subject: Subject) -> str:
    """A stamp of the links, so that an old page cannot withdraw links that were made after it."""
    return stamp(list(subject.box.links.order_by("pk").values_list("pk", flat=True)))


def _hand_over(
    request: SignedInRequest, subject: Subject, codes: list[str], expires_at: datetime
) -> HttpResponse:
    """New codes as slips or a sheet. A code follows a #, so it reaches no access log and no Referer."""
    address = absolute_url(request, reverse("voice")) if is_known_to_others(request) else ""
    until = f"{timezone.localtime(expires_at):%Y-%m-%d %H:%M}"
    urls = {code: address and f"{address}#{code}" for code in codes}
    if "sheet" in request.POST:
        headers = [_("Programme"), _("Link"), _("Code"), _("They expire")]
        rows = ([str(subject.programme), url, code, until] for code, url in urls.items())
        return download(f"{subject.part.round} {subject.programme}", headers, rows, "xlsx")
    slips = [(code, url and qr_svg(url)) for code, url in urls.items()]
    context = {"subject": subject, "slips": slips, "address": address, "until": until}
    return render(request, "evaluation/surveys/link_slips.html", context)


def _in_scope(request: SignedInRequest, subject_id: int) -> Subject:
    subjects = Subject.objects.filter(request.scope.q("programme__department"), programme__isnull=False)
    return get_object_or_404(subjects.select_related("programme", "part__round"), pk=subject_id)
