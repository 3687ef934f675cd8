"""Why the engine cannot train or predict, as codes for the caller to put into words."""

from enum import StrEnum


class Reason(StrEnum):
    TOO_FEW_ROWS = "too-few-rows"  # limit
    TOO_FEW_GROUPS = "too-few-groups"  # limit
    TOO_MANY_ROWS = "too-many-rows"  # limit
    TOO_MANY_INPUTS = "too-many-inputs"  # limit
    NO_USABLE_INPUTS = "no-usable-inputs"
    MISSING_COLUMN = "missing-column"  # column
    NOT_A_NUMBER = "not-a-number"  # column, row
    NOT_FINITE = "not-finite"  # column, row; also a number too large to compute with
    BLANK_TARGET = "blank-target"  # column, row
    TARGET_OFF_SCALE = "target-off-scale"  # column, row
    CONSTANT_TARGET = "constant-target"  # column
    UNKNOWN_SETTING = "unknown-setting"  # column: the setting
    BAD_SETTING = "bad-setting"  # column: the setting
    DIVERGED = "diverged"
    UNKNOWN_FORMAT = "unknown-format"


class EngineError(Exception):
    """Carries a reason and the details noted beside it above. `row` counts samples from 0."""

    def __init__(
        self, reason: Reason, column: str | None = None, row: int | None = None, limit: int | None = None
    ) -> None:
        super().__init__(reason, column, row, limit)
        self.reason = reason
        self.column = column
        self.row = row
        self.limit = limit
