"""The formulas' parameters and their defaults."""

from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any

from campus.mark_words import GRADE_WORDS

WEIGHTED_PARTIES = ("student", "peer", "expert", "leader")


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


@dataclass(frozen=True)
class AdjustmentRules:
    pass_target: Decimal = Decimal(85)
    pass_points: Decimal = Decimal("0.1")
    excellent_target: Decimal = Decimal(20)
    excellent_points: Decimal = Decimal("0.05")
    cap: Decimal = Decimal(3)


@dataclass(frozen=True)
class Rules:
    weights: dict[str, Decimal] = _decimals(WEIGHTED_PARTIES, 50, 15, 25, 10)  # noqa: RUF009
    evaluation: EvaluationRules = EvaluationRules()
    adjustment: AdjustmentRules = AdjustmentRules()
    bands: dict[str, Decimal] = _decimals(("excellent", "good", "pass"), 90, 80, 60)  # noqa: RUF009
    marks: MarkRules = MarkRules()
    words: dict[str, Decimal] = _decimals(GRADE_WORDS, 95, 85, 75, 65, 50, 75, 50)  # noqa: RUF009

    def to_dict(self) -> dict[str, dict[str, Any]]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, dict[str, Any]]) -> "Rules":
        """Each value takes its default's type. One that `data` lacks, such as a newer option, is the default."""
        defaults, groups = cls(), {}
        for group, values in defaults.to_dict().items():
            given = data.get(group, {})
            typed = {key: type(default)(given.get(key, default)) for key, default in values.items()}
            groups[group] = type(getattr(defaults, group))(**typed)
        return cls(**groups)
