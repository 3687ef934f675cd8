from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evaluation.models import Box, Rating
from scoring.formulas.standings import SECOND, TOP
from scoring.models import Band


class DecisionForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        max_length=500,
        help_text=_("The teacher will read this, so name no student or observer."),
    )
    field_order = ["box", "rating", "band"]


class BandForm(DecisionForm):
    band = forms.ChoiceField(label=_("Band"), choices=Band.choices, widget=forms.RadioSelect)


class TieForm(DecisionForm):
    band = forms.ChoiceField(
        label=_("Band"),
        choices=[(band, Band(band).label) for band in (TOP, SECOND)],
        widget=forms.RadioSelect,
    )


class BoxField(forms.ModelChoiceField):
    def label_from_instance(self, box: Box) -> str:
        """Only its turnout: a withheld box may be void too."""
        section = box.subject.rated_section
        return f"{section.course} · {section} · {box.subject.part.round} · {_('Ballots')}: {box.count}"


class RatingField(forms.ModelChoiceField):
    def label_from_instance(self, rating: Rating) -> str:
        details = (
            rating.subject.part.get_party_display(),
            rating.rater,
            rating.subject.section,
            rating.visited_on,
        )
        return " · ".join(map(str, filter(None, details)))


class BoxForm(DecisionForm):
    def __init__(self, boxes: QuerySet[Box], **options: Any) -> None:
        super().__init__(**options)
        boxes = boxes.select_related("subject__section__course", "subject__part__round").order_by("pk")
        self.fields["box"] = BoxField(boxes, label=_("Section"), widget=forms.RadioSelect)
        self.order_fields(self.field_order)


class RatingForm(DecisionForm):
    def __init__(self, ratings: QuerySet[Rating], **options: Any) -> None:
        super().__init__(**options)
        ratings = ratings.select_related("subject__section", "subject__part", "rater").order_by("pk")
        self.fields["rating"] = RatingField(ratings, label=_("Observation"), widget=forms.RadioSelect)
        self.order_fields(self.field_order)
