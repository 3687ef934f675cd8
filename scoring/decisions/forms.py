"""The forms for each kind of decision."""

from typing import Any

import numpy as np
from django import forms
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from common.forms import is_id
from evaluation.models import Box, Rating
from scoring.calculation import evidence
from scoring.formulas.standings import SECOND, TOP
from scoring.models import Band
from scoring.structures import Difference


class DecisionForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        max_length=500,
        help_text=_("The teacher will read this, so name no student or observer."),
    )
    field_order = ["box", "rating", "band", "differences"]


class BandForm(DecisionForm):
    band = forms.ChoiceField(label=_("Band"), choices=Band.choices, widget=forms.RadioSelect)


class TieForm(DecisionForm):
    band = forms.ChoiceField(
        label=_("Band"),
        choices=[(band, Band(band).label) for band in (TOP, SECOND)],
        widget=forms.RadioSelect,
    )


class FactsForm(DecisionForm):
    def __init__(self, differences: list[Difference], **options: Any) -> None:
        super().__init__(**options)
        by_key = {one.key: one for one in differences}
        self.fields["differences"] = forms.TypedMultipleChoiceField(
            label=_("As published → now"),
            choices=[(key, str(one)) for key, one in by_key.items()],
            coerce=by_key.__getitem__,
            widget=forms.CheckboxSelectMultiple,
        )
        self.order_fields(self.field_order)


class BoxField(forms.ModelChoiceField):
    def to_python(self, value: Any) -> Any:
        """A box's key is a relation, whose range Django does not check as it does a plain id's."""
        return super().to_python(value if not value or is_id(str(value)) else "0")

    def label_from_instance(self, box: Box) -> str:
        """Only its turnout: a withheld box may be void too."""
        section = box.subject.rated_section
        return f"{section.course} · {section} · {box.subject.part.round} · {_('Ballots')}: {box.count}"


class RatingField(forms.ModelChoiceField):
    def label_from_instance(self, rating: Rating) -> str:
        """Enough to tell two forms of one observer apart, though neither has a date."""
        answers = np.frombuffer(rating.answers, np.uint8).reshape(1, -1)
        context = {
            "rating": rating,
            "score": evidence.scorer(rating.questionnaire_id).tally(answers).mean,
            "said": filter(None, (rating.strengths, rating.comment)),
        }
        return render_to_string("scoring/decisions/observation_choice.html", context)


class BoxForm(DecisionForm):
    def __init__(self, boxes: QuerySet[Box], **options: Any) -> None:
        super().__init__(**options)
        boxes = boxes.select_related("subject__section__course", "subject__part__round").order_by("pk")
        self.fields["box"] = BoxField(boxes, label=_("Section"), widget=forms.RadioSelect)
        self.order_fields(self.field_order)


class RatingForm(DecisionForm):
    def __init__(self, ratings: QuerySet[Rating], **options: Any) -> None:
        super().__init__(**options)
        ratings = ratings.select_related(
            "subject__section__course", "subject__part", "rater", "typist", "questionnaire"
        ).order_by("pk")
        self.fields["rating"] = RatingField(ratings, label=_("Observation"), widget=forms.RadioSelect)
        self.order_fields(self.field_order)
