import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.site import PASSWORD

CLASSMATES, TWICE = 200, 50
SET_UP = f"""
from datetime import timedelta
from django.contrib.auth.hashers import make_password
from django.utils import timezone
from evaluation import questionnaires, rounds
Person.objects.update(password=make_password({PASSWORD!r}))
round_ = Round(term=Term.objects.get(), name="Final", closes_at=timezone.now() + timedelta(days=1))
rounds.open_round(rounds.save_draft(round_, [("student", questionnaires.find("课堂教学评价"))], None), None)
"""
READ_BOX = """
import json
box = Box.objects.get()
print(json.dumps([box.count, box.receipts.count(), list(bytes(box.answers)), box.comments]))
"""


def answers_of(number):
    """Twelve answers that spell out `number`, so that each ballot can be found again."""
    return [number // 5**place % 5 + 1 for place in range(12)]


def test_200_classmates_submitting_at_once_some_twice_give_200_ballots(site):
    header = "section,course_code,course_name,department,teacher_id,teacher_name,student_id,student_name\n"
    rows = "".join(f"C1-01,C1,Maths,Science,T1,Teacher,S{n},Student {n}\n" for n in range(CLASSMATES))
    (site.folder / "roster.csv").write_text(header + rows)
    site.run("import", "roster", "roster.csv", "--term", "2025-2026-1")
    site.run("shell", "-v0", "-c", SET_UP)
    site.start("serve")
    with ThreadPoolExecutor(4) as pool:
        students = list(pool.map(lambda n: site.visitor(f"S{n}"), range(CLASSMATES)))
    [path] = students[0].pending_ballots()
    keys = students[0].questions(path)
    senders = [*range(CLASSMATES), *range(TWICE)]
    together = Barrier(len(senders))

    def submit(number):
        together.wait()
        return students[number].post(
            path, **dict(zip(keys, answers_of(number), strict=True)), comment=f"{number:03}"
        )

    with ThreadPoolExecutor(len(senders)) as pool:
        assert {(answer.status, answer.location) for answer in pool.map(submit, senders)} == {(302, "/")}

    count, receipts, answers, comments = json.loads(site.run("shell", "-v0", "-c", READ_BOX))
    assert (count, receipts) == (CLASSMATES, CLASSMATES)
    assert answers == [answer for ballot in sorted(map(answers_of, range(CLASSMATES))) for answer in ballot]
    assert comments == [f"{number:03}" for number in range(CLASSMATES)]
    assert "ERROR" not in site.log
