"""What graduates and employers say, by programme and academic year."""

from typing import Any, NamedTuple

from accounts.access import Scope
from evaluation.surveys.kinds import KINDS, Kind
from monitoring.surveys import results
from monitoring.surveys.results import Result

YEARS_SHOWN = 5


class Row(NamedTuple):
    programme: str
    department: str | None
    by_year: list[Result | None]


class Voice(NamedTuple):
    kind: Kind
    years: list[str]
    rows: list[Row]


def context(scope: Scope, last_year: str = "") -> dict[str, Any]:
    """For monitoring/surveys/outside_voices_section.html. `last_year`, such as 2025-2026, leaves later ones out."""
    voices = (_voice(kind, scope, last_year) for kind in KINDS.values() if kind.about.by_link)
    return {"outside_voices": [voice for voice in voices if voice.rows]}


def _voice(kind: Kind, scope: Scope, last_year: str) -> Voice:
    answered = results.closed(kind).filter(scope.q(kind.about.department), box__count__gt=0)
    found = results.latest(kind, answered)
    years = sorted({one.year for one in found if not last_year or one.year <= last_year})[-YEARS_SHOWN:]
    cells = {(one.title, one.year): one for one in found if one.year in years}
    programmes = sorted({(one.department, one.title) for one in cells.values()})
    rows = [
        Row(name, department, [cells.get((name, year)) for year in years]) for department, name in programmes
    ]
    return Voice(kind, years, rows)
