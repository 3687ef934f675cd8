"""The pages that compute a draft and publish it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow, allow_post
from campus.models import Term
from campus.term_pages import term_page, term_url
from common.forms import posted, refusals_on
from scoring.calculation import freshness
from scoring.models import RuleSet
from scoring.publication import changes, checklist, results, visibility
from scoring.publication.forms import PublishForm
from scoring.rules import rule_sets


@allow_post(Can.SEE_DRAFTS)
@term_page
def compute(request: SignedInRequest, term: Term) -> HttpResponse:
    return _compute(request, term)


def _compute(request: SignedInRequest, term: Term, rule_set: RuleSet | None = None) -> HttpResponse:
    results.compute_draft(term, request.user, rule_set)
    messages.success(request, _("The draft is computed. Teachers cannot see it until it is published."))
    return redirect(term_url("dashboard", term))


@allow(Can.SEE_DRAFTS)
@term_page
def check_draft(request: SignedInRequest, term: Term) -> HttpResponse:
    """Pages ask for this once they have loaded, so that they never wait for a calculation."""
    draft = results.draft_of(term)
    is_outdated = bool(draft and freshness.is_outdated(draft))
    return render(request, "scoring/publication/outdated.html", {"term": term, "is_outdated": is_outdated})


@allow_post(Can.PUBLISH)
@term_page
def use_current_rules(request: SignedInRequest, term: Term) -> HttpResponse:
    return _compute(request, term, rule_sets.current())


@allow_post(Can.PUBLISH)
@term_page
def use_published_rules(request: SignedInRequest, term: Term) -> HttpResponse:
    return _compute(request, term, rule_sets.for_term(term))


@allow(Can.PUBLISH)
@term_page
def publish(request: SignedInRequest, term: Term) -> HttpResponse:
    draft = results.draft_of(term)
    publications = results.publications_of(term).select_related("author", "rule_set")
    reviewed = draft.fingerprint if draft else ""
    form = PublishForm(posted(request), reviewed=reviewed, is_correction=bool(publications))
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data
            publication = results.publish(term, data["reviewed"], request.user, data.get("reason", ""))
            messages.success(request, _("Version %(number)d is published.") % {"number": publication.number})
            return redirect(term_url("dashboard", term))
    if request.method == "GET" and results.is_being_published(term):
        text = _("A publication is under way. If it was interrupted, it finishes by itself within minutes.")
        messages.info(request, text)
    context = {
        "term": term,
        "form": form,
        "draft": draft,
        "publications": publications,
        "blockers": results.blockers(term, request.user),
        "term_rules": rule_sets.for_term(term),
        "draft_rules": rule_sets.for_draft(term),
        "current_rules": rule_sets.current(),
    }
    if draft:
        changed = changes.between(publications[0], draft) if publications else []
        context |= {
            "is_outdated": freshness.last_known(draft),
            "checklist": checklist.of_draft(term, draft, request.user),
            "with_total": visibility.teachers(request.user, draft).exclude(total=None).count(),
            "changed": len(visibility.changes_in(request.user, draft, changed)),
        }
    return render(request, "scoring/publication/publish.html", context)
