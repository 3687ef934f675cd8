"""Predicting for typed-in values."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.forms import posted, refusals_on
from nnmodel.engine.data.coding import CategoryCoding
from nnmodel.predictions import what_if
from nnmodel.predictions.what_if import Input
from nnmodel.registry import cards


class WhatIfForm(forms.Form):
    """Fields are numbered, since a file's column can have any name."""

    def __init__(self, data: QueryDict | None, inputs: Sequence[Input]) -> None:
        super().__init__(data)
        self.keys = {f"input{number}": entry.key for number, entry in enumerate(inputs, start=1)}
        self.fields = dict(zip(self.keys, map(_input_field, inputs), strict=True))

    @property
    def values(self) -> dict[str, Any]:
        return {key: self.cleaned_data[name] for name, key in self.keys.items()}


def _input_field(entry: Input) -> forms.Field:
    coding = entry.coding
    if isinstance(coding, CategoryCoding):
        choices = [("", "–"), *((category, category) for category in coding.categories)]
        return forms.ChoiceField(label=entry.label, choices=choices, required=False)
    return forms.FloatField(
        label=entry.label,
        min_value=entry.lowest,
        max_value=entry.highest,
        required=False,
        widget=forms.NumberInput({"placeholder": f"{coding.centre:.{cards.places(coding.spread)}f}"}),
    )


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
