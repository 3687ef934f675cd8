"""What a teacher is compared with never gives away a colleague or a withheld box."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from campus.models import Section
from evaluation.questionnaires.answers import FilledForm
from reports.teachers import comparisons
from reports.teachers.comparisons import LEAST_TEACHERS, Comparisons, Means, Reading
from tests.factories import DepartmentFactory, TermFactory, load_ratings, publish, questionnaire, staff, teach
from tests.reports.colleges import classes_in
from tests.scoring.terms import rate, rated

CELLS = st.dictionaries(
    st.tuples(st.integers(1, 3), st.sampled_from(["lecture", "lab", ""])), st.integers(1, 7)
)


def compared(client, path="/my/results/"):
    """The first indicator's figure in each group."""
    [table] = client.get(path).context["indicator_tables"]
    return {group: str(one.mean) for group, one in zip(table.groups, table.rows[0].compared, strict=True)}


@given(CELLS)
def test_no_sum_or_difference_of_the_figures_tells_a_teacher_from_several_others(sizes):
    readings = [
        Reading("q", *cell, 10 * cell[0] + n, [0]) for cell, size in sizes.items() for n in range(size)
    ]

    def weights_of(raised):
        figures = comparisons.of(one._replace(values=[1000]) if one is raised else one for one in readings)
        return tuple(
            float(group["q"].mean)
            for group in (*figures.departments.values(), *figures.course_types.values())
        )

    weights = [weights_of(one) for one in readings]
    for own in filter(np.any, weights):
        alike = {one.teacher for one, other in zip(readings, weights, strict=True) if other == own}
        assert len(alike) >= LEAST_TEACHERS


def test_small_course_types_count_together_for_their_department():
    readings = [Reading("q", 1, "lab" if teacher < 3 else "lecture", teacher, [80]) for teacher in range(6)]
    assert comparisons.of(readings) == Comparisons({1: {"q": Means(80)}}, {})


def test_a_group_has_a_spread_and_a_response_rate(client_of):
    mine, *_others = classes_in("Mechanics", 4, 4, 4, 4)
    rated(*[2] * 5, students=10)
    publish()
    page = client_of(mine.teacher).get("/my/results/")
    assert "Department 1: 0%; 2: 20%; 3: 0%; 4: 80%; 5: 0%" in page.text
    assert page.context["responses"] == [("Department", 90)]
    assert page.context["indicator_tables"][0].rows[0].compared[0].response == 90


def test_four_teachers_are_too_few_however_many_classes_they_have(client_of):
    mine, *_others = classes_in("Mechanics", 5, 4, 4, 4, course_type="Lecture")
    classes_in("Mechanics", 3, teacher=mine.teacher, course_type="Lab")
    publish()
    assert compared(client_of(mine.teacher)) == {}


def test_a_group_never_differs_from_another_by_one_colleague(client_of):
    mine, *_others = classes_in("Mechanics", 5, 4, 4, 4, 4, course_type="Lecture")
    classes_in("Mechanics", 1, course_type="Lab")
    classes_in("Nursing", 2, course_type="Lecture")
    publish()
    assert compared(client_of(mine.teacher)) == {"Department": "84.0", "Lecture": "84.0"}


def test_a_withheld_box_neither_moves_a_figure_nor_makes_up_the_numbers(client_of):
    mine, *_others = classes_in("Mechanics", 5, 4, 4, 4, 4)
    theirs, *_others = classes_in("Nursing", 4, 4, 4, 4)
    for name in ("Mechanics", "Nursing"):
        rated(1, 1, 1, 1, department=DepartmentFactory(name=name))
    publish()
    assert compared(client_of(mine.teacher)) == {"Department": "84.0"}
    assert compared(client_of(theirs.teacher)) == {}


def test_a_box_in_which_too_few_answered_an_indicator_is_in_no_indicators_figure(client_of):
    mine, *_others = classes_in("Mechanics", 4, 4, 4, 4)
    rated((0, 5, 5), *[(1, 5, 5)] * 4)
    publish()
    [table] = client_of(mine.teacher).get("/my/results/").context["indicator_tables"]
    assert [row.compared[0] and row.compared[0].mean for row in table.rows] == [None, None, 84]


def test_unrelated_questionnaires_with_the_same_keys_are_kept_apart(client_of):
    mine, *_others = classes_in("Mechanics", 4, 4, 4, 4, 4)
    sport = teach(teacher=mine.teacher)
    ballots = [(None, FilledForm(bytes([1, 1, 1])))] * 5
    load_ratings(TermFactory(), questionnaire("Sport"), {(sport.pk, "student"): ballots})
    publish()
    tables = client_of(mine.teacher).get("/my/results/").context["indicator_tables"]
    firsts = {table.questionnaire.name: table.rows[0] for table in tables}
    assert (firsts["Short"].means, firsts["Short"].compared[0].mean) == ([80], 80)
    assert (firsts["Sport"].means, firsts["Sport"].compared) == ([20], [])


def test_a_correction_does_not_show_how_a_colleague_moved(client_of):
    mine, corrected, *_others = classes_in("Mechanics", 5, 4, 4, 4, 4)
    publish()
    rate(corrected, "student", *[1] * 5, replace=True)
    publish("The wrong file")
    for version in (1, 2):
        assert compared(client_of(mine.teacher), f"/my/results/?version={version}") == {"Department": "84.0"}


@pytest.mark.parametrize("page", ["teachers/{teacher}/", "teachers/{teacher}/report/", "classes/{taught}/"])
def test_a_leader_cannot_work_out_their_own_result_early_from_a_colleagues_page(client_of, page):
    [own] = classes_in("Mechanics", 1, teacher=staff("teacher", "leader"))
    colleague, *_others = classes_in("Mechanics", 4, 4, 4, 4)
    publish(lock=False)
    client, path = (
        client_of(own.teacher),
        "/results/" + page.format(teacher=colleague.teacher_id, taught=colleague.pk),
    )
    assert "68.0" not in client.get(path).text
    Section.objects.update(marks_state=Section.Marks.LOCKED)
    assert "68.0" in client.get(path).text
