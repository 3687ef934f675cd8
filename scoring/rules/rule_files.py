"""Rule sets as TOML. A file is the whole regulation: the college's parameters and every override."""

import tomllib
from decimal import Decimal
from typing import Any

import tomli_w
from django.http import HttpResponse
from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.writing import attachment
from scoring.formulas.rules import TARGET_KINDS, Rules, Target
from scoring.rules import parameters

MAX_BYTES = 100_000


def dump(rules: Rules) -> str:
    return tomli_w.dumps(_tidied(rules.to_dict()))


def download(rules: Rules, name: str) -> HttpResponse:
    return attachment(name, dump(rules).encode(), "toml")


def load(data: bytes) -> Rules:
    """The rules in a file. A value that an override leaves out is the college's. Every group that it names is its own."""
    document = _parsed(data)
    tables = {kind: document.pop(kind, {}) for kind in TARGET_KINDS}
    college = _flattened(document)
    rules, faults = parameters.rules_from(college), []
    for kind, overrides in tables.items():
        if not isinstance(overrides, dict) or not all(isinstance(one, dict) for one in overrides.values()):
            example = f'[{kind}."…".weights]'
            raise Refusal(_("Write each override as a table, such as %(example)s.") % {"example": example})
        for name, groups in overrides.items():
            try:
                wanted = parameters.rules_from(college | _flattened(groups))
                rules = rules.edited(Target(kind, name), wanted, own=groups)
            except Refusal as refusal:
                faults += [f'[{kind}."{name}"] {reason}' for reason in refusal.reasons]
    if faults:
        raise Refusal(*faults)
    return rules


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidied(inner) for key, inner in value.items()}
    return int(value) if isinstance(value, Decimal) and value == int(value) else value


def _parsed(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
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
