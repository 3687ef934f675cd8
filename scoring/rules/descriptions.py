"""A rule set in words and numbers, group by group, as the rules page shows it while it is edited."""

from django.utils.translation import gettext as _

from evaluation.models import Party
from scoring.formulas.rules import BANDS, SPREAD, Rules
from scoring.models import Band


def by_group(rules: Rules) -> dict[str, list[str]]:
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
