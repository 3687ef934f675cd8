"""Each class's chances of six quality grades, by the deep network."""

import django_tables2 as tables
from django.http import HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page, term_picker
from common.web.tables import ONE_LINE, NumberColumn, ScoreColumn, Table, table_page
from common.web.templatetags import figure
from nnmodel.models import StoredModel
from nnmodel.predictions import grades, stored_predictions
from nnmodel.predictions.views import CLASS_SEARCH
from nnmodel.registry import cards, stored_models


class ChanceColumn(NumberColumn):
    def __init__(self, place: int) -> None:
        super().__init__(f"{grades.NAMES[place]} (%)", accessor="chances", orderable=False)
        self.place = place

    def render(self, value: list[float]) -> str:
        return figure(value[self.place], 0)

    def value(self, value: list[float]) -> float:
        return value[self.place]


class GradesTable(Table):
    export_as = _("Quality grades")
    search = CLASS_SEARCH
    teacher = tables.Column(_("Teacher"), accessor="assignment__teacher__name", attrs=ONE_LINE)
    chances = tables.Column(_("Likeliest grade"), order_by="predicted", attrs=ONE_LINE)
    predicted = ScoreColumn(_("Predicted"))
    expert = ScoreColumn(_("Experts gave"))
    a, b, c, d, e, f = map(ChanceColumn, range(len(grades.NAMES)))
    course = tables.Column(_("Course"), accessor="assignment__section__course__name", attrs=ONE_LINE)
    section = tables.Column(_("Section"), accessor="assignment__section__code", attrs=ONE_LINE)
    teacher_id = tables.Column(_("Teacher's ID"), accessor="assignment__teacher__code", visible=False)

    def render_chances(self, value: list[float]) -> SafeString:
        parts = format_html_join(
            "", '<i class="grade-{}" style="flex:{}"></i>', zip(grades.NAMES, value, strict=True)
        )
        return format_html(
            '<b>{}</b> <span class="chances" aria-hidden="true">{}</span>', grades.likeliest(value), parts
        )

    def value_chances(self, value: list[float]) -> str:
        return grades.likeliest(value)


@allow(Can.SEE_PREDICTIONS)
@term_page
def list_grades(request: SignedInRequest, term: Term) -> HttpResponse:
    rows = stored_predictions.grades_visible_to(request.user, term)
    context = {
        **term_picker(term),
        "models": [
            (
                model,
                cards.assessment(model.validation),
                cards.warnings(model),
                grades.points(stored_models.load(model)),
            )
            for model in StoredModel.objects.filter(pk__in=rows.values("model")).order_by("pk")
        ],
        "may_train": bool(scope_of(request.user, Can.TRAIN_MODELS)),
    }
    return table_page(request, "nnmodel/predictions/grades.html", GradesTable(rows), context)
