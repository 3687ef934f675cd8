"""A questionnaire's questions, and answers packed one byte each in the questions' order."""

from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from django.utils.translation import get_language

from common.rounding import plain

OVERALL = "overall"
NOT_ANSWERED = 0
MAX_TOP = 100


def in_language(text: str, text_en: str) -> str:
    return text_en if text_en and get_language() == "en" else text


@dataclass(frozen=True)
class Question:
    """A weighted indicator, or with the key `overall` the unweighted overall question."""

    key: str
    text: str
    weight: Decimal | None = None
    top: int = 5
    dimension: str = ""
    text_en: str = ""
    dimension_en: str = ""

    @property
    def is_overall(self) -> bool:
        return self.key == OVERALL

    @property
    def label(self) -> str:
        return in_language(self.text, self.text_en)

    @property
    def dimension_label(self) -> str:
        return in_language(self.dimension, self.dimension_en)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "weight": None if self.weight is None else plain(self.weight)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Question":
        return cls(**{**data, "weight": None if data["weight"] is None else Decimal(data["weight"])})
