"""Which model makes the predictions: measuring a new one against it, promoting it and rolling back."""

from typing import Any

import numpy as np
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.access import Can
from accounts.models import Person
from accounts.notices import notices
from common import audit, jobs, revisions
from common.errors import Refusal
from nnmodel.engine.fitting import rmse
from nnmodel.models import StoredModel
from nnmodel.predictions import stored_predictions
from nnmodel.registry import stored_models

REFRESH_KIND = "refresh-predictions"


@transaction.atomic
def promote(model: StoredModel, actor: Person) -> None:
    """Put the model in use for its indicators. A worker then brings the predictions in line."""
    if not model.can_be_used:
        raise Refusal(_("Only a model that learnt from class profiles can predict for classes."))
    stored_models.load(model)
    put_in_use(model, actor)
    jobs.enqueue(REFRESH_KIND)


@transaction.atomic
def roll_back(model: StoredModel, actor: Person) -> StoredModel:
    """Take the model out of use, for the one that it replaced. Rolling that back goes one further."""
    stored_models.lock()
    model.refresh_from_db()
    if not model.is_in_use or model.replaced is None:
        raise Refusal(_("Only a model that is in use, and that replaced another, can be rolled back."))
    _switch_to(model.replaced)
    audit.record(actor, audit.Action.ROLL_BACK_MODEL, f"{model} → {model.replaced}")
    jobs.enqueue(REFRESH_KIND)
    return model.replaced


def decline(model: StoredModel, actor: Person) -> None:
    if StoredModel.objects.filter(pk=model.pk, is_offered=True).update(is_offered=False):
        audit.record(actor, audit.Action.DECLINE_MODEL, model)


def put_in_use(model: StoredModel, actor: Person | None) -> None:
    """Switch to the model, inside a transaction. The caller sees to the predictions."""
    stored_models.lock()
    before = stored_models.in_use().filter(indicator_set=model.indicator_set).first()
    if before != model:
        model.replaced = before
        _switch_to(model)
        audit.record(actor, audit.Action.PROMOTE_MODEL, model)


def run_refresh(attempt: jobs.Attempt) -> jobs.Store:
    stored_predictions.refresh_all()
    return dict[str, Any]


def _switch_to(model: StoredModel) -> None:
    # A candidate was measured against the model that now goes out of use, so it lapses.
    StoredModel.objects.filter(indicator_set=model.indicator_set).update(is_in_use=False, is_offered=False)
    model.is_in_use, model.is_offered = True, False
    model.save(update_fields=["is_in_use", "is_offered", "replaced"])
    revisions.advance_all()


def head_to_head(model: StoredModel) -> dict[str, Any]:
    """Both errors on the new model's samples. Neither prediction had seen the experts' score that it is held against."""
    rival = stored_models.in_use().filter(indicator_set=model.indicator_set).defer("fitted").first()
    shared = (
        model.held_out_predictions.filter(assignment__prediction__model=rival)
        if rival
        else model.held_out_predictions.none()
    )
    rows = np.array(
        shared.values_list("actual", "predicted", "assignment__prediction__predicted"), np.float64
    )
    if not len(rows):
        return {}
    actual, own, other = rows.T
    return {"name": str(rival), "own": rmse(own, actual), "rival": rmse(other, actual)}


def propose_if_better(model: StoredModel) -> None:
    """Tell the office of a candidate that beats the model in use, or if none is. It replaces an earlier candidate."""
    if model.head_to_head and model.head_to_head["own"] >= model.head_to_head["rival"]:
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
