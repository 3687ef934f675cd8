"""Setting a round up, from the usual choices or from an earlier round."""

from datetime import datetime, timedelta

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus import terms
from campus.models import Term
from campus.term_pages import term_page
from common.form_guards.stale import refuse_if_stale
from common.forms import id_in, posted, refusals_on
from evaluation.models import Party, Round
from evaluation.questionnaires import blended, versions
from evaluation.rounds import lifecycle
from evaluation.rounds.forms import RoundForm, part_formset, set_up_stamp
from evaluation.rounds.lifecycle import PartChoice
from evaluation.rounds.views import to_run

USUAL_LENGTH = timedelta(days=14)
COPIED = ("name", "kind", "department", "floor", "moderation_days")
OFFERED_TO_COPY = 8


@allow(Can.RUN_ROUNDS)
@term_page
def new_round(request: SignedInRequest, term: Term) -> HttpResponse:
    """`?copy=` starts from an earlier round, and `?section=` makes a student round for one section."""
    round_, parties = Round(term=term, closes_at=usual_close()), Party.values
    earlier = lifecycle.within(request.scope).filter(imported_for="", section=None)
    if "section" in request.GET:
        section = get_object_or_404(
            term.sections.filter(request.scope.q("department")), pk=id_in(request, "section")
        )
        round_.section, round_.department, round_.kind = section, section.department, Round.Kind.FORMATIVE
        round_.name, parties = _("Review of %(section)s") % {"section": section}, [Party.STUDENT]
    parts = [PartChoice(party, usual) for party in parties if (usual := versions.usual_for(party))]
    parts += blended.usual_parts(term, parties)
    if source := earlier.filter(pk=id_in(request, "copy")).first():
        parts = _parts_of(source)
        for field in COPIED:
            setattr(round_, field, getattr(source, field))
    return _set_up(request, round_, parts, [] if round_.section else list(earlier[:OFFERED_TO_COPY]))


@allow(Can.RUN_ROUNDS)
def edit_round(request: SignedInRequest, round_id: int) -> HttpResponse:
    round_ = to_run(request, round_id)
    return _set_up(request, round_, _parts_of(round_), [])


def usual_close() -> datetime:
    return timezone.localtime().replace(hour=23, minute=59, second=0, microsecond=0) + USUAL_LENGTH


def _parts_of(round_: Round) -> list[PartChoice]:
    parts = round_.parts.select_related("questionnaire").order_by("pk")
    return [PartChoice(part.party, part.questionnaire, part.course_type) for part in parts]


def _set_up(
    request: SignedInRequest, round_: Round, parts: list[PartChoice], earlier: list[Round]
) -> HttpResponse:
    stamp = set_up_stamp(round_) if round_.pk else ""
    form = RoundForm(posted(request), round_, request.scope)
    course_types = terms.course_types(round_.term) if round_.term else []
    formset = part_formset(posted(request), parts, course_types, versions.for_rounds())
    if form.is_bound:
        with refusals_on(form):
            refuse_if_stale(request, stamp)
            if form.is_valid() and formset.is_valid():
                lifecycle.save_draft(round_, formset.choices(), request.user)
                return redirect("round", round_.pk)
    return render(
        request,
        "evaluation/rounds/round_form.html",
        {"form": form, "parts": formset, "round": round_, "earlier": earlier, "stamp": stamp},
    )
