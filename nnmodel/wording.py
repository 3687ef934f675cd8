"""The engine's codes, in words."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from common.errors import Refusal
from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.intervals import NoInterval
from nnmodel.engine.samples import Unusable
from nnmodel.engine.training import StopReason
from nnmodel.training_sets import LeftOut, Omission

PRESET_NAMES = {
    "improved-bp": _("Improved BP network"),
    "plain-bp": _("Plain BP network"),
}

FAILURES = {
    Reason.TOO_FEW_ROWS: _(
        "There are too few samples: %(samples)d, where training needs at least %(limit)d."
    ),
    Reason.TOO_FEW_GROUPS: _("The samples must come from at least %(limit)d teachers."),
    Reason.TOO_MANY_ROWS: _("There are too many samples. With these columns the limit is %(limit)d."),
    Reason.TOO_MANY_INPUTS: _(
        "There are more than %(limit)d inputs, counting each category as one. Delete some columns."
    ),
    Reason.NO_USABLE_INPUTS: _(
        "There is nothing to learn from: every input is empty, is the same throughout, "
        "or is text with too many different values."
    ),
    Reason.MISSING_COLUMN: _("The column “%(column)s” is missing."),
    Reason.NOT_A_NUMBER: _("Sample %(sample)d, column “%(column)s”: This is not a number."),
    Reason.NOT_FINITE: _("Sample %(sample)d, column “%(column)s”: The number is too large."),
    Reason.BLANK_TARGET: _("Sample %(sample)d, column “%(column)s”: The target is empty."),
    Reason.TARGET_OFF_SCALE: _("Sample %(sample)d, column “%(column)s”: The target is off its scale."),
    Reason.CONSTANT_TARGET: _("“%(column)s” is the same in every sample, so there is nothing to learn."),
    Reason.DIVERGED: _("The error never fell, so no model was stored. Try another seed or preset."),
    Reason.UNKNOWN_FORMAT: _("This version of Pingjiao cannot read the stored model. Train it again."),
}

STOPS = {
    StopReason.GOAL_REACHED: _("Training stopped at epoch %(epochs)d, when the error reached its goal."),
    StopReason.NO_IMPROVEMENT: _(
        "Training stopped at epoch %(epochs)d, because the error had not improved for %(patience)d epochs."
    ),
    StopReason.EPOCH_LIMIT: _("Training stopped at its limit of %(epochs)d epochs, short of its goal."),
}

NO_INTERVALS = {
    NoInterval.TOO_FEW_ROWS: _(
        "Predictions have no interval: measuring one takes at least %(limit)d samples."
    ),
    NoInterval.TOO_FEW_VARIED_ROWS: _(
        "Predictions have no interval: measuring one takes at least %(limit)d samples "
        "whose indicators are not all alike."
    ),
}

IGNORED_COLUMNS = {
    Unusable.EMPTY: _("“%(column)s” was ignored, because it is empty."),
    Unusable.CONSTANT: _("“%(column)s” was ignored, because it is the same in every sample."),
    Unusable.ALL_DIFFERENT: _("“%(column)s” was ignored, because its text differs in every sample."),
    Unusable.TOO_MANY_CATEGORIES: _(
        "“%(column)s” was ignored, because it has more than %(limit)d different texts."
    ),
}

OMISSIONS = {
    Omission.NO_OVERALL: ngettext_lazy(
        "%(number)d class is left out, because its experts gave no overall answer.",
        "%(number)d classes are left out, because their experts gave no overall answer.",
        "number",
    ),
    Omission.NO_PROFILE: ngettext_lazy(
        "%(number)d class that experts rated is left out: its students' round is still open, or too few answered.",
        "%(number)d classes that experts rated are left out: their students' round is still open, or too few answered.",
        "number",
    ),
    Omission.OTHER_INDICATORS: ngettext_lazy(
        "%(number)d class is left out, because its questionnaire, %(name)s, has other indicators or scales.",
        "%(number)d classes are left out, because their questionnaire, %(name)s, has other indicators or scales.",
        "number",
    ),
    Omission.NO_HEADER: _("Column %(name)s was ignored, because it has no header."),
}


def left_out(entry: LeftOut) -> str:
    return OMISSIONS[entry.why] % entry._asdict()


def stage(run: int, runs: int) -> str:
    """What a training is doing in this one of its runs."""
    if run < runs:
        return _("Measuring the error on unseen samples: pass %(run)d of %(runs)d") % {
            "run": run,
            "runs": runs - 1,
        }
    return str(_("Training on all the samples"))


@contextmanager
def engine_refusals(samples: int = 0) -> Iterator[None]:
    """Turn the engine's errors into refusals. `samples` is how many it was given to train on."""
    try:
        yield
    except EngineError as error:
        details = {"column": error.column, "sample": (error.row or 0) + 1, "limit": error.limit}
        raise Refusal(FAILURES[error.reason] % {**details, "samples": samples}) from error
