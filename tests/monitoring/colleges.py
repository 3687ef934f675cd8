"""Builders for published terms with several departments."""

from datetime import date

from campus.models import Section
from scoring import results
from tests.factories import DepartmentFactory, TermFactory
from tests.scoring.terms import rated


def classes_in(department, *levels, **fields):
    """One teacher and class for each of `levels`: what all five of its students answered."""
    place = DepartmentFactory(name=department)
    return [rated(*[level] * 5, department=place, **fields) for level in levels]


def spring():
    return TermFactory(code="2025-2026-2", starts_on=date(2026, 3, 1))


def publish_term(term, reason=""):
    term.sections.update(marks_state=Section.Marks.LOCKED)
    return results.publish(term, results.compute_draft(term, None).fingerprint, None, reason)
