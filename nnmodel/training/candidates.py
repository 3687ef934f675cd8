"""Training a candidate by itself once a summative round has closed."""

from collections.abc import Iterator
from dataclasses import replace

from django.db import transaction
from django.db.models import Count, Max, Sum
from django.utils import timezone

from common.errors import Refusal
from evaluation.ballots import released
from evaluation.models import Part, Party, Rating, Round
from nnmodel.datasets import gathering, profiles
from nnmodel.datasets.recipes import Origin, Recipe
from nnmodel.models import Review, StoredModel
from nnmodel.predictions import stored_predictions
from nnmodel.registry import stored_models
from nnmodel.training import training_jobs


def sweep() -> None:
    """While no round has closed and no closed one has changed, this reads no answers."""
    digest = _state_of_closed_rounds()
    if digest is None or Review.objects.filter(digest=digest).exists():
        return
    wanted = [order for order in _orders() if _has_new_samples(*order)]
    if wanted:
        stored_predictions.sweep()  # A candidate is measured against the stored predictions.
    with transaction.atomic():
        if Review.objects.get_or_create(digest=digest)[1]:
            for origin, recipe in wanted:
                training_jobs.enqueue(origin, recipe, None)


def _state_of_closed_rounds() -> str | None:
    """Imports and late deadlines add to a round that is closed, so its contents count too."""
    parts = Part.objects.filter(
        counts=True, round__opens_at__isnull=False, round__closes_at__lte=timezone.now()
    )
    parts = parts.filter(round__kind=Round.Kind.SUMMATIVE, party__in=[Party.STUDENT, Party.EXPERT])
    if not (ids := sorted(parts.values_list("pk", flat=True))):
        return None
    boxes = released.released_boxes(parts).aggregate(Count("pk"), Sum("count"), Sum("revision"))
    ratings = Rating.objects.filter(subject__part__in=parts).aggregate(Count("pk"), Max("pk"))
    return profiles.digest_of([ids, boxes, ratings])


def _orders() -> Iterator[tuple[Origin, Recipe]]:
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


def _has_new_samples(origin: Origin, recipe: Recipe) -> bool:
    try:
        fingerprint = gathering.checked(gathering.gather(origin, recipe)).fingerprint
    except Refusal:
        return False
    return not StoredModel.objects.filter(fingerprint=fingerprint, preset=recipe.preset).exists()
