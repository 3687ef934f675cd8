"""Downloads of the short tables that templates write by hand, at `?download=<the table's id>.xlsx`.

The table is read from the page as rendered, so the file holds just what its viewer may see. Lists made with
`common.web.tables.table_page` run over several pages, and export themselves.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from lxml import html

from common import audit
from common.sheets.writing import CONTENT_TYPES, download
from common.web.templatetags import NOTHING

NUMBER = re.compile(r"-?\d+(\.\d+)?")


class DownloadPageTable:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        table_id, _dot, file_type = request.GET.get("download", "").rpartition(".")
        is_page = response.status_code == 200 and response.get("Content-Type", "").startswith("text/html")
        if not (table_id and is_page and request.user.is_authenticated):
            return response
        page = html.fromstring(response.text)
        tables = page.xpath("//table[@id=$id]", id=table_id)
        if not tables or file_type not in CONTENT_TYPES:
            raise Http404
        headers, *rows = read_table(tables[0])
        name = f"{page.findtext('head/title', '').rpartition(' · ')[0].strip()} {table_id}"
        audit.record(request.user, audit.Action.EXPORT, name)
        return download(name, [header or "" for header in headers], rows, file_type)


def read_table(table: Any) -> list[list[Any]]:
    for folded in table.xpath(".//details"):
        folded.drop_tree()
    return [[value for cell in row.xpath("th|td") for value in _values(cell)] for row in table.iter("tr")]


def _values(cell: Any) -> list[Any]:
    """Only a cell that is set as a number becomes one, so an id keeps its zeros."""
    text = " ".join(cell.text_content().split())
    is_number = "num" in cell.classes and NUMBER.fullmatch(text)
    value = (Decimal(text) if "." in text else int(text)) if is_number else None if text == NOTHING else text
    return [value, *[None] * (int(cell.get("colspan", 1)) - 1)]
