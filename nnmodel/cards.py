"""How far a model can be trusted, in plain words. Its page and the command both show this."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from nnmodel import stored_models, wording
from nnmodel.engine.fitted import Fitted, Validation
from nnmodel.engine.intervals import COVERAGE_PERCENT, MIN_INTERVAL_ROWS, Intervals
from nnmodel.engine.samples import MAX_CATEGORIES
from nnmodel.engine.training import History
from nnmodel.models import Source, StoredModel
from nnmodel.training_sets import LeftOut, Omission

# A smaller lead over the better baseline can come from the seed alone.
CLEAR_LEAD = 0.05
FEW_SAMPLES = 40


class Verdict(NamedTuple):
    is_good: bool
    text: str


@dataclass(frozen=True)
class Card:
    verdict: Verdict
    errors: list[tuple[str, str]]  # Each method's name and its held-out error.
    method: str
    interval: str
    stop: str
    inputs: list[str]
    treatment: list[str]  # What was left out, ignored or filled in.
    history: History


def card(model: StoredModel) -> Card:
    fitted = stored_models.load(model)
    validation = fitted.validation
    labels = (
        {question.key: question.label for question in model.questionnaire.indicators}
        if model.questionnaire
        else {}
    )
    return Card(
        verdict=verdict(validation),
        errors=[
            (_("This network"), amount(validation.rmse)),
            (_("Indicator mean"), amount(validation.indicator_mean_rmse)),
            (_("Ridge regression"), amount(validation.ridge_rmse)),
        ],
        method=_method(model),
        interval=_interval(fitted),
        stop=_stop(fitted),
        inputs=[label for key, label in labels.items() if key in fitted.input_names] or fitted.input_names,
        treatment=[*_left_out(model), *_treatment(fitted, labels)],
        history=fitted.history,
    )


def verdict(validation: Validation) -> Verdict:
    """Whether the network was worth training."""
    beats_mean = validation.rmse < validation.indicator_mean_rmse
    beats_ridge = validation.rmse < validation.ridge_rmse
    if beats_mean and beats_ridge:
        lead = 1 - validation.rmse / min(validation.indicator_mean_rmse, validation.ridge_rmse)
        if lead >= CLEAR_LEAD:
            text = _(
                "This network beats both the indicator mean and ridge regression: "
                "its error is %(percent)d%% below the better of the two."
            )
            return Verdict(True, text % {"percent": round(100 * lead)})
        text = _(
            "This network only just beats the indicator mean and ridge regression. "
            "Take it as level with the better of the two."
        )
    elif beats_mean:
        text = _("This network beats the indicator mean, but it does not beat ridge regression.")
    elif beats_ridge:
        text = _("This network does not beat the indicator mean, though it beats ridge regression.")
    else:
        text = _(
            "This network does not beat the indicator mean or ridge regression. "
            "A simple formula does at least as well on these samples."
        )
    return Verdict(False, text)


def amount(value: float) -> str:
    """A distance on the target's scale, to three digits, with two to six decimals."""
    places = 2 - math.floor(math.log10(value or 1))
    return f"{value:.{min(max(places, 2), 6)}f}"


def _method(model: StoredModel) -> str:
    validation = model.validation
    if model.source == Source.CLASS_PROFILE:
        text = _(
            "Each figure is the typical distance from the experts' verdict, in points out of 100 (root mean squared error). "
            "The %(samples)d classes were split into %(folds)d groups by teacher, and each was predicted from the others."
        )
    else:
        text = _(
            "Each figure is the typical distance from “%(target)s” (root mean squared error). "
            "The %(samples)d rows were split into %(folds)d groups, and each was predicted from the others."
        )
    method = text % {"samples": validation.samples, "folds": validation.folds, "target": model.target}
    if validation.samples < FEW_SAMPLES:
        method += " " + _("With so few samples, these figures are themselves rough.")
    return method


def _interval(fitted: Fitted) -> str:
    intervals = fitted.intervals
    if not isinstance(intervals, Intervals):
        return wording.NO_INTERVALS[intervals] % {"limit": MIN_INTERVAL_ROWS}
    values = {
        "percent": COVERAGE_PERCENT,
        "reach": amount(intervals.half_width),
        "alike": amount(intervals.same_answer_half_width),
    }
    if values["reach"] == values["alike"]:
        return (
            _("Expect about %(percent)d%% of true values to lie within %(reach)s of their prediction.")
            % values
        )
    return (
        _(
            "Expect about %(percent)d%% of true values to lie within %(reach)s of their prediction, "
            "or within %(alike)s where all the indicators are alike."
        )
        % values
    )


def _stop(fitted: Fitted) -> str:
    history = fitted.history
    why = wording.STOPS[history.stop_reason] % {
        "epochs": history.epochs,
        "patience": fitted.preset.stopping.patience,
    }
    kept = _("The weights of epoch %(epoch)d, the best, were kept.") % {"epoch": history.best_epoch}
    return f"{why} {kept}"


def _left_out(model: StoredModel) -> list[str]:
    return [wording.left_out(LeftOut(Omission(why), number, name)) for why, number, name in model.left_out]


def _treatment(fitted: Fitted, labels: dict[str, str]) -> list[str]:
    notes = [
        wording.IGNORED_COLUMNS[why] % {"column": labels.get(key, key), "limit": MAX_CATEGORIES}
        for key, why in sorted(fitted.ignored_columns.items())
    ]
    for key, count in sorted(fitted.filled_blanks.items()):
        note = ngettext(
            "“%(column)s” had no value in %(count)d sample, where its average stood in.",
            "“%(column)s” had no value in %(count)d samples, where its average stood in.",
            count,
        )
        notes.append(note % {"column": labels.get(key, key), "count": count})
    notes += [
        _("“%(column)s” holds text, so it was read as categories.") % {"column": key}
        for key in fitted.category_names
    ]
    return notes
