"""The rows behind the dashboard's charts: teachers by dimension, and classes."""

from typing import Any

import django_tables2 as tables
from django.db.models import Case, FloatField, OuterRef, Subquery, When
from django.db.models.functions import Cast, Greatest, NullIf
from django.http import HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.pages import term_page
from common import charts
from common.rounding import round_half_up
from common.tables import NumberColumn, ScoreColumn, SearchFilter, table_page
from common.templatetags import figure
from monitoring import overview
from monitoring.views.focus import focus_on
from monitoring.views.ranking import DepartmentFilter, StepFilter, TeacherTable
from scoring import teacher_working
from scoring.models import ClassResult


class HeatColumn(ScoreColumn):
    def __init__(self, title: str, shades: charts.Shades) -> None:
        super().__init__(title)
        self.shades = shades

    def render(self, value: float) -> str:
        return format_html(
            '<span class="shaded" style="background:{}">{}</span>', self.shades.of(value), figure(value, 1)
        )

    def value(self, value: float) -> Any:
        return round_half_up(value, 1)


class ClassFilter(DepartmentFilter):
    q = SearchFilter(
        "section_code", "course_name", "teacher_name", "teacher_code", hint=_("Teacher or course")
    )
    scores = StepFilter("score", _("Any score"))


class PredictedClassFilter(ClassFilter):
    predictions = StepFilter("predicted", _("Any prediction"))


class ClassTable(TeacherTable):
    section_code = tables.Column(_("Section"), linkify=lambda record, table: table.class_link(record))
    course_name = tables.Column(_("Course"))
    ballots = NumberColumn(_("Ballots"))
    response = ScoreColumn(_("Response (%)"))
    score = ScoreColumn(_("Students' score"))
    steadied = ScoreColumn(_("Steadied"))
    predicted = ScoreColumn(_("Predicted"))
    left_out = tables.Column(_("Note"), orderable=False, attrs={"td": {"class": "muted small"}})

    class Meta:
        sequence = ("section_code", "course_name", "...")

    def class_link(self, record: ClassResult) -> str:
        return reverse(
            "class-result", args=[record.assignment_id], query={"version": self.address["version"]}
        )

    def render_response(self, value: float) -> str:
        return figure(value, 0)

    def value_response(self, value: float) -> Any:
        return round_half_up(value, 1)

    def render_left_out(self, record: ClassResult) -> str:
        return "; ".join(teacher_working.why_left_out(record))


@allow(Can.SEE_RESULTS)
@term_page
def list_dimensions(request: SignedInRequest, term: Term) -> HttpResponse:
    focus, context = focus_on(request, term)
    dimensions, teachers = overview.by_dimension(focus)
    everything = [value for teacher in teachers for value in teacher["points"]]
    shades = charts.Shades(overview.mean(everything), everything)
    names = [f"d{place}" for place in range(len(dimensions))]
    table = TeacherTable(
        [teacher | dict(zip(names, teacher["points"], strict=True)) for teacher in teachers],
        focus.result_set,
        extra_columns=[
            (name, HeatColumn(str(one), shades)) for name, one in zip(names, dimensions, strict=True)
        ],
    )
    context["filter"] = DepartmentFilter(request.GET, focus.teachers, request=request)
    name = f"{term} {_('Dimensions')} {focus.result_set}"
    return table_page(request, "monitoring/dimensions.html", table, context, export_as=name)


@allow(Can.SEE_RESULTS)
@term_page
def list_classes(request: SignedInRequest, term: Term) -> HttpResponse:
    focus, context = focus_on(request, term)
    own = focus.result_set.teachers.filter(teacher=OuterRef("teacher"))
    rows = focus.classes.defer("evidence").annotate(
        teacher_name=Subquery(own.values("teacher_name")),
        response=100
        * Cast("ballots", FloatField())
        / Cast(NullIf(Greatest("enrolled", "ballots"), 0), FloatField()),
    )
    hidden = ["department_name", "teacher_code"]
    if context["is_office"]:
        rows = rows.annotate(predicted=Case(When(focus.is_predicted, then=overview.PREDICTED)))
    else:
        hidden.append("predicted")
    search = (PredictedClassFilter if context["is_office"] else ClassFilter)(
        request.GET, rows, request=request
    )
    table = ClassTable(
        search.qs, focus.result_set, order_by=request.GET.get("sort") or "score", exclude=hidden
    )
    name = f"{term} {_('Classes')} {focus.result_set}"
    return table_page(request, "monitoring/classes.html", table, context | {"filter": search}, export_as=name)
