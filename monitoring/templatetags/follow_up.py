"""`{% follow_up_panel user term teacher_id %}`: a teacher's appeal, plans and replies, for their result page."""

from typing import Any

from django import template

from accounts.models import Person
from campus.models import Term
from monitoring.follow_up import alerts, appeals, plans, replies
from monitoring.models import Alert

register = template.Library()


@register.inclusion_tag("monitoring/follow_up/panel.html")
def follow_up_panel(viewer: Person, term: Term, teacher_id: int) -> dict[str, Any]:
    context: dict[str, Any] = {
        "plans": plans.visible_to(viewer).filter(teacher=teacher_id).select_related("term").order_by("-pk"),
        "appeals": appeals.visible_to(viewer).filter(teacher=teacher_id, term=term).order_by("-pk"),
    }
    if viewer.pk != teacher_id:
        waiting = alerts.visible_to(viewer).filter(teacher=teacher_id, term=term, state=Alert.State.OPEN)
        return context | {"alerts": [(alert, alerts.why(alert)) for alert in waiting.order_by("pk")]}
    window = appeals.window(viewer, term)
    return context | {
        "windows": [window] if window and not window.blocker else [],
        "subjects": replies.answerable(viewer).filter(section__term=term),
    }
