"""Training a class profile model in a worker."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Person
from campus.models import Term
from common import jobs
from common.models import Job
from nnmodel import class_samples, training
from nnmodel.engine.fitting import Progress
from nnmodel.training import Recipe

KIND = "train-model"
FAILURES_LISTED_FOR = timedelta(days=7)
# A free worker takes a job within a second, and then keeps a heartbeat on it.
UNATTENDED_AFTER = timedelta(seconds=3 * jobs.HEARTBEAT_SECONDS)


def start(term: Term | None, recipe: Recipe, actor: Person) -> Job:
    """Queue a training on one term, or with None on all. Asking twice gives the job that is under way."""
    arguments = {"term": term.code if term else None, "recipe": asdict(recipe), "actor": actor.pk}
    class_samples.gather(_terms(arguments))  # Refuse now what the worker would refuse later.
    under_way = trainings().filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
    same = (job for job in under_way if job.arguments == arguments)
    return next(same, None) or jobs.enqueue(KIND, **arguments)


def run(attempt: jobs.Attempt) -> jobs.Store:
    def report(progress: Progress) -> None:
        attempt.report(progress.fraction, run=progress.run, runs=progress.runs)

    recipe = Recipe(**attempt.arguments["recipe"])
    actor = Person.objects.get(pk=attempt.arguments["actor"])
    training_set = class_samples.gather(_terms(attempt.arguments))
    fitted = training.fit(training_set, recipe, report)
    return lambda: {"model": training.store(training_set, fitted, recipe, actor).pk}


def trainings() -> QuerySet[Job]:
    return Job.objects.filter(kind=KIND).order_by("-pk")


def without_a_model() -> QuerySet[Job]:
    """Trainings that are under way, or that failed lately."""
    old_failure = Q(state=Job.State.FAILED, heard_at__lt=timezone.now() - FAILURES_LISTED_FOR)
    return trainings().exclude(Q(state=Job.State.DONE) | old_failure)


def is_unattended(job: Job) -> bool:
    """Whether no worker has taken the job, or its worker has gone quiet."""
    # The sweep resets `heard_at` each time that it sends a queued job again.
    since = job.created_at if job.state == Job.State.QUEUED else job.heard_at
    return not job.is_finished and timezone.now() - since > UNATTENDED_AFTER


def _terms(arguments: dict[str, Any]) -> list[Term]:
    code = arguments["term"]
    return list(Term.objects.filter(code=code) if code else Term.objects.all())
