from accounts.models import Person
from campus.models import Assignment, Enrolment, Mark
from evaluation.models import Box
from tests.factories import staff
from tests.imports.samples import roster

WHOLE = ["A,C,Maths,Science,T1,Li,S1,Wu", "A,C,Maths,Science,T2,Xu,S2,He", "B,C,Maths,Science,T2,Xu,S2,He"]


def ended():
    return {
        *Enrolment.objects.exclude(ended_at=None).values_list("section__code", "student__code"),
        *Assignment.objects.exclude(ended_at=None).values_list("section__code", "teacher__code"),
    }


def test_a_roster_lists_whom_it_leaves_out_and_ends_them_on_request(load):
    load("roster", roster(*WHOLE))
    load("marks", "section,student_id,total\nA,S2,80")
    load("questionnaire", "dimension,key,text,weight\n,q1,Clear,1")
    load("ratings", "section,teacher_id,party,q1\nA,T2,student,5\nA,T2,student,4")
    summary = load("roster", roster(WHOLE[0]))
    assert (summary.missing, ended()) == (["A: Xu (T2) · Teacher", "A: He (S2) · Student"], set())
    load("roster", roster(WHOLE[0]), remove_missing=True)
    assert ended() == {("A", "T2"), ("A", "S2")}
    assert (Box.objects.get().count, Mark.objects.count()) == (2, 1)
    assert not load("roster", roster(WHOLE[0]), remove_missing=True).has_changes


def test_a_roster_of_teachers_alone_removes_no_student(load):
    load("roster", roster(*WHOLE))
    load("roster", roster("B,C,Maths,Science,T2,Xu,,"), remove_missing=True)
    assert ended() == set()


def test_a_list_deactivates_only_its_own_kind_and_never_an_administrator_or_its_sender(load):
    load("roster", roster(*WHOLE))
    staff("admin")
    summary = load("people", "工号,姓名\nT1,Li", actor=staff("office"), remove_missing=True)
    assert summary.missing == ["Xu (T2)"]
    assert Person.objects.get(is_active=False).code == "T2"
