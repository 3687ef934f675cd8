"""One teacher's results, for the teacher and for those who oversee them."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.pages import term_page
from evaluation.models import Party
from monitoring import feedback
from scoring import visibility
from scoring.models import ResultSet, TeacherResult


@allow(Can.TEACH)
def my_results(request: SignedInRequest) -> HttpResponse:
    publications = ResultSet.objects.exclude(number=None).filter(teachers__teacher=request.user)
    terms = list(Term.objects.filter(result_sets__in=publications).distinct())
    if not terms:
        return render(request, "monitoring/no_results.html")
    term = next((term for term in terms if term.code == request.GET.get("term", terms[-1].code)), None)
    versions = (
        list(publications.filter(term=term).select_related("rule_set").order_by("-number")) if term else []
    )
    return _result_page(request, request.user.pk, versions, {"term": term, "terms": terms, "is_own": True})


@allow(Can.SEE_RESULTS)
@term_page
def teacher_result(request: SignedInRequest, term: Term, teacher_id: int) -> HttpResponse:
    return _result_page(request, teacher_id, visibility.result_sets(request.user, term), {"term": term})


def _result_page(
    request: SignedInRequest, teacher_id: int, versions: list[ResultSet], context: dict[str, Any]
) -> HttpResponse:
    result_set = visibility.choose(versions, request.GET.get("version"))
    if result_set is None:
        raise Http404
    result = visibility.teachers(request.user, result_set).filter(teacher=teacher_id).first()
    if result is None and not context.get("is_own"):
        raise Http404
    classes = list(
        visibility.classes(request.user, result_set).filter(teacher=teacher_id).order_by("section_code")
    )
    context |= {
        "result_set": result_set,
        "versions": versions,
        "rules": result_set.rule_set.rules,
        "result": result,
        "classes": classes,
        "awaiting": []
        if result
        else visibility.awaiting_marks(request.user, result_set.term_id).select_related("course"),
        **feedback.context([source for class_result in classes for source in class_result.evidence]),
    }
    if result:
        parties, ranked = _parties(result, result_set, classes), result_set.teachers.exclude(rank=None)
        context |= {
            "parties": parties,
            "weighted": [party for party in parties if party["weight"]],
            "sees_ranks": visibility.sees_ranks(request.user, result_set),
            "ranked": ranked.count(),
            "ranked_here": ranked.filter(department=result.department_id).count(),
        }
    return render(request, "monitoring/teacher.html", context)


def _parties(result: TeacherResult, result_set: ResultSet, classes: list[Any]) -> list[dict[str, Any]]:
    """The working's lines for each party that has a weight or gave a rating."""
    steps, weights = result.working, result_set.rule_set.rules.weights
    return [
        {
            "label": party.label,
            "weight": steps["weights"].get(party),
            "sources": [
                (c.section_code, source) for c in classes for source in c.evidence if source["party"] == party
            ],
            **steps["parties"].get(party, {}),
        }
        for party in Party
        if party in weights or party in steps["parties"]
    ]
