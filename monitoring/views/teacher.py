"""One teacher's results, for the teacher and for those who oversee them."""

from typing import Any

from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import render

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from accounts.models import Person
from campus.models import Term
from campus.pages import term_page
from monitoring import feedback
from scoring import changes, results, teacher_working, visibility, years
from scoring.models import ResultSet, TeacherResult


@allow(Can.TEACH)
def my_results(request: SignedInRequest) -> HttpResponse:
    publications = ResultSet.objects.exclude(number=None).filter(teachers__teacher=request.user)
    terms = list(Term.objects.filter(result_sets__in=publications).distinct())
    if not terms:
        return render(request, "monitoring/no_results.html")
    term = next((term for term in terms if term.code == request.GET.get("term", terms[-1].code)), None)
    if term is None:
        raise Http404
    # A correction that leaves this teacher out is still the version to show them.
    versions = list(results.publications_of(term).select_related("rule_set"))
    context = {"term": term, "terms": terms, "is_own": True}
    if (year := years.year_of(term.code)) and sum(years.year_of(other.code) == year for other in terms) > 1:
        context |= {"year": year, "year_result": years.own_result(request.user, years.publications()[year])}
    return _result_page(request, request.user.pk, versions, context)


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
        "result": result,
        "classes": [(one, teacher_working.why_left_out(one)) for one in classes],
        "awaiting": []
        if result
        else visibility.awaiting_marks(request.user, result_set.term_id).select_related("course"),
        **feedback.context([source for class_result in classes for source in class_result.evidence]),
    }
    if result:
        context |= teacher_working.context(result, classes) | _standing(request.user, result)
    return render(request, "monitoring/teacher.html", context)


def _standing(viewer: Person, result: TeacherResult) -> dict[str, Any]:
    result_set, here = result.result_set, Q(department=result.department_id)
    before = changes.predecessor(result_set) if result_set.number != 1 else None
    return {
        "sees_ranks": visibility.sees_ranks(viewer, result_set),
        "may_decide": viewer.pk != result.teacher_id
        and scope_of(viewer, Can.SEE_DRAFTS).covers(result.department_id),
        "earlier": before
        and visibility.teachers(viewer, before).filter(teacher=result.teacher_id).defer("working").first(),
        **result_set.teachers.exclude(rank=None).aggregate(
            ranked=Count("pk"),
            ranked_here=Count("pk", filter=here),
            ahead=Count("pk", filter=Q(rank__lt=result.rank or 0)),
            ahead_here=Count("pk", filter=here & Q(rank__lt=result.rank or 0)),
        ),
    }
