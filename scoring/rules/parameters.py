"""Each parameter's name for people and its limits. The rules page and TOML files are both checked here."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from campus.marks.words import GRADE_WORDS
from common.errors import Refusal
from common.rounding import plain
from evaluation.ballots.boxes import MAX_BALLOTS
from evaluation.models import Party
from scoring.formulas.rules import COURSE_TYPE, DEFAULTS, DEPARTMENT, SPREAD, WEIGHTED_PARTIES, Rules, Target
from scoring.models import Band

PLACES = 4
MISSING_TO = [(SPREAD, _("All the others")), *((party, Party(party).label) for party in WEIGHTED_PARTIES)]
INCIDENT_BANDS = [(Band.EXCELLENT.value, _("No limit")), *Band.choices[1:]]
TARGET_LABELS = {DEPARTMENT: _("Department: %(name)s"), COURSE_TYPE: _("Course type: %(name)s")}
GROUP_LABELS = {
    "weights": _("Weights"),
    "evaluation": _("Missing parties"),
    "boxes": _("Which student ballots count"),
    "adjustment": _("Adjustment for students' marks"),
    "bands": _("Bands"),
    "quota": pgettext_lazy("of a band", "Quota"),
    "incident": _("Teaching incident"),
    "marks": _("A student's total"),
    "words": _("What a mark in words is worth"),
}


class Parameter(NamedTuple):
    group: str
    key: str
    label: StrOrPromise
    highest: int = 100
    is_optional: bool = False  # Left out or left empty, it is off.
    choices: Sequence[tuple[str, StrOrPromise]] | None = None

    @property
    def name(self) -> str:
        return f"{self.group}.{self.key}"

    def field(self) -> forms.Field:
        shared: dict[str, Any] = {"label": self.label, "required": not self.is_optional}
        if self.choices:
            return forms.ChoiceField(choices=self.choices, **shared)
        if isinstance(DEFAULT_GROUPS[self.group][self.key], int):
            return forms.IntegerField(min_value=0, max_value=self.highest, **shared)
        widget = forms.NumberInput({"step": "any"})
        return forms.DecimalField(
            min_value=0, max_value=self.highest, decimal_places=PLACES, widget=widget, **shared
        )

    def shown(self, rules: Rules) -> str:
        value = rules.groups()[self.group][self.key]
        return str(dict(self.choices)[value] if self.choices else value)


DEFAULT_GROUPS = DEFAULTS.groups()
PARAMETERS = [
    *(Parameter("weights", party, Party(party).label) for party in WEIGHTED_PARTIES),
    Parameter("evaluation", "least_weight", _("Least weight present (%)")),
    Parameter(
        "evaluation", "missing_to", _("A missing weight goes to"), is_optional=True, choices=MISSING_TO
    ),
    Parameter("boxes", "floor", _("Fewest ballots"), MAX_BALLOTS, is_optional=True),
    Parameter("boxes", "least_response", _("Least response rate (%)"), is_optional=True),
    Parameter("boxes", "trim", _("Trim from each end (%)"), 49, is_optional=True),
    Parameter("adjustment", "pass_target", _("Target pass rate (%)")),
    Parameter("adjustment", "pass_points", _("Points per point of pass rate"), 10),
    Parameter("adjustment", "excellent_target", _("Target excellent rate (%)")),
    Parameter("adjustment", "excellent_points", _("Points per point of excellent rate"), 10),
    Parameter("adjustment", "cap", _("Cap (± points)")),
    *(Parameter("bands", band.value, band.label) for band in (Band.EXCELLENT, Band.GOOD, Band.PASS)),
    Parameter("quota", "share", _("Quota of excellent (%)"), is_optional=True),
    Parameter(
        "incident",
        "highest_band",
        _("Highest band after an incident"),
        is_optional=True,
        choices=INCIDENT_BANDS,
    ),
    Parameter("marks", "coursework_weight", _("Coursework weight"), 1),
    Parameter("marks", "exam_weight", _("Exam weight"), 1),
    Parameter("marks", "decimals", _("Decimals kept"), 2),
    Parameter("marks", "pass_mark", _("Pass mark")),
    Parameter("marks", "excellent_mark", _("Excellent mark")),
    *(Parameter("words", word, word) for word in GRADE_WORDS),
]


class ParameterChange(NamedTuple):
    target: Target | None
    group: str
    parameter: Parameter | None  # None where only the group's owner changes.
    old: str
    new: str

    def __str__(self) -> str:
        label = self.parameter and self.parameter.label
        names = (self.target and self.target.name, GROUP_LABELS[self.group], label)
        return f"{' · '.join(dict.fromkeys(map(str, filter(None, names))))}: {self.old} → {self.new}"


def target_label(target: Target | None) -> str:
    return TARGET_LABELS[target.kind] % {"name": target.name} if target else str(_("The whole college"))


def values_of(rules: Rules) -> dict[str, Any]:
    """The rules as a form holds them: by parameter name, such as `weights.peer`."""
    groups = rules.groups()
    return {parameter.name: groups[parameter.group][parameter.key] for parameter in PARAMETERS}


def differences(old: Rules, new: Rules) -> Iterator[ParameterChange]:
    """What changes from one rule set to another. An override is listed only for the groups that it sets, or used to."""
    for target in (None, *sorted({*old.overrides, *new.overrides})):
        before, after = old.under(target), new.under(target)
        groups = {*old.overrides.get(target, ()), *new.overrides.get(target, ())} if target else GROUP_LABELS
        changed = {group for group in groups if getattr(before, group) != getattr(after, group)}
        for parameter in (one for one in PARAMETERS if one.group in changed):
            if (was := parameter.shown(before)) != (now := parameter.shown(after)):
                yield ParameterChange(target, parameter.group, parameter, was, now)
        if target is None:
            continue
        for group in GROUP_LABELS:
            was_own, is_own = (group in rules.overrides.get(target, ()) for rules in (old, new))
            if was_own != is_own and group not in changed:
                owners = (str(_("follows the college")), str(_("its own")))
                yield ParameterChange(target, group, None, owners[was_own], owners[is_own])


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
            if value not in (None, ""):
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
