"""What the lists of a round's subjects and visits share."""

from collections.abc import Iterable

import django_filters
from django.utils.translation import gettext_lazy as _

from common.web.tables import SearchFilter
from evaluation.models import Party

RELATED = ("assignment__teacher", "section__course", "part__round", "part__questionnaire")


def party_filter(field: str, parties: Iterable[Party]) -> django_filters.ChoiceFilter:
    choices = [(party, party.label) for party in parties]
    return django_filters.ChoiceFilter(field, label=_("Party"), choices=choices, empty_label=_("All parties"))


class SubjectFilter(django_filters.FilterSet):
    q = SearchFilter(
        "assignment__teacher__name",
        "assignment__teacher__code",
        "section__course__name",
        "section__code",
        "section__department__name",
        hint=_("Teacher, course or section"),
    )


class ProgressFilter(SubjectFilter):
    party = party_filter("part__party", Party)
