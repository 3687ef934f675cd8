"""The student's ballot page. It is the busiest page by far, so keep it lean."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.errors import Refusal
from common.forms import posted
from evaluation import answers, ballots, questionnaires, rating_form
from evaluation.ballots import Task


@allow(Can.STUDY)
@sensitive_post_parameters()
@sensitive_variables()
def rate(request: SignedInRequest, box_id: int) -> HttpResponse:
    tasks = ballots.open_tasks(request.user)
    task = ballots.find_task(request.user, box_id, tasks)
    if task is None:
        raise Http404
    if task.is_done:
        return _onward(request, task, tasks, is_new=False)
    questionnaire = questionnaires.by_id(task.questionnaire_id)
    data, faults = posted(request), {}
    if data is not None:
        try:
            is_new = ballots.cast(task, request.user, rating_form.read(questionnaire, data))
            return _onward(request, task, tasks, is_new=is_new)
        except Refusal as refusal:
            faults = answers.faults_in(refusal)
    elif not task.is_open:
        messages.warning(request, _("Rating has closed for this class."))
        return HttpResponseRedirect(reverse("home"))
    context = {
        "task": task,
        "done": sum(other.is_done for other in tasks),
        "due": len(tasks),
        "questions": rating_form.html(questionnaire, data, faults),
        "faults": rating_form.summary(questionnaire, faults),
    }
    return render(request, "evaluation/rate.html", context)


def _onward(request: SignedInRequest, task: Task, tasks: list[Task], *, is_new: bool) -> HttpResponse:
    names = {"teacher": task.teacher, "course": task.course}
    if is_new:
        messages.success(request, _("Your rating of %(teacher)s (%(course)s) is in. Thank you.") % names)
    else:
        messages.info(
            request, _("You have already rated %(teacher)s (%(course)s). Your first ballot stands.") % names
        )
    following = next((other for other in tasks if not other.is_done and other.box_id != task.box_id), None)
    return HttpResponseRedirect(reverse("rate", args=[following.box_id]) if following else reverse("home"))
