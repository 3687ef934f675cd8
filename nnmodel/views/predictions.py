"""A term's predictions."""

import django_filters
import django_tables2 as tables
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.pages import term_page, term_picker
from common.tables import ScoreColumn, SearchFilter, Table, table_page
from nnmodel import cards, predictions, stored_models

ONE_LINE = {"td": {"class": "text-nowrap"}}


class PredictionsFilter(django_filters.FilterSet):
    q = SearchFilter(
        "assignment__teacher__name",
        "assignment__teacher__code",
        "assignment__section__code",
        "assignment__section__course__name",
        hint=_("Teacher or course"),
    )


class PredictionsTable(Table):
    teacher = tables.Column(_("Teacher"), accessor="assignment__teacher__name")
    predicted = ScoreColumn(_("Predicted"))
    low = ScoreColumn(_("Low"))
    high = ScoreColumn(_("High"))
    expert = ScoreColumn(_("Experts gave"))
    course = tables.Column(_("Course"), accessor="assignment__section__course__name")
    section = tables.Column(_("Section"), accessor="assignment__section__code", attrs=ONE_LINE)
    teacher_id = tables.Column(_("Teacher's ID"), accessor="assignment__teacher__code")
    is_outside_range = tables.Column(_("Note"))

    def render_is_outside_range(self, value: bool) -> str:
        return str(_("Unusual ratings")) if value else ""


@allow(Can.SEE_PREDICTIONS)
@term_page
def list_predictions(request: SignedInRequest, term: Term) -> HttpResponse:
    visible = predictions.visible_to(request.user, term)
    search = PredictionsFilter(request.GET, visible)
    used = stored_models.listing().filter(pk__in=visible.values("model"))
    context = {
        **term_picker(term),
        "filter": search,
        "models": [
            (model, cards.verdict(model.validation), cards.amount(model.validation.rmse)) for model in used
        ],
        "has_model": stored_models.in_use().exists(),
        "may_train": bool(scope_of(request.user, Can.TRAIN_MODELS)),
    }
    table = PredictionsTable(search.qs)
    return table_page(request, "nnmodel/predictions.html", table, context, export_as=_("Predictions"))
