"""Tables that sort, page and export in one way."""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from inspect import signature
from operator import or_
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import F, Q, QuerySet
from django.db.models.query import ModelIterable
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from common import audit
from common.sheets.writing import download
from common.templatetags import NOTHING, figure, tag

ROWS_PER_PAGE = 25
ROWS_IN_MEMORY = 200
MANY_ROWS = 500
NUMERIC = {"cell": {"class": "num"}}


class Table(tables.Table):
    def __init__(self, data: Iterable[Any], **options: Any) -> None:
        super().__init__(data, default=NOTHING, **options)
        for bound in self.columns.iterall():
            bound.render, bound.value = _inspected(bound.render), _inspected(bound.value)
            bound.column.render = _inspected(bound.column.render)


def _inspected(method: Callable[..., Any]) -> Callable[..., Any]:
    """django-tables2 would work out its signature again for every cell."""
    wrapped: Any = partial(method)
    wrapped.__signature__ = signature(method)
    return wrapped


class NumberColumn(tables.Column):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, attrs=NUMERIC, **options)

    def order(self, queryset: QuerySet[Any], is_descending: bool) -> tuple[QuerySet[Any], bool]:
        """Empty cells come last either way, on both databases."""
        if not isinstance(queryset, QuerySet):
            return queryset, False
        field = F(str(self.accessor))
        return queryset.order_by((field.desc if is_descending else field.asc)(nulls_last=True), "pk"), True


class ScoreColumn(NumberColumn):
    def render(self, value: Any) -> str:
        return figure(value)

    def value(self, value: Any) -> Any:
        return value


class TagColumn(tables.Column):
    """A field with choices: a coloured tag on the page, and its plain label in a download."""

    def render(self, record: Any, value: str) -> str:
        return tag(getattr(record, str(self.accessor)), value)

    def value(self, value: str) -> str:
        return value


class SearchFilter(django_filters.CharFilter):
    """One search box over several text fields."""

    def __init__(self, *fields: str, hint: object) -> None:
        super().__init__(label=_("Search"), widget=forms.SearchInput(attrs={"placeholder": hint}))
        self.fields = fields

    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        if not value:
            return queryset
        return queryset.filter(reduce(or_, (Q(**{f"{field}__icontains": value}) for field in self.fields)))


def table_page(
    request: HttpRequest, template: str, table: Table, context: dict[str, Any], *, export_as: object
) -> HttpResponse:
    """Render a page around `table`, or with `?export=xlsx` or `csv` download all its rows as filtered."""
    tables.RequestConfig(request, paginate=False).configure(table)
    if (file_type := request.GET.get("export")) in ("xlsx", "csv"):
        if isinstance(records := table.data.data, QuerySet):
            table.rows.data = records.iterator(ROWS_IN_MEMORY)
        rows = table.as_values()
        response = download(str(export_as), next(rows), rows, file_type)
        audit.record(
            request.user if request.user.is_authenticated else None, gettext_noop("Exported"), export_as
        )
        return response
    table.paginate(per_page=ROWS_PER_PAGE)
    table.page = table.paginator.get_page(request.GET.get("page"))
    if table.paginator.count > MANY_ROWS and _holds_models(records := table.data.data):
        # Sorting keys alone spares the database the joins and counts of all the rows that are not shown.
        keys = records.values_list("pk", flat=True)[table.page.start_index() - 1 : table.page.end_index()]
        table.page.object_list.data = records.filter(pk__in=list(keys))
    return render(request, template, {**context, "table": table})


def _holds_models(records: Any) -> bool:
    return isinstance(records, QuerySet) and records._iterable_class is ModelIterable
