"""Measuring a new model against the one in use, and offering it to the office if it does better."""

from typing import Any

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext_noop

from accounts import notices
from accounts.access import Can
from nnmodel import stored_models
from nnmodel.engine.fitting import rmse
from nnmodel.models import StoredModel


def contest(model: StoredModel) -> dict[str, Any]:
    """Both errors on the new model's samples. Neither prediction had seen the verdict that it is held against."""
    rival = stored_models.in_use().filter(indicator_set=model.indicator_set).defer("fitted").first()
    shared = model.trials.filter(assignment__prediction__model=rival) if rival else model.trials.none()
    rows = np.array(
        shared.values_list("actual", "predicted", "assignment__prediction__predicted"), np.float64
    )
    if not len(rows):
        return {}
    actual, own, other = rows.T
    return {"name": str(rival), "own": rmse(own, actual), "rival": rmse(other, actual)}


def offer_if_better(model: StoredModel) -> None:
    """With no model in use, any is better than none. It replaces an earlier offer."""
    if model.contest and model.contest["own"] >= model.contest["rival"]:
        return
    StoredModel.objects.filter(indicator_set=model.indicator_set).update(is_offered=False)
    model.is_offered = True
    model.save(update_fields=["is_offered"])
    notices.send(
        notices.holders(Can.TRAIN_MODELS).values_list("pk", flat=True),
        gettext_noop("A new prediction model, %(model)s, has been trained. You can put it in use."),
        reverse("model", args=[model.pk]),
        model=str(model),
    )
