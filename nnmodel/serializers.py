"""What the API takes and gives."""

from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from common.models import Job
from evaluation.models import Party
from nnmodel import stored_models, training_jobs
from nnmodel.cards import Weight
from nnmodel.engine.fitted import Validation
from nnmodel.engine.presets import DEFAULT_PRESET, PRESETS
from nnmodel.models import MAX_NAME_LENGTH, Comparison, Prediction, Source, StoredModel
from nnmodel.recipes import DEFAULT_NAME, MAX_SEED, Origin, Recipe
from nnmodel.training_jobs import MAX_COMPARED
from nnmodel.trials import Record
from nnmodel.visit_list import Ground
from nnmodel.what_if import Answer


@extend_schema_field(str)
class OneOf(serializers.ChoiceField):
    """Plain text in the schema, where an enum's name would clash with another of the same field name."""

    def __init__(self, choices: list[str], **options: Any) -> None:
        super().__init__(choices, **{**options, "help_text": f"One of: {', '.join(choices)}."})


class ValidationSerializer(serializers.Serializer[Validation]):
    """Root mean squared errors on held-out samples, in the target's units."""

    samples = serializers.IntegerField()
    folds = serializers.IntegerField()
    rmse = serializers.FloatField()
    indicator_mean_rmse = serializers.FloatField()
    ridge_rmse = serializers.FloatField()
    coverage = serializers.FloatField(
        allow_null=True, help_text="The share of true values in their interval."
    )
    beats_baselines = serializers.BooleanField()


class StoredModelSerializer(serializers.ModelSerializer[StoredModel]):
    terms = serializers.ListField(source="terms.all", child=serializers.CharField())
    trained_by = serializers.CharField(source="trained_by.code", allow_null=True)
    scales = serializers.DictField(child=serializers.IntegerField(), help_text="Each indicator's top answer.")
    validation = ValidationSerializer()
    continues = serializers.IntegerField(source="parent_id", allow_null=True)

    class Meta:
        model = StoredModel
        fields = [
            *("id", "name", "version", "is_in_use", "preset", "seed", "source", "file_name", "target"),
            *("terms", "scales", "validation", "trained_by", "trained_at"),
            *("settings", "uses_figures", "fingerprint", "continues", "is_offered"),
        ]


class WeightSerializer(serializers.Serializer[Weight]):
    """An input's share of what moves the predictions, with its 90% range, in percent."""

    key = serializers.CharField()
    share = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class RecordSerializer(serializers.Serializer[Record]):
    """How the predictions fared on classes that the model did not learn from, once experts rated them."""

    classes = serializers.IntegerField()
    rmse = serializers.FloatField()
    coverage = serializers.FloatField(allow_null=True)


class CardSerializer(serializers.Serializer[Any]):
    model = StoredModelSerializer()
    verdict = serializers.CharField(source="card.verdict.text")
    warnings = serializers.ListField(source="card.warnings", child=serializers.CharField())
    interval = serializers.CharField(source="card.interval")
    treatment = serializers.ListField(source="card.treatment", child=serializers.CharField())
    inputs = WeightSerializer(source="card.weights", many=True)
    record = RecordSerializer(allow_null=True)


