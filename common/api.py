"""The API's paging and its one error shape."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.views import exception_handler

from common.errors import Refusal


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": text}`; a faulty request body adds `"fields"`."""
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status=400)
    response = exception_handler(error, context)
    if response is not None and isinstance(error, ValidationError):
        response.data = {"detail": error.default_detail, "fields": error.detail}
    return response
