"""Training a candidate by itself once a summative round has closed."""

from collections.abc import Iterator
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from common import revisions
from common.errors import Refusal
from evaluation.ballots import boxes
from evaluation.models import Round
from nnmodel.datasets import gathering, profiles
from nnmodel.datasets.recipes import Origin, Recipe
from nnmodel.models import Review, StoredModel
from nnmodel.predictions import stored_predictions
from nnmodel.registry import stored_models
from nnmodel.training import training_jobs


def sweep() -> None:
    """Order a candidate once for each new set of samples. While no term has changed, this reads no answers."""
    closed = _closed_rounds_and_revisions()
    if not closed or Review.objects.filter(digest=(digest := profiles.digest_of(closed))).exists():
        return
    wanted = {samples: order for order in _wanted_trainings() if (samples := _new_samples(*order))}
    if wanted:
        stored_predictions.sweep()  # A candidate is measured against the stored predictions.
    with transaction.atomic():
        Review.objects.get_or_create(digest=digest)
        for samples, (origin, recipe) in wanted.items():
            # A training that is waiting, failed or was cancelled is not ordered again.
            if Review.objects.get_or_create(digest=samples)[1]:
                training_jobs.enqueue(origin, recipe, None)


def _closed_rounds_and_revisions() -> list[tuple[int, int]]:
    """Imports and late deadlines add to a closed round. In a term that is still rating, they wait for its end."""
    boxes.seal_overdue()
    summative = Round.objects.filter(kind=Round.Kind.SUMMATIVE, opens_at__isnull=False)
    closed = summative.filter(closes_at__lte=timezone.now()).order_by("pk").values_list("pk", "term")
    rating = set(summative.filter(closes_at__gt=timezone.now()).values_list("term", flat=True))
    return [(round_, 0 if term in rating else revisions.changes_to(term)) for round_, term in closed]


def _wanted_trainings() -> Iterator[tuple[Origin, Recipe]]:
    """Each model in use afresh, on all terms; and the default, if none is in use but for blended courses."""
    automatic = Recipe(puts_in_use=False, is_automatic=True)
    models = stored_models.in_use().defer("fitted")
    for model in models:
        recipe = replace(
            automatic, name=model.name, preset=model.preset, seed=model.seed, settings=model.settings
        )
        yield Origin(uses_figures=model.uses_figures, indicator_set=model.indicator_set), recipe
    if not models.exclude(questionnaire__is_blended=True).exists():
        yield Origin(), automatic


def _new_samples(origin: Origin, recipe: Recipe) -> str | None:
    """Their digest, unless they are too few or such a model has learnt from them already."""
    try:
        fingerprint = gathering.checked(gathering.gather(origin, recipe)).fingerprint
    except Refusal:
        return None
    is_learnt = StoredModel.objects.filter(fingerprint=fingerprint, preset=recipe.preset).exists()
    return None if is_learnt else profiles.digest_of([fingerprint, recipe.preset])
