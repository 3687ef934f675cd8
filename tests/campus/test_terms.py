import pytest

from campus import terms
from common.errors import Refusal


@pytest.mark.parametrize(
    "name",
    [
        "2025-2026-1",
        "2025-2026学年第一学期",
        "25-26/一",
        "2025秋",
        "2025年秋季学期",
        "２０２５－２０２６－１ ",
    ],
)
def test_every_usual_spelling_is_one_term(name):
    assert terms.normalise(name)[0] == "2025-2026-1"


def test_spring_belongs_to_the_year_that_began_before_it():
    assert terms.normalise("2026春")[0] == "2025-2026-2"


def test_the_newest_term_is_current_whatever_the_order_of_import(db):
    for name in ("2025秋", "2026春", "2024秋", "2019"):
        terms.find_or_create(name)
    assert terms.find(None).code == "2025-2026-2"


def test_an_unknown_term_is_refused_with_the_known_ones(db):
    terms.find_or_create("Pilot")
    with pytest.raises(Refusal, match="The terms are: Pilot"):
        terms.find("2025秋")
