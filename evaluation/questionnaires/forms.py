"""The questionnaire editor's forms."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from common.forms import offer_choices
from evaluation.models import Questionnaire
from evaluation.questionnaires import versions
from evaluation.questionnaires.questions import MAX_TOP, OVERALL, Question
from evaluation.questionnaires.versions import MAX_NAME_LENGTH, MAX_QUESTIONS, MAX_TEXT_LENGTH

SCALES = [(5, _("Five levels")), (10, _("Ten levels")), (100, _("Out of 100"))]
AS_THEY_ARE = 0
BLANK_ROWS = 4


def _text(label: StrOrPromise, limit: int = MAX_TEXT_LENGTH, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=limit, required=False, **options)


class HeadForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)
    name_en = _text(_("Name in English"), MAX_NAME_LENGTH)
    purpose = forms.ChoiceField(label=_("It is about"), choices=Questionnaire.Purpose.choices)
    top = forms.TypedChoiceField(label=_("Scale"), choices=SCALES, coerce=int)
    overall = _text(
        _("Overall question"),
        help_text=_(
            "It never counts. Leave it empty for none; the network learns from experts' answers to it."
        ),
    )
    overall_en = _text(_("Overall question in English"))
    overall_top = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=2, max_value=MAX_TOP)
    offers_not_applicable = forms.BooleanField(label=_("Offer “not applicable”"), required=False)
    takes_comment = forms.BooleanField(label=_("Ask for a comment"), required=False)
    is_blended = forms.BooleanField(label=_("The classes rated on it are blended courses"), required=False)


class IndicatorForm(forms.Form):
    """A row without text is left out, which is also how one is removed."""

    text = _text(_("Indicator"))
    text_en = _text(_("In English"))
    dimension = _text(_("Dimension"))
    dimension_en = _text(_("Dimension in English"))
    weight = forms.DecimalField(
        label=_("Weight"), required=False, max_digits=30, widget=forms.NumberInput({"step": "any"})
    )
    key = _text(_("Key"), 40)
    position = forms.FloatField(label=_("Position"), required=False)
    top = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=2, max_value=MAX_TOP)


IndicatorFormSet = forms.formset_factory(
    IndicatorForm, extra=1, max_num=MAX_QUESTIONS, absolute_max=MAX_QUESTIONS
)


class Editor:
    """The editor's two forms, and the questions that they describe."""

    def __init__(self, data: QueryDict | None, source: Questionnaire | None, *, is_new: bool) -> None:
        self.is_new = is_new
        self.head = HeadForm(data, initial=_head_of(source or Questionnaire(definition=[]), is_new))
        self.head.fields["name"].disabled = not is_new
        # A survey's questionnaire stays one, and no other can become one.
        survey = Questionnaire.Purpose.SURVEY
        is_survey = not is_new and source is not None and source.purpose == survey
        purposes = [(one, one.label) for one in Questionnaire.Purpose if (one == survey) == is_survey]
        offer_choices(self.head.fields["purpose"], purposes)
        if is_survey:
            del self.head.fields["is_blended"]
        if self.head.initial["top"] == AS_THEY_ARE:
            offer_choices(self.head.fields["top"], [(AS_THEY_ARE, _("As imported")), *SCALES])
        rows: list[dict[str, Any]] = [{}] * BLANK_ROWS
        if source:
            rows = [{**q.to_json(), "position": n} for n, q in enumerate(source.indicators, 1)]
        self.rows = IndicatorFormSet(data, initial=None if data else rows, prefix="rows")

    def is_valid(self) -> bool:
        """Also puts each question's own faults beside its fields."""
        if not all([self.head.is_valid(), self.rows.is_valid()]):
            return False
        if self.is_new and Questionnaire.objects.filter(name=self.head.cleaned_data["name"]).exists():
            self.head.add_error("name", _("That code or name is already in use."))
        for form, question in list(self._indicators()):
            for field, fault in versions.faults_of(question).items():
                form.add_error(field, fault)
            if question.is_overall:
                form.add_error("key", _("The key overall is kept for the overall question."))
        return not self.head.errors and not any(form.errors for form in self.rows)

    def questions(self) -> list[Question]:
        """From whatever is valid so far, so that the preview follows unfinished work."""
        self.head.is_valid(), self.rows.is_valid()
        head, questions = self.head.cleaned_data, [question for _form, question in self._indicators()]
        if head.get("overall"):
            top = head.get("top") or head.get("overall_top") or SCALES[0][0]
            questions.append(Question(OVERALL, head["overall"], top=top, text_en=head.get("overall_en", "")))
        return questions

    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self.head.cleaned_data.items() if name in versions.OPTIONS}

    def _indicators(self) -> Iterator[tuple[IndicatorForm, Question]]:
        filled = [
            (form, form.cleaned_data) for form in self.rows if getattr(form, "cleaned_data", {}).get("text")
        ]
        filled.sort(key=lambda pair: float("inf") if pair[1].get("position") is None else pair[1]["position"])
        used = {row.get("key", "").lower() for _form, row in filled}
        spare_keys = (f"q{number}" for number in count(1) if f"q{number}" not in used)
        for form, row in filled:
            words = {field: row.get(field, "") for field in ("text", "text_en", "dimension", "dimension_en")}
            top = self.head.cleaned_data.get("top") or row.get("top") or SCALES[0][0]
            key = row.get("key") or next(spare_keys)
            yield form, Question(key, weight=row.get("weight"), top=top, **words)


def with_another_row(data: QueryDict, editor: Editor) -> QueryDict:
    longer = data.copy()
    longer["rows-TOTAL_FORMS"] = str(min(MAX_QUESTIONS, len(editor.rows.forms) + 1))
    return longer


def _head_of(source: Questionnaire, is_new: bool) -> dict[str, Any]:
    tops = {question.top for question in source.questions} or {SCALES[0][0]}
    head = {option: getattr(source, option) for option in versions.OPTIONS}
    head["top"] = next((top for top, _label in SCALES if tops == {top}), AS_THEY_ARE)
    for overall in (question for question in source.questions if question.is_overall):
        head |= {"overall": overall.text, "overall_en": overall.text_en, "overall_top": overall.top}
    return {**head, "name_en": ""} if is_new else {**head, "name": source.name}
