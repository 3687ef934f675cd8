"""Stops a page that was opened earlier from acting on records that have changed since.

The page carries a stamp of what it showed, in the field `seen`. A request without one saw no page, and passes.
"""

import json
from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from common.errors import Refusal

FIELD = "seen"


def stamp(*facts: object) -> str:
    """A short hash of the facts, which does not give them away. Lists must come in a fixed order."""
    text = json.dumps(facts, default=str, sort_keys=True)
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()[:16]


def is_stale(request: HttpRequest, present: str) -> bool:
    """Whether the page's `{% seen stamp %}` differs from the `present` stamp."""
    return request.POST.get(FIELD, present) != present


def refuse_if_stale(request: HttpRequest, present: str) -> None:
    if is_stale(request, present):
        raise Refusal(
            _("This has changed since you opened the page, so nothing was done. Check it and try again.")
        )


class EditGuard(forms.BaseForm):
    """Keeps a form from overwriting a colleague's edit. It goes first among the form's bases.

    A field that someone else changed meanwhile comes back with their value, and the rest as it was typed.
    """

    @property
    def stamp(self) -> str:
        return " ".join(self._stamps().values())

    def _stamps(self) -> dict[str, str]:
        return {name: stamp(name, self._stored(name)) for name in self.fields}

    def _stored(self, name: str) -> Any:
        value = self.fields[name].prepare_value(self[name].initial)
        return sorted(map(str, value)) if isinstance(value, list | tuple | set) else value

    def full_clean(self) -> None:
        stamps, seen = self._stamps(), self.data.get(FIELD)
        changed = [] if seen is None else [name for name in stamps if stamps[name] not in seen.split()]
        if changed:
            self.data = self._with_stored(changed)
        super().full_clean()
        for name in changed:
            self.add_error(name, _("This was changed after you opened the page. Check it and save again."))

    def _with_stored(self, names: list[str]) -> QueryDict:
        data = QueryDict(mutable=True)
        data.update(self.data)
        for name in names:
            value = self._stored(name)
            data.setlist(self.add_prefix(name), value if isinstance(value, list) else [value])
        return data
