import pytest
from django.template.loader import render_to_string

from campus.models import Mark
from scoring.formulas.rules import Rules
from scoring.marks.student_breakdown import explain


@pytest.mark.parametrize(
    ("cells", "steps"),
    [
        (("58", "60.5", ""), ["0.4 × 58 + 0.6 × 60.5 = 59.5", "that is 60", "60 reaches the pass mark"]),
        (("90", "优秀", ""), ["“优秀” counts as 95", "0.4 × 90 + 0.6 × 95 = 93", "excellent mark of 90"]),
        (("100", "作弊", "95"), ["exam counts as 0", "0.4 × 100 + 0.6 × 0 = 40", "no total is a pass"]),
        (("80", "80", "不及格"), ["registrar gave the total, 不及格", "counts as 50", "below the pass mark"]),
        (("71", "缓考", ""), ["“Deferred”, so there is no total"]),
        (("71", "", ""), ["one of them is missing"]),
    ],
)
def test_each_step_carries_the_students_own_numbers(cells, steps):
    breakdown = explain(Mark(coursework=cells[0], exam=cells[1], total=cells[2]), Rules())
    assert all(words in step for words, step in zip(steps, breakdown.steps, strict=True))
    assert steps[-1] in render_to_string("scoring/marks/student_breakdown.html", {"breakdown": breakdown})
