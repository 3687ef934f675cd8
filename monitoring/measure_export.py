"""A term's platform figures as a table that imports again."""

from decimal import Decimal

from campus import measures
from campus.models import Term
from monitoring.exports import Export


def table(term: Term) -> Export:
    names = measures.in_order([*measures.USUAL, *measures.names_in(term)])
    figures = measures.by_section(measures.of_term(term))
    sections = term.sections.order_by("code").values_list("pk", "code")
    return Export(
        ["section", *names],
        (
            [code, *(_cell(name, figures[pk].get(name)) for name in names)]
            for pk, code in sections
            if pk in figures
        ),
    )


def _cell(name: str, value: Decimal | None) -> Decimal | str | None:
    """Without its sign, 0.5% would be read back as a half."""
    return f"{value}%" if value and value <= 1 and measures.is_percentage(name) else value
