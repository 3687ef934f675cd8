from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Section, Term
from campus.pages import term_page, term_url
from common.forms import posted, refusals_on
from scoring import results, rule_sets
from scoring.forms import PublishForm


@allow(Can.SEE_DRAFTS)
@require_POST
@term_page
def compute(request: SignedInRequest, term: Term) -> HttpResponse:
    results.compute_draft(term, request.user)
    messages.success(request, _("The draft is computed. Teachers cannot see it until it is published."))
    return redirect(term_url("dashboard", term))


@allow(Can.PUBLISH)
@require_POST
@term_page
def use_current_rules(request: SignedInRequest, term: Term) -> HttpResponse:
    if term.pins.exists():
        rule_sets.pin(term, rule_sets.current(), request.user)
    return compute(request)  # type: ignore[return-value]


@allow(Can.PUBLISH)
@term_page
def publish(request: SignedInRequest, term: Term) -> HttpResponse:
    draft, publications = (
        results.draft_of(term),
        results.publications_of(term).select_related("author", "rule_set"),
    )
    form = PublishForm(
        posted(request), reviewed=draft.fingerprint if draft else "", is_correction=bool(publications)
    )
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data
            publication = results.publish(term, data["reviewed"], request.user, data.get("reason", ""))
            messages.success(request, _("Version %(number)d is published.") % {"number": publication.number})
            return redirect(term_url("dashboard", term))
    context = {
        "term": term,
        "form": form,
        "draft": draft,
        "publications": publications,
        "blockers": results.blockers(term),
        "with_total": draft.teachers.exclude(total=None).count() if draft else 0,
        "without_total": draft.teachers.filter(total=None).count() if draft else 0,
        "unlocked": term.sections.filter(marks_state=Section.Marks.OPEN).count(),
        "term_rules": rule_sets.for_term(term),
        "current_rules": rule_sets.current(),
    }
    return render(request, "scoring/publish.html", context)
