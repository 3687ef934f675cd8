"""Students who go on rating through a fault, and send again whatever was not acknowledged."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from threading import Event
from urllib.parse import urlsplit

from tests.faults.support.classroom import answers_of

STUDENTS = 6
BOXES_AT_A_TIME = 3


class Rush:
    def __init__(self, site, stall, servers=None):
        self.site, self.stall, self.servers = site, stall, servers or [site]
        self.students = [site.visitor(f"S{number}") for number in range(STUDENTS)]
        self.paths = self.students[0].pending_ballots()
        self.keys = self.students[0].questions(self.paths[0])

    def through(self, fault):
        """Call `fault` with the id of a process that is half way through a ballot. Gives the failures seen."""
        first, *rest = paths = [self.paths.pop() for _ in range(BOXES_AT_A_TIME)]
        mended, failures = Event(), []

        def rate(number, boxes):
            for path in boxes:
                if (outcome := self.submit(number, path)) != 302:
                    failures.append(outcome)
                    assert mended.wait(120)
                    assert self.submit(number, path) == 302

        with ThreadPoolExecutor(STUDENTS) as pool:
            list(pool.map(rate, range(STUDENTS), [[first]] * STUDENTS))
            try:
                with self.stall.after('INSERT INTO "evaluation_receipt"') as stalled:
                    rating = pool.map(rate, range(STUDENTS), [rest] * STUDENTS)
                    afterwards = fault(stalled())
                if afterwards:
                    afterwards()
            finally:
                mended.set()
            list(rating)
        self.assert_each_ballot_is_in_once(paths)
        return failures

    def submit(self, number, path):
        student, answers = self.students[number], dict(zip(self.keys, answers_of(number), strict=True))
        student.address = urlsplit(self.servers[number % len(self.servers)].url).netloc
        try:
            return student.post(path, **answers, comment=f"said-{number}").status
        except (OSError, HTTPException):
            return "no answer"

    def assert_each_ballot_is_in_once(self, paths):
        rows = self.site.query(
            "SELECT subject_id, count, (SELECT COUNT(*) FROM evaluation_receipt WHERE box_id = subject_id),"
            " answers, CAST(comments AS TEXT) FROM evaluation_box WHERE NOT is_paper"
        )
        assert [row[1] for row in rows] == [row[2] for row in rows]
        boxes = {f"/rate/{row[0]}/": (row[1], list(bytes(row[3])), json.loads(row[4])) for row in rows}
        answers = [answer for ballot in sorted(map(answers_of, range(STUDENTS))) for answer in ballot]
        whole = (STUDENTS, answers, [f"said-{number}" for number in range(STUDENTS)])
        assert [boxes[path] for path in paths] == [whole] * len(paths)
        assert not any("said-" in server.log for server in self.servers)
