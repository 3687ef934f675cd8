"""Versions of the college's rules, and which one a term uses."""

import tomllib
from decimal import Decimal
from typing import Any

import tomli_w
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Person
from campus.models import Section, Term
from common import audit
from common.errors import Refusal
from scoring import parameters
from scoring.formulas.rules import Rules
from scoring.models import RuleSet

MAX_TOML_BYTES = 100_000


def current() -> RuleSet:
    newest = RuleSet.objects.order_by("version").last()
    return newest or RuleSet.objects.get_or_create(version=1, defaults={"parameters": Rules().to_dict()})[0]


def for_term(term: Term) -> RuleSet:
    """A term follows the college's newest rules until it is published."""
    return RuleSet.objects.filter(pins__term=term).first() or current()


def for_section(section: Section) -> Rules:
    """The rules for a section's marks."""
    return for_term(section.term).rules


@transaction.atomic
def pin(term: Term, rule_set: RuleSet, actor: Person | None) -> None:
    term.pins.exclude(rule_set=rule_set).delete()
    if term.pins.get_or_create(rule_set=rule_set)[1]:
        audit.record(actor, gettext_noop("Pinned a term to its rules"), term, f"v{rule_set.version}")


@transaction.atomic
def save(rules: Rules, actor: Person | None, reason: str) -> tuple[RuleSet, bool]:
    """Store `rules` as the next version, unless they are the current ones. Says whether anything changed."""
    current()
    RuleSet.objects.select_for_update(no_key=True).get(version=1)  # Two editors take turns.
    old = current()
    if old.rules == rules:
        return old, False
    new = RuleSet.objects.create(
        version=old.version + 1, parameters=rules.to_dict(), author=actor, reason=reason
    )
    audit.record(actor, gettext_noop("Changed the scoring rules"), f"v{new.version}", reason)
    return new, True


def import_toml(data: bytes, actor: Person | None, *, dry_run: bool = False) -> tuple[RuleSet, bool]:
    rules = parameters.rules_from(_flattened(_parsed(data)))
    with transaction.atomic():
        outcome = save(rules, actor, _("Imported from a file"))
        transaction.set_rollback(dry_run)
    return outcome


def to_toml(rules: Rules) -> str:
    return tomli_w.dumps(
        {
            group: {key: _whole(value) for key, value in values.items()}
            for group, values in rules.to_dict().items()
        }
    )


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, Decimal) and value == int(value) else value


def _parsed(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_TOML_BYTES:
        raise Refusal(_("This file is too large to be a rule set."))
    try:
        return tomllib.loads(data.decode("utf-8-sig"), parse_float=Decimal)
    except UnicodeDecodeError as error:
        raise Refusal(_("A rules file must be saved as UTF-8.")) from error
    except (ValueError, RecursionError) as error:
        raise Refusal(_("This is not valid TOML: %(cause)s") % {"cause": error}) from error


def _flattened(document: dict[str, Any]) -> dict[str, str]:
    values = {}
    for group, entries in document.items():
        if isinstance(entries, dict):
            values.update({f"{group}.{key}": str(value) for key, value in entries.items()})
        else:
            values[group] = str(entries)
    return values
