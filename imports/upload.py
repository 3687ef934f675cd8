"""What every import is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from accounts.models import Person


@dataclass(frozen=True)
class Upload:
    """A file with the options that came with it. `actor` is None on the command line."""

    data: bytes = field(repr=False)
    filename: str
    actor: Person | None = None
    dry_run: bool = False
    term: str = ""
    name: str = ""
    questionnaire: str = ""
    section: str = ""
    teacher: str = ""
    party: str = ""
    replace: bool = False


class Tally(NamedTuple):
    label: str
    added: int
    changed: int
    unchanged: int
    removed: int = 0  # Only replacing ratings removes anything.

    def __str__(self) -> str:
        if self.removed:
            line = _(
                "%(label)s: %(added)d added, %(changed)d changed, %(unchanged)d unchanged, %(removed)d old ones removed"
            )
        else:
            line = _("%(label)s: %(added)d added, %(changed)d changed, %(unchanged)d unchanged")
        return line % self._asdict()


@dataclass(frozen=True)
class Summary:
    """What an import did. The tallies go into the audit log; the notes are only for whoever ran it."""

    tallies: list[Tally]
    notes: list[str] = field(default_factory=list)
    subject: str = ""  # The term or questionnaire that was written to.

    @property
    def has_changes(self) -> bool:
        return any(tally.added or tally.changed or tally.removed for tally in self.tallies)


Write = Callable[[], Summary]
