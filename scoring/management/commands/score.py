"""`pingjiao score`."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from campus import terms
from common.commands import PingjiaoCommand
from scoring.publication import results


class Command(PingjiaoCommand):
    help = "Compute a term's draft results. Publishing is a separate step, in the browser."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--term", help="default: the current term")

    def handle(self, *args: Any, **options: Any) -> None:
        term = terms.find(options["term"])
        draft = results.compute_draft(term, None)
        self.say(
            _(
                "%(term)s: %(scored)d of %(teachers)d teachers have a total, under version %(rules)d of the rules."
            )
            % {
                "term": term,
                "scored": draft.teachers.exclude(total=None).count(),
                "teachers": draft.teachers.count(),
                "rules": draft.rule_set.version,
            }
        )
