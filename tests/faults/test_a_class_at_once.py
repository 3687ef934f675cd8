from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

from tests.faults.support.classroom import answers_of, open_class, read_box


def submit(students, path, keys, number):
    return students[number].post(
        path, **dict(zip(keys, answers_of(number), strict=True)), comment=f"{number:03}"
    )


def assert_box_holds(site, numbers):
    count, receipts, answers, comments = read_box(site)
    assert (count, receipts) == (len(numbers), len(numbers))
    assert answers == [answer for ballot in sorted(map(answers_of, numbers)) for answer in ballot]
    assert comments == [f"{number:03}" for number in numbers]
    assert "ERROR" not in site.log


def test_200_classmates_submitting_at_once_some_twice_give_200_ballots(site):
    classroom, senders = open_class(site, 200), [*range(200), *range(50)]
    together = Barrier(len(senders))

    def send(number):
        together.wait()
        return submit(*classroom, number)

    with ThreadPoolExecutor(len(senders)) as pool:
        assert {(answer.status, answer.location) for answer in pool.map(send, senders)} == {(302, "/")}
    assert_box_holds(site, range(200))


def test_submits_that_race_the_close_are_either_counted_or_told_that_they_were_not(site):
    classroom, office, under_way = open_class(site, 60), site.visitor("O1"), Event()

    def send(number):
        answer = submit(*classroom, number)
        if number == 10:
            under_way.set()
        return answer

    with ThreadPoolExecutor(6) as pool:
        sent = pool.map(send, range(59))
        under_way.wait(60)
        assert office.post("/rounds/1/close/").status == 302
        outcomes = [*sent, send(59)]
    counted = [number for number, answer in enumerate(outcomes) if answer.status == 302]
    assert {10, 59} & set(counted) == {10}
    assert all("were not counted" in answer.text for answer in outcomes if answer.status != 302)
    assert_box_holds(site, counted)
