"""Tables that sort, page and export in one way."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial, reduce
from inspect import signature
from operator import or_
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import Case, CharField, F, Q, QuerySet, TextField, When
from django.db.models.query import ModelIterable
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_tables2.data import TableListData, TableQuerysetData

from common import audit
from common.sheets.writing import download
from common.web.templatetags import NOTHING, figure, tag

ROWS_PER_PAGE = 25
ROWS_IN_MEMORY = 200
MANY_ROWS = 500
NUMERIC = {"cell": {"class": "num"}}


class _ListRows(TableListData):
    def order_by(self, aliases: Sequence[str]) -> None:
        """Empty cells come last either way."""
        super().order_by(aliases)
        if aliases:
            cell = tables.A(self.table.columns[aliases[0].lstrip("-")].order_by[0].bare)
            self.data.sort(key=lambda row: cell.resolve(row, quiet=True) in (None, ""))


class _QuerySetRows(TableQuerysetData):
    data: QuerySet[Any]

    def order_by(self, aliases: Sequence[str]) -> None:
        """Empty cells come last either way, on both databases. Equal rows keep one order from page to page."""
        super().order_by(aliases)
        if aliases:
            keys = [part for key in self.data.query.order_by for part in (*self._is_empty(key), key)]
            if _holds_models(self.data) and "pk" not in keys:
                keys.append("pk")
            self.data = self.data.order_by(*keys)

    def _is_empty(self, key: Any) -> list[Any]:
        """Nothing for a field that is never empty, so that its index still serves."""
        if not isinstance(key, str) or (name := key.lstrip("-")) == "pk":
            return []
        if any(one.name == name and not (one.null or one.blank) for one in self.data.model._meta.fields):
            return []
        field = F(name).resolve_expression(self.data.all().query).output_field
        is_null = Q(**{f"{name}__isnull": True})
        is_empty = is_null | Q(**{name: ""}) if isinstance(field, CharField | TextField) else is_null
        return [Case(When(is_empty, then=1), default=0)]


class Table(tables.Table):
    def __init__(self, data: Iterable[Any], **options: Any) -> None:
        rows = _QuerySetRows(data) if isinstance(data, QuerySet) else _ListRows(list(data))
        super().__init__(rows, default=NOTHING, **options)
        for bound in self.columns.iterall():
            if isinstance(bound.column, tables.DateTimeColumn):
                bound.value = _local_time
            bound.render, bound.value = _inspected(bound.render), _inspected(bound.value)
            bound.column.render = _inspected(bound.column.render)


def _local_time(value: datetime) -> str:
    """django-tables2 would put UTC in a download."""
    return timezone.localtime(value).isoformat(" ", "seconds")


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
        audit.record(request.user if request.user.is_authenticated else None, audit.Action.EXPORT, export_as)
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
