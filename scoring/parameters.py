"""Each parameter's name for people and its limits. The rules page and TOML files are both checked here."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _

from campus.mark_words import GRADE_WORDS
from common.errors import Refusal
from common.rounding import plain
from evaluation.models import Party
from scoring.formulas.rules import WEIGHTED_PARTIES, Rules
from scoring.models import Band

PLACES = 4


class Parameter(NamedTuple):
    group: str
    key: str
    label: Any
    highest: int = 100
    is_whole: bool = False

    @property
    def name(self) -> str:
        return f"{self.group}.{self.key}"

    def field(self) -> forms.Field:
        if self.is_whole:
            return forms.IntegerField(label=self.label, min_value=0, max_value=self.highest)
        widget = forms.NumberInput({"step": "any"})
        return forms.DecimalField(
            label=self.label, min_value=0, max_value=self.highest, decimal_places=PLACES, widget=widget
        )


PARAMETERS = [
    *(Parameter("weights", party, Party(party).label) for party in WEIGHTED_PARTIES),
    Parameter("evaluation", "least_weight", _("Least weight present (%)")),
    Parameter("adjustment", "pass_target", _("Target pass rate (%)")),
    Parameter("adjustment", "pass_points", _("Points per point of pass rate"), 10),
    Parameter("adjustment", "excellent_target", _("Target excellent rate (%)")),
    Parameter("adjustment", "excellent_points", _("Points per point of excellent rate"), 10),
    Parameter("adjustment", "cap", _("Cap (± points)")),
    *(Parameter("bands", band.value, band.label) for band in (Band.EXCELLENT, Band.GOOD, Band.PASS)),
    Parameter("marks", "coursework_weight", _("Coursework weight"), 1),
    Parameter("marks", "exam_weight", _("Exam weight"), 1),
    Parameter("marks", "decimals", _("Decimals kept"), 2, is_whole=True),
    Parameter("marks", "pass_mark", _("Pass mark")),
    Parameter("marks", "excellent_mark", _("Excellent mark")),
    *(Parameter("words", word, word) for word in GRADE_WORDS),
]


def values_of(rules: Rules) -> dict[str, Any]:
    """By parameter name, such as `weights.peer`."""
    groups = rules.to_dict()
    return {parameter.name: groups[parameter.group][parameter.key] for parameter in PARAMETERS}


def rules_from(values: Mapping[str, Any]) -> Rules:
    """The rules with these values, by parameter name, or a refusal that lists all that is wrong with them."""
    groups: dict[str, dict[str, Any]] = {}
    known = {parameter.name for parameter in PARAMETERS}
    faults: list[object] = [
        _("%(name)s is not a parameter.") % {"name": name} for name in values if name not in known
    ]
    for parameter in PARAMETERS:
        try:
            value = parameter.field().clean(values.get(parameter.name))
        except forms.ValidationError as error:
            faults += [f"{parameter.name}: {message}" for message in error.messages]
        else:
            tidied = plain(value) if isinstance(value, Decimal) else value
            groups.setdefault(parameter.group, {})[parameter.key] = tidied
    rules = Rules.from_dict(groups)
    if faults := faults or list(contradictions(rules)):
        raise Refusal(*faults)
    return rules


def contradictions(rules: Rules) -> Iterator[object]:
    """Faults that lie between parameters."""
    if (weight := sum(rules.weights.values())) != 100:
        yield _("The four parties' weights add up to %(sum)s. They must add up to 100.") % {"sum": weight}
    if (weight := rules.marks.coursework_weight + rules.marks.exam_weight) != 1:
        yield _("The coursework and exam weights add up to %(sum)s. They must add up to 1.") % {"sum": weight}
    if any(higher <= lower for higher, lower in pairwise(rules.bands.values())):
        yield _("The bands are out of order: excellent must start above good, and good above pass.")
    if rules.marks.excellent_mark < rules.marks.pass_mark:
        yield _("The excellent mark is below the pass mark.")
