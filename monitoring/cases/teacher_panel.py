"""The panel of cases about a teacher, on their result page.

That page has little time to spare, so a link's own page works out whether its step can be taken now.
"""

from django.template.loader import render_to_string

from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Term
from monitoring.alerts import alerts
from monitoring.appeals import appeals
from monitoring.models import Alert
from monitoring.plans import plans


def render(viewer: Person, term: Term, teacher_id: int) -> str:
    is_own, about = viewer.pk == teacher_id, {"teacher": teacher_id, "term": term}
    context: dict[str, object] = {
        "is_own": is_own,
        "plans": plans.visible_to(viewer).filter(teacher=teacher_id).select_related("term").order_by("-pk"),
        **about,
    }
    if is_own or scope_of(viewer, Can.DECIDE_APPEALS):
        context["appeals"] = appeals.visible_to(viewer).filter(**about).order_by("-pk")
    if not is_own:
        waiting = alerts.visible_to(viewer).filter(**about, state=Alert.State.OPEN)
        context["alerts"] = [(alert, alerts.why(alert)) for alert in waiting.order_by("pk")]
    return render_to_string("monitoring/cases/teacher_panel.html", context)
