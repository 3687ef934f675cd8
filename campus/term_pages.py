"""What every page about one term shares: finding the term in its address, and the picker."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from campus import terms
from campus.models import Term
from common.errors import Refusal


def term_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Pass the view the term in `?term=`, else the current one. With no term at all, say so instead."""

    @wraps(view)
    def with_term(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        name = request.GET.get("term")
        try:
            term = terms.find(name)
        except Refusal as refusal:
            if name:
                raise Http404 from refusal
            return render(request, "campus/no_term.html")
        return view(request, term, **kwargs)

    return with_term


def term_picker(term: Term) -> dict[str, Any]:
    """The context for `campus/term_picker.html`."""
    return {"term": term, "terms": Term.objects.all()}


def term_url(name: str, term: Term, *args: object) -> str:
    return reverse(name, args=args, query={"term": term.code})
