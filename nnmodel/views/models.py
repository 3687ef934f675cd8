"""The list of models, where training starts, and each model's card."""

import django_tables2 as tables
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from common import charts
from common.forms import posted, refusals_on
from common.tables import NumberColumn, Table, table_page
from common.templatetags import tag
from nnmodel import cards, class_samples, stored_models, training_jobs, wording
from nnmodel.engine.training import History
from nnmodel.forms import TrainingForm
from nnmodel.models import StoredModel


class ModelsTable(Table):
    name = tables.Column(_("Model"), linkify=("model", [tables.A("pk")]), order_by=("name", "version"))
    is_in_use = tables.Column(_("Status"))
    learnt_from = tables.Column(_("Learnt from"), orderable=False)
    samples = NumberColumn(_("Samples"), accessor="scores__samples", orderable=False)
    error = NumberColumn(_("Typical error"), accessor="scores__rmse", orderable=False)
    verdict = tables.Column(_("Beats simple methods"), accessor="validation", orderable=False)
    trained_at = tables.DateTimeColumn(verbose_name=_("Trained"), format="Y-m-d H:i")

    def render_name(self, record: StoredModel) -> str:
        return str(record)

    def render_is_in_use(self, value: bool) -> str:
        return tag("done", _("In use")) if value else tag("unused", _("Not in use"))

    def value_is_in_use(self, value: bool) -> str:
        return str(_("In use") if value else _("Not in use"))

    def render_learnt_from(self, record: StoredModel, value: str) -> str:
        count = len(record.terms.all())
        return ngettext("%(count)d term", "%(count)d terms", count) % {"count": count} if count > 1 else value

    def render_error(self, value: float) -> str:
        return cards.amount(value)

    def value_error(self, value: float) -> float:
        return value

    def render_verdict(self, record: StoredModel) -> str:
        if cards.verdict(record.validation).is_good:
            return str(_("Yes"))
        return str(_("Only just") if record.validation.beats_baselines else _("No"))


@allow(Can.TRAIN_MODELS)
def list_models(request: SignedInRequest) -> HttpResponse:
    form = TrainingForm(posted(request), list(Term.objects.all()))
    if form.is_valid():
        with refusals_on(form):
            job = training_jobs.start(form.chosen_term, form.recipe, request.user)
            return redirect("training", job.pk)
    context = {
        "form": form,
        "blockers": class_samples.blockers(form.all_terms),
        "left_out": [wording.left_out(entry) for entry in form.all_terms.left_out],
        "jobs": training_jobs.without_a_model(),
    }
    table = ModelsTable(stored_models.listing())
    return table_page(request, "nnmodel/models.html", table, context, export_as=_("Models"))


@allow(Can.TRAIN_MODELS)
def show_model(request: SignedInRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(StoredModel.objects.defer("held_out"), pk=model_id)
    card = cards.card(model)
    context = {
        "model": model,
        "card": card,
        "preset": wording.PRESET_NAMES[model.preset],
        "curve": _curve(card.history),
        "predicted_term": Term.objects.filter(sections__assignments__prediction__model=model).last(),
    }
    return render(request, "nnmodel/model.html", context)


def _curve(history: History) -> SafeString:
    learnt = [(epoch.number, epoch.training_rmse) for epoch in history.curve]
    watched = [(e.number, e.validation_rmse) for e in history.curve if e.validation_rmse is not None]
    series = {str(_("Samples learnt from")): learnt}
    if watched:
        series[str(_("Samples set aside"))] = watched
    return charts.curves(
        str(_("The error after each epoch of training")), series, x_title=str(_("Epoch")), include_x_axis=True
    )
