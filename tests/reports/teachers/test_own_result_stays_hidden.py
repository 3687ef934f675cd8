"""A figure that rests on everyone's results, less the colleagues' rows, would be one's own result."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from campus.models import Section
from tests.factories import publish, staff
from tests.reports.colleges import classes_in
from tests.scoring.terms import rate, rated


@pytest.fixture
def insider(db):
    [own] = classes_in("Mechanics", 1, teacher=staff("teacher", "office"))
    return own.teacher


def test_steadied_scores_do_not_give_the_terms_mean_away(client_of, insider):
    colleague, *_others = (rated(*ballots) for ballots in ([5, 5, 5, 5, 1], [4, 5, 3, 2, 5], [3, 1, 2, 5, 2]))
    row = publish(lock=False).classes.get(assignment=colleague)
    assert row.steadied != row.score
    client, teacher = client_of(insider), f"/results/teachers/{colleague.teacher_id}/"
    paths = [teacher, f"{teacher}report/", f"/results/classes/{colleague.pk}/", "/api/v1/section-scores/"]
    paths += ["/results/classes/", "/results/classes/?export=csv"]

    def shown():
        found = [
            str(row.steadied) in client.get(f"{path}{'&' if '?' in path else '?'}version=1").text
            for path in paths
        ]
        workbook = ZipFile(BytesIO(client.get("/results/section-scores.xlsx?version=1").content))
        return {*found, f">{row.steadied.normalize()}".encode() in workbook.read("xl/worksheets/sheet1.xml")}

    assert shown() == {False}
    Section.objects.update(marks_state=Section.Marks.LOCKED)
    assert shown() == {True}


def test_the_parties_agreement_waits_too(client_of, insider):
    for one in [*classes_in("Mechanics", 2, 3, 4, 5), *insider.assignments.all()]:
        rate(one, "expert", 4)
    publish(lock=False)

    def agreement():
        return client_of(insider).get("/results/quality/?version=1").context["panels"][0]["agreement"]

    assert agreement() == []
    Section.objects.update(marks_state=Section.Marks.LOCKED)
    _headers, (_parties, classes, *_figures) = agreement()
    assert classes == 5
