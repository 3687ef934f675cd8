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
from nnmodel import figures, profiles, stored_models, trials, visit_list
from nnmodel.models import BULKY_FIELDS, Prediction, Refresh, StoredModel
from nnmodel.profiles import Profile

# A stamp cannot show ballots swapped for as many others, so the sweep also reads each term this often.
RECHECK_AFTER = timedelta(hours=1)
PULLS_SHOWN = 2
LEAST_PULL = 0.05  # Points.

Row = dict[str, Any]  # A Prediction's fields.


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


def visit_next(person: Person, term: Term) -> QuerySet[Prediction]:
    """The visible classes that no expert has rated and one should, the most pressing first."""
    waiting = visible_to(person, term).filter(expert=None, urgency__gt=0, assignment__ended_at=None)
    return waiting.order_by("-urgency", "predicted", "pk")


def refresh(term: Term) -> None:
    """Bring the term's predictions in line with the models in use, its released boxes and its experts' ratings."""
    # Taken first, so that a change made while this runs is left for the next sweep to see.
    stamp = _stamp(term)
    wanted = {row["assignment_id"]: row for row in _rows(term)}
    with transaction.atomic():
        # This also locks the term's row, so that two refreshes write in turn.
        Refresh.objects.update_or_create(term=term, defaults={"stamp": stamp, "at": timezone.now()})
        stored = Prediction.objects.filter(assignment__section__term=term).values()
        current = {row["assignment_id"]: row for row in stored}
        trials.record_later(term, current, wanted)
        Prediction.objects.filter(
            pk__in=[key for key, row in current.items() if wanted.get(key) != row]
        ).delete()
        fresh = (Prediction(**row) for key, row in wanted.items() if current.get(key) != row)
        Prediction.objects.bulk_create(fresh, 5000)


def refresh_all() -> None:
    for term in Term.objects.all():
        refresh(term)


def sweep() -> None:
    """Refresh the terms in which something has changed. For the others it reads no ballots and no weights."""
    if not stored_models.in_use().exists():
        return
    stamps = dict(Refresh.objects.filter(at__gt=timezone.now() - RECHECK_AFTER).values_list("term", "stamp"))
    for term in Term.objects.all():
        if stamps.get(term.pk) != _stamp(term):
            refresh(term)


def _stamp(term: Term) -> dict[str, Any]:
    boxes = released.released_boxes(profiles.parts_of([term], Party.STUDENT))
    ratings = Rating.objects.filter(subject__part__in=profiles.parts_of([term], Party.EXPERT))
    return {
        "models": list(stored_models.in_use().values_list("pk", flat=True)),
        "results": [results.fingerprint] if (results := figures.latest_results(term)) else [],
        **boxes.aggregate(boxes=Count("pk"), ballots=Sum("count")),
        **ratings.aggregate(ratings=Count("pk"), last_rating=Max("pk")),
    }


def _rows(term: Term) -> list[Row]:
    """What the term's predictions should be."""
    models = {model.indicator_set: model for model in stored_models.in_use()}
    if not models:
        return []
    # A class that was rated on two sets of indicators goes by the one with more ballots.
    ranked = sorted(profiles.class_profiles([term]), key=lambda profile: profile.ballots)
    classes = {profile.assignment_id: profile for profile in ranked if profile.indicator_set in models}
    verdicts, scores = profiles.expert_verdicts([term]), figures.student_scores(term)
    rows = []
    for indicator_set, model in models.items():
        if fitting := [profile for profile in classes.values() if profile.indicator_set == indicator_set]:
            predicted = list(_predict(model, term, fitting))
            for row in predicted:
                verdict = verdicts.get(row["assignment_id"])
                row["expert"] = _rounded(verdict.points if verdict else None)
                row["formula"] = scores.get(row["assignment_id"])
            calls = visit_list.calls(predicted, fitting, model.validation.rmse)
            rows += [row | call._asdict() for row, call in zip(predicted, calls, strict=True)]
    return rows


def _predict(model: StoredModel, term: Term, classes: Sequence[Profile]) -> Iterator[Row]:
    fitted = stored_models.load(model)
    columns = profiles.as_columns(figures.add_to(classes, [term]) if model.uses_figures else classes)
    predictions, out_of_fold = fitted.predict(columns), trials.out_of_fold(model, term)
    pulls = {key: points.round(2).tolist() for key, points in fitted.pulls(columns).items()}
    for place, (profile, estimate) in enumerate(zip(classes, predictions.rows(), strict=True)):
        # The network has seen its own samples' verdicts, so its word on them would flatter it.
        points = map(_rounded, out_of_fold.get((profile.assignment_id, profile.digest), estimate))
        yield {
            "assignment_id": profile.assignment_id,
            "model_id": model.pk,
            **dict(zip(("predicted", "low", "high"), points, strict=True)),
            "is_outside_range": bool(predictions.outside_range[place]),
            "pulls": _strongest({key: by_class[place] for key, by_class in pulls.items()}),
        }


def _strongest(pulls: dict[str, float]) -> list[list[Any]]:
    """The strongest few downward, then the strongest few upward."""
    ordered = sorted(pulls, key=pulls.__getitem__)
    down = [key for key in ordered[:PULLS_SHOWN] if pulls[key] <= -LEAST_PULL]
    up = [key for key in ordered[::-1][:PULLS_SHOWN] if pulls[key] >= LEAST_PULL]
    return [[key, pulls[key]] for key in (*down, *up)]


def _rounded(points: Fraction | float | None) -> Decimal | None:
    return None if points is None else round_half_up(points)
