from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.forms import PersonField, hint_at
from campus.models import Assignment
from common.form_guards.stale import EditGuard
from common.forms import DayField
from evaluation import visits
from evaluation.forms.visits import ObserverForm
from evaluation.models import Party
from monitoring.follow_up import follow_up_visits
from monitoring.models import Appeal, Case, Plan, Policy

LONGEST_TEXT = 2000
USUAL_PLAN = timedelta(days=90)


def _text(label: Any, help_text: Any = "", *, required: bool = True, rows: int = 4) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=LONGEST_TEXT, widget=widget
    )


class ReasonForm(forms.Form):
    words = _text(_("Reason"), rows=3)


class RemarkForm(forms.Form):
    words = _text(_("Remarks (optional)"), required=False, rows=2)


class ReportForm(forms.Form):
    words = _text(_("What was done, and what came of it"))


class ConclusionForm(forms.Form):
    words = _text(_("Conclusion"), rows=3)


class AnswerForm(forms.Form):
    words = _text(
        _("Answer to the teacher"), _("The teacher will read this, so name no student or observer.")
    )


class OwnerForm(forms.Form):
    owner = PersonField(label=_("Owner"))

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        hint_at(self.fields["owner"], visits.observers(Party.LEADER))


class FurtherProblemForm(forms.Form):
    problem = _text(_("Problem"), _("The plan's owner and their leaders will read this."))


class ProblemForm(OwnerForm, FurtherProblemForm):
    deadline = DayField(label=_("Deadline"))

    def __init__(self, case: Case, problems: Iterable[str], **options: Any) -> None:
        problem = "\n".join(dict.fromkeys(filter(None, problems)))
        super().__init__(
            initial={"problem": problem, "deadline": timezone.localdate() + USUAL_PLAN}, **options
        )
        if case.teacher_id:
            del self.fields["owner"]


class ActionsForm(forms.Form):
    actions = _text(_("Actions"), _("What you will do differently, one to a line."), rows=6)
    deadline = DayField(label=_("Deadline"))


class ExtensionForm(forms.Form):
    deadline = DayField(label=_("Deadline"))
    words = _text(_("Reason"), rows=2)


class ClassField(forms.ModelChoiceField):
    def label_from_instance(self, assignment: Assignment) -> str:
        section = assignment.section
        return f"{section.term} · {section.course} · {section}"


class FollowUpForm(ObserverForm):
    assignment = ClassField(None, label=_("Section"), empty_label=None)
    field_order = ["assignment"]

    def __init__(self, plan: Plan, **options: Any) -> None:
        super().__init__(**options)
        self.fields["assignment"].queryset = classes = follow_up_visits.classes_to_offer(plan)  # type: ignore[attr-defined]
        if not classes:
            self.fields["assignment"].help_text = _(
                "This teacher has no class in the present term or a later one. Import its roster first."
            )
        hint_at(
            self.fields["observer"], visits.observers(Party.EXPERT, Party.LEADER).exclude(pk=plan.owner_id)
        )


class AppealForm(forms.Form):
    stamp: str
    ground = forms.ChoiceField(label=_("Grounds"), choices=Appeal.Ground.choices, widget=forms.RadioSelect)
    statement = _text(
        _("What is wrong, and how you know"),
        _("Nobody can look up or remove one student's ballot. A class's ballots stand or fall together."),
        rows=6,
    )


class ReplyForm(forms.Form):
    stamp: str
    text = _text(_("Your reply"), _("Say what you heard, and what you will keep or change."), rows=6)


class PolicyForm(EditGuard, forms.ModelForm[Policy]):
    class Meta:
        model = Policy
        fields = [field.name for field in Policy._meta.fields if not field.primary_key]