class NewTrainingSerializer(serializers.Serializer[Any]):
    """Send it as a multipart form to include a file; `settings` is then JSON text."""

    source = OneOf(Source.values, default=Source.CLASS_PROFILE)  # type: ignore[assignment]
    term = serializers.CharField(
        default=None, allow_null=True, help_text="Leave it out to train on all terms."
    )
    uses_figures = serializers.BooleanField(default=False, help_text="Class profiles: add objective figures.")
    questionnaire = serializers.CharField(
        default="", help_text="The questionnaire whose forms or class profiles to learn from."
    )
    party = OneOf(Party.values, default=Party.STUDENT)
    file = serializers.FileField(default=None, help_text="A file: the table.")
    target = serializers.CharField(default="", help_text="A file: the column to predict.")
    free = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="A file: columns in which more is not better."
    )
    name = serializers.CharField(default=DEFAULT_NAME, max_length=MAX_NAME_LENGTH)
    preset = serializers.ChoiceField(list(PRESETS), default=DEFAULT_PRESET.name)
    seed = serializers.IntegerField(default=0, min_value=0, max_value=MAX_SEED)
    settings = serializers.JSONField(default=dict, help_text='Changes to the preset, as in {"hidden": 8}.')
    continues = serializers.PrimaryKeyRelatedField(
        queryset=stored_models.listing(),
        pk_field=serializers.IntegerField(max_value=2**31),
        default=None,
        help_text="The id of a model to train on from.",
    )
    keep = serializers.BooleanField(default=False, help_text="Leave the model that is in use as it is.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(attrs["settings"], dict):
            raise serializers.ValidationError(
                {"settings": _("Give the settings as an object of names and values.")}
            )
        if (attrs["source"] == Source.FILE) != bool(attrs["file"]):
            raise serializers.ValidationError(
                {"file": _("A file goes with the source “file”, and that needs one.")}
            )
        if attrs["file"] and not (attrs["target"] or attrs["continues"]):
            raise serializers.ValidationError({"target": _("Name the column to predict.")})
        return attrs

    def origin(self) -> Origin:
        names = ("source", "term", "uses_figures", "questionnaire", "party", "target", "free")
        return Origin(**{name: self.validated_data[name] for name in names})

    def recipes(self) -> list[Recipe]:
        values = self.validated_data
        parent = values["continues"] and values["continues"].pk
        named = {name: values[name] for name in ("name", "preset", "seed", "settings")}
        recipe = Recipe(**named, parent=parent, puts_in_use=not values["keep"])
        return training_jobs.variants(recipe, values.get("presets", ()), values.get("sizes", ()))


class NewComparisonSerializer(NewTrainingSerializer):
    """Each of `presets` is trained at each of `sizes`. Give either or both."""

    presets = serializers.ListField(child=OneOf(list(PRESETS)), default=list)
    sizes = serializers.ListField(child=serializers.IntegerField(), default=list, max_length=MAX_COMPARED)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs["presets"] or attrs["sizes"]):
            raise serializers.ValidationError(_("Give presets or sizes to compare."))
        return super().validate(attrs)


class TrainingSerializer(serializers.Serializer[Job]):
    id = serializers.IntegerField()
    name = serializers.CharField(source="arguments.recipe.name")
    state = serializers.CharField(help_text=f"One of: {', '.join(Job.State.values)}.")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    curve = serializers.ListField(
        source="detail.curve",
        default=list,
        help_text="The present run's [epoch, training error, validation error].",
    )
    model = serializers.IntegerField(source="result.model", allow_null=True, help_text="Its id, once done.")
    samples = serializers.IntegerField(source="result.samples", allow_null=True, help_text="A check's count.")
    notes = serializers.ListField(
        source="result.notes",
        child=serializers.CharField(),
        default=list,
        help_text="What a check would drop.",
    )
    error = serializers.CharField(help_text="Why it failed.")
    created_at = serializers.DateTimeField()


class ComparisonSerializer(serializers.Serializer[Comparison]):
    id = serializers.IntegerField()
    trainings = TrainingSerializer(source="in_order", many=True)


class WhatIfSerializer(serializers.Serializer[Any]):
    inputs = serializers.DictField(
        help_text="A value for each of the model's inputs, by key; null for a blank."
    )


class PullSerializer(serializers.Serializer[Any]):
    """How far the prediction lies above what it would be with this input at its average."""

    key = serializers.CharField()
    points = serializers.FloatField()


class AnswerSerializer(serializers.Serializer[Answer]):
    predicted = serializers.FloatField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    rmse = serializers.FloatField(help_text="The model's held-out error.")
    is_outside_range = serializers.BooleanField()
    has_blanks = serializers.BooleanField()
    pulls = PullSerializer(many=True)


class PredictionSerializer(serializers.Serializer[Prediction]):
    """Points out of 100. A prediction is advice, never part of a grade."""

    section = serializers.CharField(source="assignment.section.code")
    teacher_id = serializers.CharField(source="assignment.teacher.code")
    predicted = serializers.FloatField()
    low = serializers.FloatField(allow_null=True, help_text="The 90% interval, if the model has one.")
    high = serializers.FloatField(allow_null=True)
    expert = serializers.FloatField(allow_null=True, help_text="What experts gave, if any visited.")
    is_outside_range = serializers.BooleanField(help_text="Its ratings lie beyond those trained on.")
    model = serializers.IntegerField(source="model_id")
    rmse = serializers.FloatField(source="model.validation.rmse", help_text="The model's held-out error.")
    pulls = serializers.SerializerMethodField()

    @extend_schema_field(PullSerializer(many=True))
    def get_pulls(self, prediction: Prediction) -> list[dict[str, Any]]:
        return [{"key": key, "points": points} for key, points in prediction.pulls]


class VisitNextSerializer(PredictionSerializer):
    formula = serializers.FloatField(allow_null=True, help_text="The class's student score.")
    grounds = serializers.ListField(child=serializers.ChoiceField(Ground.values))
