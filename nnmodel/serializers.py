"""What the API takes and gives."""

from typing import Any

from rest_framework import serializers

from common.models import Job
from nnmodel.engine.fitted import Validation
from nnmodel.engine.presets import PRESETS
from nnmodel.models import MAX_NAME_LENGTH, Prediction, StoredModel
from nnmodel.training import DEFAULT_RECIPE, MAX_SEED


class ValidationSerializer(serializers.Serializer[Validation]):
    """Root mean squared errors on held-out samples, in the target's units."""

    samples = serializers.IntegerField()
    folds = serializers.IntegerField()
    rmse = serializers.FloatField()
    indicator_mean_rmse = serializers.FloatField()
    ridge_rmse = serializers.FloatField()
    beats_baselines = serializers.BooleanField()


class StoredModelSerializer(serializers.ModelSerializer[StoredModel]):
    terms = serializers.ListField(source="terms.all", child=serializers.CharField())
    trained_by = serializers.CharField(source="trained_by.code", allow_null=True)
    scales = serializers.DictField(child=serializers.IntegerField(), help_text="Each indicator's top answer.")
    validation = ValidationSerializer()

    class Meta:
        model = StoredModel
        fields = [
            *("id", "name", "version", "is_in_use", "preset", "seed", "source", "file_name", "target"),
            *("terms", "scales", "validation", "trained_by", "trained_at"),
        ]


class NewTrainingSerializer(serializers.Serializer[Any]):
    term = serializers.CharField(
        default=None, allow_null=True, help_text="Leave it out to train on all terms."
    )
    name = serializers.CharField(default=DEFAULT_RECIPE.name, max_length=MAX_NAME_LENGTH)
    preset = serializers.ChoiceField(list(PRESETS), default=DEFAULT_RECIPE.preset)
    seed = serializers.IntegerField(default=DEFAULT_RECIPE.seed, min_value=0, max_value=MAX_SEED)


class TrainingSerializer(serializers.Serializer[Job]):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text=f"One of: {', '.join(Job.State.values)}.")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    model = serializers.IntegerField(source="result.model", allow_null=True, help_text="Its id, once done.")
    error = serializers.CharField(help_text="Why it failed.")
    created_at = serializers.DateTimeField()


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
