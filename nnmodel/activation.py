"""Which model makes the predictions: putting one in use, rolling back, and declining an offer."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Person
from common import audit, jobs
from common.errors import Refusal
from nnmodel import predictions, stored_models
from nnmodel.models import StoredModel

REFRESH_KIND = "refresh-predictions"


@transaction.atomic
def activate(model: StoredModel, actor: Person) -> None:
    """Put the model in use for its indicators. A worker then brings the predictions in line."""
    if not model.can_be_used:
        raise Refusal(_("Only a model that learnt from class profiles can predict for classes."))
    stored_models.load(model)
    put_in_use(model, actor)
    jobs.enqueue(REFRESH_KIND)


@transaction.atomic
def roll_back(model: StoredModel, actor: Person) -> StoredModel:
    """Take the model out of use, for the one that it replaced. Rolling that back goes one further."""
    stored_models.take_turn()
    model.refresh_from_db()
    if not model.is_in_use or model.replaced is None:
        raise Refusal(_("Only a model that is in use, and that replaced another, can be rolled back."))
    _switch_to(model.replaced)
    audit.record(actor, gettext_noop("Rolled back a model"), f"{model} → {model.replaced}")
    jobs.enqueue(REFRESH_KIND)
    return model.replaced


def decline(model: StoredModel, actor: Person) -> None:
    if StoredModel.objects.filter(pk=model.pk, is_offered=True).update(is_offered=False):
        audit.record(actor, gettext_noop("Declined a model"), model)


def put_in_use(model: StoredModel, actor: Person | None) -> None:
    """For use inside a transaction. The caller sees to the predictions."""
    stored_models.take_turn()
    before = stored_models.in_use().filter(indicator_set=model.indicator_set).first()
    if before != model:
        model.replaced = before
        _switch_to(model)
        audit.record(actor, gettext_noop("Put a model in use"), model)


def run_refresh(attempt: jobs.Attempt) -> jobs.Store:
    predictions.refresh_all()
    return dict[str, Any]


def _switch_to(model: StoredModel) -> None:
    # An offer was measured against the model that now goes out of use, so it lapses.
    StoredModel.objects.filter(indicator_set=model.indicator_set).update(is_in_use=False, is_offered=False)
    model.is_in_use, model.is_offered = True, False
    model.save(update_fields=["is_in_use", "is_offered", "replaced"])
