"""A training's progress."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.models import Job
from nnmodel import training_jobs, wording


@allow(Can.TRAIN_MODELS)
def show_training(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(training_jobs.trainings(), pk=job_id)
    if job.state == Job.State.DONE:
        address = reverse("model", args=[job.result["model"]])
        return HttpResponseClientRedirect(address) if HtmxDetails(request) else redirect(address)
    has_begun = job.state == Job.State.RUNNING and job.detail
    context = {
        "job": job,
        "percent": int(100 * job.progress),
        "stage": wording.stage(job.detail["run"], job.detail["runs"]) if has_begun else "",
        "is_unattended": training_jobs.is_unattended(job),
    }
    return render(request, "nnmodel/training.html", context)
