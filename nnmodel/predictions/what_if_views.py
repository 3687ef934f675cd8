"""Predicting for typed-in values."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.forms import posted, refusals_on
from nnmodel.predictions import what_if
from nnmodel.registry import cards
from nnmodel.training.forms import WhatIfForm


@allow(Can.SEE_PREDICTIONS)
def show_what_if(request: SignedInRequest, model_id: int) -> HttpResponse:
    model = get_object_or_404(what_if.models_for(request.user), pk=model_id)
    form, answer = WhatIfForm(posted(request), what_if.inputs(model)), None
    if form.is_valid():
        with refusals_on(form):
            answer = what_if.predict(model, form.values)
    context = {"model": model, "form": form, "answer": answer, "card": cards.card(model)}
    return render(
        request, "nnmodel/predictions/what_if.html", context | {"places": cards.places(model.validation.rmse)}
    )
