"""A teacher's stored working, put into words for `reports/teachers/breakdown.html`. Nothing is calculated here."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation.models import Party
from scoring.calculation.evidence import UNSEALED, VOID
from scoring.formulas import standings
from scoring.formulas.boxes import LOW_RESPONSE, UNDER_FLOOR
from scoring.formulas.rules import Rules, Target
from scoring.models import Band, ClassResult, Decision, TeacherResult
from scoring.publication.outdated_facts import Difference
from scoring.rules import parameters

LEFT_OUT = {
    UNDER_FLOOR: gettext_lazy("Withheld: too few ballots (%(ballots)d; the floor is %(floor)d)"),
    LOW_RESPONSE: gettext_lazy("Withheld: too low a response rate (%(ballots)d of %(invited)d)"),
    UNSEALED: gettext_lazy("Not counted: its box was still open"),
    VOID: gettext_lazy("Not counted: the office declared its ballots void"),
}
QUOTA_OUTCOMES = {
    standings.WITHIN: gettext_lazy("This total is within the quota."),
    standings.OUTSIDE: gettext_lazy("This total is outside the quota, so the band is “%(band)s”."),
    standings.CHOSEN: gettext_lazy("This total was tied at the line, and the office gave it a place."),
    standings.PASSED_OVER: gettext_lazy(
        "This total was tied at the line and got no place, so the band is “%(band)s”."
    ),
    standings.UNDECIDED: gettext_lazy("This total is tied at the line. The office has yet to decide."),
}


def rules_of(result: TeacherResult) -> Rules:
    return result.result_set.rules.under(target_of(result))


def context(result: TeacherResult, classes: list[ClassResult]) -> dict[str, Any]:
    steps, rules = result.working, rules_of(result)
    parties = [
        {
            "label": party.label,
            "weight": steps["weights"].get(party),
            "stated_weight": rules.weights.get(party),
            "sources": [
                (_label(c, one), one) for c in classes for one in c.evidence if one["party"] == party
            ],
            **steps["parties"].get(party, {}),
        }
        for party in Party
        if party in rules.weights or party in steps["parties"]
    ]
    for party in parties:
        party["is_itemised"] = len(party["sources"]) > 1 or any(
            one["is_box"] for _code, one in party["sources"]
        )
    return {
        "steps": steps,
        "rules": rules,
        "rules_label": parameters.target_label(target_of(result)),
        "parties": parties,
        "weighted": [party for party in parties if party["weight"]],
        "handed_to": steps["handed_to"] and Party(steps["handed_to"]).label,
        "left_out": [(_label(c, box), LEFT_OUT[box["why"]] % box) for c in classes for box in c.left_out],
        "band_steps": list(_band_steps(result, rules)),
        "decisions": [_of_decision(decision) for decision in steps["decisions"]],
    }


def why_left_out(class_result: ClassResult) -> list[str]:
    return [LEFT_OUT[box["why"]] % box for box in class_result.left_out]


def target_of(result: TeacherResult) -> Target | None:
    return Target(*result.working["override"]) if result.working["override"] else None


def _label(class_result: ClassResult, source: dict[str, Any]) -> str:
    """The section, and the round too where the class rated in several."""
    boxes = sum(one["is_box"] for one in class_result.evidence) + len(class_result.left_out)
    return " · ".join(filter(None, (class_result.section_code, boxes > 1 and source.get("round"))))


def _band_steps(result: TeacherResult, rules: Rules) -> Iterator[str]:
    steps = result.working
    decided = {decision["kind"]: decision for decision in steps["decisions"]}
    if steps["band"]:
        yield (
            _("Excellent from %(excellent)s, good from %(good)s, pass from %(pass)s, else fail.")
            % rules.bands
        )
        yield _("A total of %(total)s is “%(band)s”.") % {
            "total": result.total,
            "band": Band(steps["band"]).label,
        }
        if Decision.Kind.COMMITTEE in decided:
            yield _("The committee's band does not apply, because there is now a total.")
    elif committee := decided.get(Decision.Kind.COMMITTEE):
        yield _("There is no total, and a committee gave the band “%(band)s”.") % {
            "band": Band(committee["band"]).label
        }
    else:
        yield _("There is no total, so there is no band and no rank.")
    if steps["is_capped"]:
        highest = Band(rules.incident.highest_band).label
        yield _("After a teaching incident, the highest band is “%(band)s”.") % {"band": highest}
    elif Decision.Kind.INCIDENT in decided:
        yield _("Under these rules, the teaching incident does not change the band.")
    if Decision.Kind.TIE in decided and result.quota_outcome not in standings.TIED:
        yield _("The decision on a tie does not apply, because this total is no longer tied.")
    if quota := steps["quota"]:
        yield (
            _(
                "The department's quota is %(share)s%% of its %(teachers)d teachers with a total, rounded down: %(places)d."
            )
            % quota
        )
        yield QUOTA_OUTCOMES[quota["outcome"]] % {"band": result.get_band_display()}


def _of_decision(decision: dict[str, Any]) -> dict[str, Any]:
    details = (
        decision["section"],
        decision["party"] and Party(decision["party"]).label,
        decision["band"] and Band(decision["band"]).label,
        *(str(Difference(**one)) for one in decision.get("facts", [])),
    )
    return {
        **decision,
        "label": Decision.Kind(decision["kind"]).label,
        "details": list(filter(None, details)),
    }
