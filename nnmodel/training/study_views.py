"""Starting, following and reading a deep model's comparisons of depth and of training share."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common import jobs
from common.forms import posted
from common.web import charts, downloads
from nnmodel.models import StoredModel
from nnmodel.registry import stored_models
from nnmodel.training import studies, training_jobs
from nnmodel.training.studies import MAX_REPEATS, Varied


class StudyForm(forms.Form):
    varied = forms.ChoiceField(choices=Varied.choices)
    repeats = forms.IntegerField(
        label=_("Random splits for each"), min_value=1, max_value=MAX_REPEATS, initial=MAX_REPEATS
    )


@allow(Can.TRAIN_MODELS)
def show_studies(request: SignedInRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(stored_models.listing(), pk=model_id)
    if not studies.is_possible(model):
        raise Http404
    if (cancelled := request.POST.get("cancel")) in Varied.values and (
        job := studies.latest(model, str(cancelled))
    ):
        jobs.cancel(job)
        return redirect(request.path)
    form = StudyForm(posted(request))
    if form.is_valid():
        studies.start(model, **form.cleaned_data)
        return redirect(request.path)
    found = [study for varied in Varied if (study := _study(model, varied))]
    context = {
        "model": model,
        "form": form,
        "studies": found,
        "is_working": any(not study["job"].is_finished for study in found),
        "percent": studies.PERCENT_FOR_DEPTHS,
    }
    tables = {
        one["varied"]: _study_lines(one["varied"], one["job"].result["rows"])
        for one in found
        if "chart" in one
    }
    download = downloads.requested(request, _("Depth and training share"), tables)
    return download or render(request, "nnmodel/training/studies.html", context)


def _study(model: StoredModel, varied: Varied) -> dict[str, Any] | None:
    if (job := studies.latest(model, varied)) is None:
        return None
    study = {"varied": varied, "job": job, "is_unattended": training_jobs.is_unattended(job)}
    if rows := job.result.get("rows"):
        methods = {str(_("This network")): "rmse", str(_("Ridge regression")): "ridge_rmse"}
        series = {name: [(row["value"], row[key]) for row in rows] for name, key in methods.items()}
        study["best"] = min(rows, key=lambda row: row["rmse"])
        study["chart"] = charts.curves(
            str(_("Error on samples that it had not seen")),
            series,
            x_title=str(varied.label),
            x_labels=[row["value"] for row in rows],
            show_dots=True,
            include_x_axis=True,
        )
    return study


def _study_lines(varied: Varied, rows: list[dict[str, float]]) -> downloads.Lines:
    errors = (
        _("Typical error"),
        _("Spread over splits"),
        str(_("Ridge regression")),
        _("Grades' squared error"),
    )
    yield varied.label, _("Samples"), *errors
    places = {"value": None, "samples": 0, "rmse": 2, "spread": 2, "ridge_rmse": 2, "grades_mse": 4}
    yield from ([downloads.number(row.get(key), places[key]) for key in places] for row in rows)
