from collections.abc import Sequence

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from campus.models import Term
from nnmodel import class_samples, wording
from nnmodel.models import MAX_NAME_LENGTH
from nnmodel.training import DEFAULT_RECIPE, MAX_SEED, Recipe


class TrainingForm(forms.Form):
    term = forms.ChoiceField(label=_("Learn from"), required=False)
    name = forms.CharField(
        label=_("Name"),
        max_length=MAX_NAME_LENGTH,
        initial=DEFAULT_RECIPE.name,
        help_text=_("A name that is taken gets its next version."),
    )
    preset = forms.ChoiceField(
        label=_("Network"), choices=list(wording.PRESET_NAMES.items()), initial=DEFAULT_RECIPE.preset
    )
    seed = forms.IntegerField(
        label=_("Seed"),
        min_value=0,
        max_value=MAX_SEED,
        initial=DEFAULT_RECIPE.seed,
        help_text=_("The same seed and samples give the same model."),
    )

    def __init__(self, data: QueryDict | None, terms: Sequence[Term]) -> None:
        super().__init__(data)
        self.terms = {term.code: term for term in reversed(terms)}
        visited = class_samples.visited_classes(terms)
        self.all_terms = class_samples.select(visited)
        choices = [("", _with_count(_("All terms"), len(self.all_terms)))]
        for code, term in self.terms.items():
            training_set = class_samples.select([visit for visit in visited if visit.term_id == term.pk])
            choices.append((code, _with_count(code, len(training_set))))
        self.fields["term"].choices = choices  # type: ignore[attr-defined]

    @property
    def chosen_term(self) -> Term | None:
        return self.terms.get(self.cleaned_data["term"])

    @property
    def recipe(self) -> Recipe:
        return Recipe(*(self.cleaned_data[field] for field in ("name", "preset", "seed")))


def _with_count(terms: object, count: int) -> str:
    label = ngettext("%(terms)s: %(count)d usable sample", "%(terms)s: %(count)d usable samples", count)
    return label % {"terms": terms, "count": count}
