"""Feedback that is for the teacher alone."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from evaluation import released
from evaluation.models import Round
from monitoring import feedback
from scoring import working


@allow(Can.TEACH)
def formative_feedback(request: SignedInRequest, round_id: int) -> HttpResponse:
    rated_in = Round.objects.filter(
        kind=Round.Kind.FORMATIVE, parts__subjects__assignment__teacher=request.user
    )
    round_ = get_object_or_404(rated_in.distinct(), pk=round_id)
    if round_.state != Round.State.CLOSED:
        raise Http404
    parts, own = round_.parts.all(), {"subject__assignment__teacher": request.user}
    batches = [*released.box_batches(parts, **own), *released.rating_batches(parts, **own)]
    context = feedback.context([working.of_batch(batch) for batch in batches])
    return render(request, "monitoring/formative.html", {"round": round_, **context})
