"""How the folder `0.1.0` was made. It is frozen: this is here to be read, and copied for a later release.

    scripts/with_services.py .venv/bin/python -m tests.upgrade.record_0_1_0

Every step runs the code of that release's commit, which is exported to a scratch folder.
"""

import json
import lzma
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from tests.site import Site
from tests.upgrade.observing import RELEASE, figures, outputs

COMMIT = "e83a51b"
PUBLICATIONS = """SELECT term.code, number, result_set.id FROM scoring_resultset result_set
    JOIN campus_term term ON term.id = term_id WHERE number IS NOT NULL ORDER BY 1, 2"""
TEACHERS = "SELECT teacher_id FROM scoring_teacherresult WHERE result_set_id = %d ORDER BY 1 LIMIT 3"
CLASSES = "SELECT assignment_id FROM scoring_classresult WHERE result_set_id = %d ORDER BY 1 LIMIT 2"


def commands(site):
    yield from ("export terms", "export people", "export rules", "model predict finished SAMPLES")
    for [term] in site.query("SELECT code FROM campus_term ORDER BY code"):
        for kind in ("roster", "marks", "measures", "progress", "predictions"):
            yield f"export {kind} --term={term}"
    for term, number, _id in site.query(PUBLICATIONS):
        for kind in ("teacher-scores", "section-scores", "student-scores", "rules"):
            yield f"export {kind} --term={term} --publication={number}"


def pages(site):
    for term, number, result_set in site.query(PUBLICATIONS):
        paths = ["", "report/", "classes/", "dimensions/"]
        for [teacher] in site.query(TEACHERS % result_set):
            paths += [f"teachers/{teacher}/", f"teachers/{teacher}/report/"]
        paths += [f"classes/{assignment}/" for [assignment] in site.query(CLASSES % result_set)]
        yield from (f"/results/{path}?term={term}&version={number}" for path in paths)


def keep_databases(embedded, postgresql):
    copy = embedded.folder / "copy.sqlite3"
    with closing(sqlite3.connect(embedded.folder / "data" / "pingjiao.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(copy)])
    (RELEASE / "pingjiao.sqlite3.xz").write_bytes(lzma.compress(copy.read_bytes()))
    postgresql.run("restore", RELEASE / "backup.zip")
    dump = ["pg_dump", "--rows-per-insert=1000", "--no-owner", postgresql.environment["DATABASE_URL"]]
    lines = subprocess.check_output(dump).splitlines(keepends=True)
    plain = b"".join(line for line in lines if not line.startswith((b"\\restrict", b"\\unrestrict")))
    (RELEASE / "postgresql.sql.xz").write_bytes(lzma.compress(plain))


def record(scratch):
    source = scratch / "source"
    source.mkdir()
    subprocess.run(f"git archive {COMMIT} | tar x -C {source}", shell=True, check=True)
    os.environ |= {"PYTHONPATH": str(source), "PINGJIAO_TEST_TEMPLATES": str(scratch)}
    with Site(source, DATABASE_URL="", REDIS_URL="") as site, Site(scratch / "postgresql") as postgresql:
        site.run(
            "shell", "-c", f"import runpy; runpy.run_path('{Path(__file__).with_name('fill_0_1_0.py')}')"
        )
        site.run("backup", RELEASE / "backup.zip")
        keep_databases(site, postgresql)
        seen = {"commands": outputs(site, commands(site))}
        site.start("serve", "--only=web")
        office = site.visitor("00002")
        seen["pages"] = {path: figures(office, path) for path in pages(site)}
        seen["pending"] = site.visitor("2025000001").pending_ballots()
    (RELEASE / "seen.json.xz").write_bytes(lzma.compress(json.dumps(seen).encode()))
    shutil.copy(source / "secrets.json", RELEASE / "codes.json")


if __name__ == "__main__":
    RELEASE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder))
