"""How a deep model's error changes with its depth, and with the share of the samples that it trains on."""

from dataclasses import replace
from functools import partial
from statistics import fmean, stdev
from typing import Any

from django.db import models, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from common import jobs
from common.errors import Refusal
from common.models import Job
from nnmodel import wording
from nnmodel.datasets import gathering
from nnmodel.engine.validation import holdout
from nnmodel.engine.validation.holdout import Outcome
from nnmodel.models import Source, StoredModel
from nnmodel.registry import stored_models

KIND = "study-model"
MAX_REPEATS = 10
DEPTHS = range(2, 11)
PERCENTS = range(10, 100, 10)
PERCENT_FOR_DEPTHS = 60


class Varied(models.TextChoices):
    DEPTH = "depth", gettext_lazy("Blocks")
    SHARE = "share", gettext_lazy("Share trained on (%)")


def is_possible(model: StoredModel) -> bool:
    """Whether the model can be studied. One from a file cannot, since its rows are not kept."""
    return model.is_deep and model.source != Source.FILE


def latest(model: StoredModel, varied: str) -> Job | None:
    return (
        Job.objects.filter(kind=KIND, arguments__model=model.pk, arguments__varied=varied)
        .order_by("pk")
        .last()
    )


@transaction.atomic
def start(model: StoredModel, varied: str, repeats: int) -> Job:
    """Queue a study. Asking twice gives what is under way."""
    if not is_possible(model):
        raise Refusal(
            _("Only a deep model that learnt from the college's terms can be compared in this way.")
        )
    stored_models.lock()
    job = latest(model, varied)
    return (
        job
        if job and not job.is_finished
        else jobs.enqueue(KIND, model=model.pk, varied=varied, repeats=repeats)
    )


def run(attempt: jobs.Attempt) -> jobs.Store:
    """Train each variant on random splits. It stores errors only, and no model."""
    model = StoredModel.objects.get(pk=attempt.arguments["model"])
    preset, repeats = stored_models.load(model).preset, attempt.arguments["repeats"]
    data = gathering.checked(gathering.gather_again(model))
    if attempt.arguments["varied"] == Varied.DEPTH:
        variants = {blocks: (replace(preset, blocks=blocks), PERCENT_FOR_DEPTHS) for blocks in DEPTHS}
    else:
        variants = {percent: (preset, percent) for percent in PERCENTS}
    rows = []
    for done, (value, (network, percent)) in enumerate(variants.items()):
        outcomes = []
        for repeat in range(repeats):
            report = partial(attempt.report, (done + repeat / repeats) / len(variants))
            with wording.engine_refusals(len(data.target)):
                outcomes.append(holdout.evaluate(data, network, percent / 100, (model.seed, repeat), report))
        rows.append({"value": value, **_summary(outcomes)})
    return lambda: {"samples": len(data.target), "rows": rows}


def _summary(outcomes: list[Outcome]) -> dict[str, Any]:
    means = dict(zip(Outcome._fields, map(fmean, zip(*outcomes, strict=True)), strict=True))
    return means | {"spread": stdev(outcome.rmse for outcome in outcomes) if len(outcomes) > 1 else None}
