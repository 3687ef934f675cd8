"""Each class's stored prediction: keeping it up to date, and who may see it."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, QuerySet, Sum
from django.utils import timezone

from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Term
from campus.teaching import home_departments
from common.rounding import round_half_up
from evaluation import released
from evaluation.models import Party, Rating
from nnmodel import profiles, stored_models
from nnmodel.engine.fitted import Fitted
from nnmodel.models import BULKY_FIELDS, Prediction, Refresh, StoredModel
from nnmodel.profiles import Profile

# A stamp cannot show ballots swapped for as many others, so the sweep also reads each term this often.
RECHECK_AFTER = timedelta(hours=1)
_COLUMNS = ("assignment_id", "model_id", "predicted", "low", "high", "expert", "is_outside_range")


def for_term(term: Term) -> QuerySet[Prediction]:
    """The term's predictions, the lowest first."""
    return (
        Prediction.objects.filter(assignment__section__term=term)
        .select_related("assignment__section__course", "assignment__teacher", "model")
        .defer(*(f"model__{field}" for field in BULKY_FIELDS))
        .order_by("predicted", "pk")
    )


def visible_to(person: Person, term: Term) -> QuerySet[Prediction]:
    """Predictions for teachers whose home department is in the person's scope, but never for the person."""
    scope = scope_of(person, Can.SEE_PREDICTIONS)
    others = for_term(term).exclude(assignment__teacher=person)
    if scope.college:
        return others
    teachers = [teacher for teacher, home in home_departments(term).items() if scope.covers(home)]
    return others.filter(assignment__teacher__in=teachers)


def refresh(term: Term) -> None:
    """Bring the term's predictions in line with the models in use, its released boxes and its experts' ratings."""
    # Taken first, so that a change made while this runs is left for the next sweep to see.
    stamp = _stamp(term)
    wanted = {row[0]: row for row in _rows(term)}
    with transaction.atomic():
        # This also locks the term's row, so that two refreshes write in turn.
        Refresh.objects.update_or_create(term=term, defaults={"stamp": stamp, "at": timezone.now()})
        stored = Prediction.objects.filter(assignment__section__term=term).values_list(*_COLUMNS)
        current = {row[0]: row for row in stored}
        Prediction.objects.filter(
            pk__in=[key for key, row in current.items() if wanted.get(key) != row]
        ).delete()
        fresh = (row for key, row in wanted.items() if current.get(key) != row)
        Prediction.objects.bulk_create(
            (Prediction(**dict(zip(_COLUMNS, row, strict=True))) for row in fresh), 5000
        )


def sweep() -> None:
    """Refresh the terms in which something has changed. For the others it reads no ballots and no weights."""
    if not stored_models.in_use().exists():
        return
    stamps = dict(Refresh.objects.filter(at__gt=timezone.now() - RECHECK_AFTER).values_list("term", "stamp"))
    for term in Term.objects.all():
        if stamps.get(term.pk) != _stamp(term):
            refresh(term)


def held_out(fitted: Fitted, trained_on: Sequence[Profile]) -> dict[str, list[Any]]:
    """A new model's `held_out` field."""
    estimates = fitted.predict_out_of_fold(profiles.as_columns(trained_on)).rows()
    return {
        str(profile.assignment_id): [profile.digest, *estimate]
        for profile, estimate in zip(trained_on, estimates, strict=True)
    }


def _stamp(term: Term) -> dict[str, Any]:
    boxes = released.released_boxes(profiles.parts_of([term], Party.STUDENT))
    ratings = Rating.objects.filter(subject__part__in=profiles.parts_of([term], Party.EXPERT))
    return {
        "models": list(stored_models.in_use().values_list("pk", flat=True)),
        **boxes.aggregate(boxes=Count("pk"), ballots=Sum("count")),
        **ratings.aggregate(ratings=Count("pk"), last_rating=Max("pk")),
    }


def _rows(term: Term) -> Iterator[tuple[Any, ...]]:
    """What the term's predictions should be, as values of `_COLUMNS`."""
    models = {model.indicator_set: model for model in stored_models.in_use()}
    if not models:
        return
    # A class that was rated on two sets of indicators goes by the one with more ballots.
    ranked = sorted(profiles.class_profiles([term]), key=lambda profile: profile.ballots)
    classes = {profile.assignment_id: profile for profile in ranked if profile.indicator_set in models}
    verdicts = profiles.expert_verdicts([term])
    for indicator_set, model in models.items():
        fitting = [profile for profile in classes.values() if profile.indicator_set == indicator_set]
        for assignment, estimate, is_outside in _predict(model, fitting):
            verdict = verdicts.get(assignment)
            points = map(_rounded, (*estimate, verdict.points if verdict else None))
            yield (assignment, model.pk, *points, is_outside)


def _predict(
    model: StoredModel, classes: Sequence[Profile]
) -> Iterator[tuple[int, Sequence[float | None], bool]]:
    if not classes:
        return
    predictions = stored_models.load(model).predict(profiles.as_columns(classes))
    outside = predictions.outside_range.tolist()
    for profile, estimate, is_outside in zip(classes, predictions.rows(), outside, strict=True):
        trained_on = model.held_out.get(str(profile.assignment_id))
        # The network has seen its own samples' verdicts, so its word on them would flatter it.
        is_sample = trained_on and trained_on[0] == profile.digest
        yield profile.assignment_id, trained_on[1:] if is_sample else estimate, is_outside


def _rounded(points: Fraction | float | None) -> Decimal | None:
    return None if points is None else round_half_up(points)
