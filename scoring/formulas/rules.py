"""The formulas' parameters, their defaults, and the overrides for departments and course types."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from campus.marks.words import GRADE_WORDS

WEIGHTED_PARTIES = ("student", "peer", "expert", "leader")
BANDS = ("excellent", "good", "pass", "fail")
SPREAD = "spread"
DEPARTMENT, COURSE_TYPE = TARGET_KINDS = ("department", "course_type")


class Target(NamedTuple):
    """Whom an override is for."""

    kind: str
    name: str


def _decimals(names: tuple[str, ...], *values: int) -> Any:
    return field(default_factory=lambda: dict(zip(names, map(Decimal, values), strict=True)))


@dataclass(frozen=True)
class MarkRules:
    coursework_weight: Decimal = Decimal("0.4")
    exam_weight: Decimal = Decimal("0.6")
    decimals: int = 0
    pass_mark: Decimal = Decimal(60)
    excellent_mark: Decimal = Decimal(90)


@dataclass(frozen=True)
class EvaluationRules:
    least_weight: Decimal = Decimal(50)  # The percentage of the weight that the parties present must hold.
    missing_to: str = SPREAD  # Or the party that takes a missing party's weight.


@dataclass(frozen=True)
class BoxRules:
    floor: int = 0  # It applies only where it is above the round's own.
    least_response: Decimal = Decimal(0)  # A percentage of those invited.
    trim: Decimal = Decimal(0)  # The percentage of ballots dropped from each end.


@dataclass(frozen=True)
class AdjustmentRules:
    pass_target: Decimal = Decimal(85)
    pass_points: Decimal = Decimal("0.1")
    excellent_target: Decimal = Decimal(20)
    excellent_points: Decimal = Decimal("0.05")
    cap: Decimal = Decimal(3)


@dataclass(frozen=True)
class QuotaRules:
    share: Decimal = Decimal(100)  # The percentage of a department that may be in the top band.


@dataclass(frozen=True)
class IncidentRules:
    highest_band: str = BANDS[0]


@dataclass(frozen=True)
class Rules:
    weights: dict[str, Decimal] = _decimals(WEIGHTED_PARTIES, 50, 15, 25, 10)  # noqa: RUF009
    evaluation: EvaluationRules = EvaluationRules()
    boxes: BoxRules = BoxRules()
    adjustment: AdjustmentRules = AdjustmentRules()
    bands: dict[str, Decimal] = _decimals(BANDS[:-1], 90, 80, 60)  # noqa: RUF009
    quota: QuotaRules = QuotaRules()
    incident: IncidentRules = IncidentRules()
    marks: MarkRules = MarkRules()
    words: dict[str, Decimal] = _decimals(GRADE_WORDS, 95, 85, 75, 65, 50, 75, 50)  # noqa: RUF009
    # An override replaces whole groups, so weights that add up still do when the college changes its own.
    overrides: dict[Target, dict[str, Any]] = field(default_factory=dict)

    def target_for(self, department: str, course_type: str = "") -> Target | None:
        """The override that applies, if any. A department's comes first."""
        if not self.overrides:
            return None
        targets = (Target(DEPARTMENT, department), Target(COURSE_TYPE, course_type))
        return next((target for target in targets if target in self.overrides), None)

    def under(self, target: Target | None) -> "Rules":
        """The parameters in force for `target`, or for the college."""
        return self._resolved.get(target) or self._resolved[None]

    def resolved(self, department: str, course_type: str = "") -> "Rules":
        return self.under(self.target_for(department, course_type))

    def edited(self, target: Target | None, wanted: "Rules", own: Collection[str] = ()) -> "Rules":
        """These rules, with `wanted` in force for `target`.

        Its override holds the groups that differ from the college's and those named in `own`, or ends if there
        are none. An equal group still matters: it outranks a course type's, and stays when the college's changes.
        """
        if target is None:
            return replace(wanted, overrides=self.overrides)
        groups = {
            name: getattr(wanted, name)
            for name in GROUPS
            if name in own or getattr(wanted, name) != getattr(self, name)
        }
        overrides = {**self.overrides, target: groups}
        return replace(self, overrides={key: overrides[key] for key in sorted(overrides) if overrides[key]})

    def groups(self) -> dict[str, dict[str, Any]]:
        return {name: _values(getattr(self, name)) for name in GROUPS}

    def to_dict(self) -> dict[str, dict[str, Any]]:
        data = self.groups()
        for (kind, name), groups in self.overrides.items():
            data.setdefault(kind, {})[name] = {key: _values(groups[key]) for key in GROUPS if key in groups}
        return data

    @classmethod
    def from_dict(cls, data: dict[str, dict[str, Any]]) -> "Rules":
        """Each value takes its default's type. One that `data` lacks, such as a newer option, is the default."""
        overrides = {
            Target(kind, name): {group: _typed(group, values) for group, values in groups.items()}
            for kind in sorted(TARGET_KINDS)
            for name, groups in sorted(data.get(kind, {}).items())
        }
        return cls(**{name: _typed(name, data.get(name, {})) for name in GROUPS}, overrides=overrides)

    @cached_property
    def _resolved(self) -> dict[Target | None, "Rules"]:
        return {
            target: replace(self, overrides={}, **groups)
            for target, groups in [(None, {}), *self.overrides.items()]
        }


GROUPS = tuple(group.name for group in fields(Rules) if group.name != "overrides")
DEFAULTS = Rules()


def _values(group: Any) -> dict[str, Any]:
    return asdict(group) if is_dataclass(group) and not isinstance(group, type) else dict(group)


def _typed(name: str, given: dict[str, Any]) -> Any:
    group = getattr(DEFAULTS, name)
    return type(group)(**{key: type(value)(given.get(key, value)) for key, value in _values(group).items()})
