"""Training a model and storing it. Commands, jobs and the demo all come through here."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Person
from campus.models import Term
from common import audit
from common.errors import Refusal
from nnmodel import class_samples, predictions, profiles, stored_models, wording
from nnmodel.engine import fitting, storage
from nnmodel.engine.fitted import Fitted
from nnmodel.engine.fitting import Progress
from nnmodel.engine.presets import DEFAULT_PRESET, PRESETS
from nnmodel.models import MAX_NAME_LENGTH, StoredModel
from nnmodel.training_sets import TrainingSet

DEFAULT_NAME = "class-profile"
MAX_SEED = 2**32 - 1

OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Recipe:
    """How to train, and the name under which to store the model."""

    name: str = DEFAULT_NAME
    preset: str = DEFAULT_PRESET.name
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 < len(self.name.strip()) <= MAX_NAME_LENGTH and self.name.isprintable()):
            raise Refusal(
                _("A model's name is one line of 1 to %(limit)d characters.") % {"limit": MAX_NAME_LENGTH}
            )
        if self.preset not in PRESETS:
            raise Refusal(
                _("There is no preset %(name)s. The presets are: %(known)s.")
                % {"name": self.preset, "known": ", ".join(PRESETS)}
            )
        if not 0 <= self.seed <= MAX_SEED:
            raise Refusal(_("The seed must be a whole number from 0 to %(limit)d.") % {"limit": MAX_SEED})


DEFAULT_RECIPE = Recipe()


def _ignore(progress: Progress) -> None:
    """For callers that show no progress."""


def train_on_terms(
    terms: Sequence[Term],
    recipe: Recipe = DEFAULT_RECIPE,
    actor: Person | None = None,
    on_progress: OnProgress = _ignore,
) -> StoredModel:
    """Train a class profile model in this process, put it in use, and predict for every term."""
    training_set = class_samples.gather(terms)
    return store(training_set, fit(training_set, recipe, on_progress), recipe, actor)


def fit(training_set: TrainingSet, recipe: Recipe, on_progress: OnProgress = _ignore) -> Fitted:
    """The slow part, which writes nothing."""
    with wording.engine_refusals(len(training_set)):
        return fitting.fit(training_set.samples, PRESETS[recipe.preset], recipe.seed, on_progress)


@transaction.atomic
def store(training_set: TrainingSet, fitted: Fitted, recipe: Recipe, actor: Person | None) -> StoredModel:
    """Save the next version under the recipe's name. A class profile model goes straight into use."""
    _take_turn()
    name = recipe.name.strip()
    latest = StoredModel.objects.filter(name=name).aggregate(version=Max("version", default=0))
    model = StoredModel(
        name=name,
        version=latest["version"] + 1,
        preset=recipe.preset,
        seed=recipe.seed,
        trained_by=actor,
        source=training_set.source,
        file_name=training_set.file_name,
        target=training_set.samples.target_name,
        left_out=training_set.left_out,
        fitted=storage.to_dict(fitted),
        scores=asdict(fitted.validation),
    )
    if training_set.profiles:
        questionnaires = {profile.questionnaire for profile in training_set.profiles}
        model.questionnaire = newest = max(questionnaires, key=lambda version: version.created_at)
        model.scales, model.indicator_set = profiles.scales_of(newest), profiles.indicator_set_of(newest)
        model.held_out = predictions.held_out(fitted, training_set.profiles)
    model.save()
    model.terms.set(training_set.term_ids)
    audit.record(actor, gettext_noop("Trained a model"), model)
    if training_set.profiles:
        _put_in_use(model)
    return model


def _put_in_use(model: StoredModel) -> None:
    stored_models.in_use().filter(indicator_set=model.indicator_set).update(is_in_use=False)
    model.is_in_use = True
    model.save(update_fields=["is_in_use"])
    for term in Term.objects.all():
        predictions.refresh(term)


def _take_turn() -> None:
    """Trainings that finish together store one after the other. This row exists even before any model does."""
    ContentType.objects.select_for_update().get(app_label="nnmodel", model="storedmodel")
