"""Who said what leaves no trace in the stored rows, their order, the exports or the server's log."""

import json
import sqlite3
from contextlib import closing

import psycopg2

from tests.faults.support.classroom import answers_of, open_class, read_box

STUDENTS = 12
# Sessions and the workers' heartbeats change by themselves, and hold no part of a ballot.
RANDOM_TABLES = {"django_session", "pingjiao_heartbeat"}


def dump(site):
    """Every table's rows in the order in which the database holds them, with PostgreSQL's transaction ids."""
    if url := site.environment.get("DATABASE_URL"):
        with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
            cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            tables = {}
            for (name,) in cursor.fetchall():
                cursor.execute(f'SELECT xmin::text, row_to_json(t)::text FROM "{name}" t')
                tables[name] = cursor.fetchall()
            return tables
    with closing(sqlite3.connect(site.folder / "data" / "pingjiao.sqlite3")) as connection:
        names = [
            name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        return {
            name: [("", repr(row)) for row in connection.execute(f'SELECT * FROM "{name}"')] for name in names
        }


def test_a_submit_changes_only_its_receipt_and_the_sorted_box(site):
    students, path, keys = open_class(site, STUDENTS)
    before = dump(site)
    # Ballots arrive in an order unlike their sorted one, and comments in yet another.
    for position, student in enumerate(students):
        answers = dict(zip(keys, answers_of(7 * position % STUDENTS), strict=True))
        assert student.post(path, **answers, comment=f"said-{5 * position % STUDENTS:02}").status == 302
        student.post(path, **{**answers, keys[0]: 9}, comment="said-again")
    after = dump(site)

    changed = {name for name in after if after[name] != before[name]} - RANDOM_TABLES - {"sqlite_sequence"}
    assert changed == {"evaluation_box", "evaluation_receipt"}
    assert (
        len(after["evaluation_box"]) == 1
    )  # So there is one transaction id, and no row order, for all ballots.
    assert not any("said" in row for _xmin, row in after["evaluation_receipt"] + after["django_session"])
    count, _receipts, answers, comments = read_box(site)
    assert (count, comments) == (STUDENTS, [f"said-{n:02}" for n in range(STUDENTS)])
    assert answers == [answer for ballot in sorted(map(answers_of, range(STUDENTS))) for answer in ballot]

    site.run("score")
    exported = [site.export(kind) for kind in ("progress", "section-scores", "teacher-scores", "predictions")]
    assert "said" not in json.dumps(exported) + site.log
    assert exported[1][0]["score"] == exported[2][0]["student"] == ""  # The box is still open.
    assert "/rate/" not in site.log
