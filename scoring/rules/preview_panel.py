"""What the rules editor shows while it is edited: the rules in words, and a preview's panel and download."""

from collections import Counter
from decimal import Decimal
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.guards import SignedInRequest
from common import audit
from common.forms import refusals_on
from common.sheets.writing import download
from evaluation.models import Party
from scoring.calculation import distribution
from scoring.formulas.rules import BANDS, SPREAD, Rules, Target
from scoring.formulas.standings import UNDECIDED
from scoring.models import Band
from scoring.rules import parameters, preview
from scoring.rules.forms import ParametersForm
from scoring.rules.preview import Move, Preview, Result

MOVES_PER_PAGE = 15
BAND_LABELS = {
    **dict(Band.choices),
    UNDECIDED: gettext_lazy("Tied at the quota"),
    "": gettext_lazy("No band"),
}


def context(
    request: SignedInRequest, form: ParametersForm, saved: Rules, target: Target | None
) -> dict[str, Any]:
    proposed = None
    if form.is_valid():
        with refusals_on(form):
            proposed = form.applied_to(saved)
    if proposed is None:
        return {"form": form, "is_faulty": True}
    terms = list(preview.terms())
    shown = {
        "words": in_words(proposed.under(target)),
        "differences": list(parameters.differences(saved, proposed)),
    }
    if not terms:
        return {**shown, "has_nothing": True}
    term = next((term for term in terms if term.code == request.POST.get("term")), terms[0])
    outcome = preview.preview(term, proposed, request.user)
    moves, search = outcome.moves(), request.POST.get("q", "").strip().casefold()
    names = (f"{one.teacher.name} {one.teacher.code} {one.teacher.department_name}" for one in moves)
    found = [move for move, name in zip(moves, names, strict=True) if search in name.casefold()]
    page = Paginator(found, MOVES_PER_PAGE).get_page(request.POST.get("page"))
    return {
        **shown,
        **_summary(outcome, moves),
        "term": term,
        "is_published": term.pins.exists(),
        "outcome": outcome,
        "moves": moves,
        "page": page,
        "rows": [(move, BAND_LABELS[move.old.outcome], BAND_LABELS[move.new.outcome]) for move in page],
    }


def download_moves(request: SignedInRequest, shown: dict[str, Any]) -> HttpResponse:
    figures = (_("Total"), _("Band"), _("Rank in the college"), _("Rank in the department"))
    headers = [_("ID"), _("Teacher"), _("Department")]
    headers += [f"{figure} ({when})" for when in (_("Saved rules"), _("Your change")) for figure in figures]
    rows = (
        [teacher.code, teacher.name, teacher.department_name, *_cells(old), *_cells(new)]
        for teacher, old, new in shown["moves"]
    )
    name = f"{shown['term']} {_('Effect of the change')}"
    audit.record(request.user, audit.Action.EXPORT, name)
    return download(name, headers, rows, "xlsx")


def _cells(result: Result) -> list[Any]:
    band = result.outcome and str(BAND_LABELS[result.outcome])
    return [result.total, band, result.rank, result.department_rank]


def _summary(outcome: Preview, moves: list[Move]) -> dict[str, Any]:
    old, new = [move.old for move in outcome.teachers], [move.new for move in outcome.teachers]
    old_bins, new_bins = (distribution.histogram(one.total for one in results) for results in (old, new))
    old_bands, new_bands = (Counter(result.outcome for result in results) for results in (old, new))
    return {
        "totals_moved": sum(move.old.total != move.new.total for move in moves),
        "bands_moved": sum(move.changes_band for move in moves),
        "ranks_moved": sum(move.old.rank != move.new.rank for move in moves),
        "tied_in": sorted({move.teacher.department_name for move in outcome.teachers if move.new.is_tied}),
        "old_mean": _mean(old),
        "new_mean": _mean(new),
        "bins": [(label, old_bins[label], new_bins[label]) for label in old_bins],
        "tallest": max(1, *old_bins.values(), *new_bins.values()),
        "bands": [
            (band, label, old_bands[band], new_bands[band], new_bands[band] - old_bands[band])
            for band, label in BAND_LABELS.items()
            if band in Band.values or old_bands[band] or new_bands[band]
        ],
    }


def _mean(results: list[Result]) -> Decimal | None:
    totals = [result.total for result in results if result.total is not None]
    return sum(totals, Decimal()) / len(totals) if totals else None


def in_words(rules: Rules) -> dict[str, list[str]]:
    terms = [f"{weight}% × {Party(party).label}" for party, weight in rules.weights.items()]
    adjustment = _(
        "Adjustment = %(pass_points)s × (pass rate − %(pass_target)s) + %(excellent_points)s × "
        "(excellent rate − %(excellent_target)s), kept within ±%(cap)s"
    )
    marks = _(
        "Total = %(coursework_weight)s × coursework + %(exam_weight)s × exam, rounded to %(decimals)s decimals. "
        "It passes from %(pass_mark)s and is excellent from %(excellent_mark)s."
    )
    values = rules.groups()
    return {
        "weights": [_("Evaluation = %(sum)s") % {"sum": " + ".join(terms)}, *_missing(rules)],
        "boxes": _boxes(rules),
        "adjustment": [
            adjustment % values["adjustment"],
            _("Total = evaluation + adjustment, kept within 0 to 100"),
        ],
        "bands": _bands(rules),
        "marks": [marks % values["marks"]],
    }


def _missing(rules: Rules) -> list[str]:
    recipient = rules.evaluation.missing_to
    return [
        _("A missing party's weight is spread over the others.")
        if recipient == SPREAD
        else _("A missing party's weight goes to “%(party)s”, or is spread if that party is missing too.")
        % {"party": Party(recipient).label},
        _("If those present hold under %(least)s%% of the weight, there is no total.")
        % {"least": rules.evaluation.least_weight},
    ]


def _boxes(rules: Rules) -> list[str]:
    values, lines = rules.groups()["boxes"], [_("A class's ballots count if they reach their round's floor.")]
    if rules.boxes.floor:
        lines.append(_("There must also be at least %(floor)s of them.") % values)
    if rules.boxes.least_response:
        lines.append(_("At least %(least_response)s%% of the class must have responded.") % values)
    if rules.boxes.trim:
        lines.append(
            _("The highest and lowest %(trim)s%% are dropped, but never to below the floor.") % values
        )
    return lines


def _bands(rules: Rules) -> list[str]:
    lines = [
        _("Excellent from %(excellent)s, good from %(good)s, pass from %(pass)s, else fail.") % rules.bands
    ]
    if rules.quota.share < 100:
        lines.append(
            _("At most %(share)s%% of a department, rounded down, is excellent. The office decides a tie.")
            % {"share": rules.quota.share}
        )
    if rules.incident.highest_band != BANDS[0]:
        lines.append(
            _("After a teaching incident, the highest band is “%(band)s”.")
            % {"band": Band(rules.incident.highest_band).label}
        )
    return lines
