from decimal import Decimal

import pytest

from common.sheets.reading import read_sheets
from reports import exports
from scoring.publication import results
from scoring.structures import Agreement, PartyQuality
from tests.factories import TermFactory, give_marks, publish, staff
from tests.scoring.terms import rate, rated

pytestmark = pytest.mark.django_db
FIGURES = ("student", "expert", "adjustment", "total")


def test_page_api_csv_and_workbook_give_the_same_figures(client_of):
    assignment = rated((5, 4, 1), (3, 0, 1), (4, 4, 1), (2, 5, 1), (5, 5, 1), (1, 2, 1), (4, 3, 1))
    rate(assignment, "expert", (4, 3, 1))
    give_marks(assignment, ("80", "70"), ("95", "95"), ("10", "10"))
    export, client = exports.teacher_scores(publish()), client_of(staff("office"))
    command = dict(zip(export.headers, map(str, next(iter(export.rows))), strict=True))
    expected = [command[figure] for figure in FIGURES]
    assert expected == ["70.00", "75.00", "-1.17", "70.50"]
    assert [
        client.get("/api/v1/teacher-scores/").json()["results"][0][figure] for figure in FIGURES
    ] == expected
    assert all(f">{figure}<" in client.get("/results/").text for figure in expected)
    for kind in ("csv", "xlsx"):
        [sheet] = read_sheets(client.get(f"/results/?export={kind}").content, f"results.{kind}")
        cells = dict(zip(*(row.cells for row in sheet.rows), strict=False))
        assert [float(cells[h]) for h in ("Students", "Experts", "Adjustment", "Total")] == [
            *map(float, expected)
        ]


def test_a_questionnaires_quality_rests_on_released_boxes_only(client_of):
    for level in (2, 3, 4, 5) * 3:
        rate(rated(*[level] * 4, (level, level - 1, 1)), "expert", level - 1)
    rated(*[(1, 5, 1)] * 4)
    [figures] = results.compute_draft(TermFactory(), None).quality
    assert figures.parties == [
        PartyQuality("student", 60, Decimal("0.97"), 80),
        PartyQuality("expert", 12, None, None),
    ]
    assert figures.agreement == [Agreement(("student", "expert"), classes=12, correlation=1, lead=19)]
    assert "80.0%" in client_of(staff("office")).get("/results/quality/").text
