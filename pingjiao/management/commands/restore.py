from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from common.commands import Verb
from pingjiao import status
from pingjiao.backups import restoring


class Command(Verb):
    help = "Load a backup into an empty database, embedded or PostgreSQL, and bring it up to this release."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        manifest = restoring.restore(options["file"])
        details = {"rows": manifest.rows, "time": status.moment(datetime.fromisoformat(manifest.made_at))}
        self.say(_("Restored %(rows)d rows, as they were at %(time)s.") % details)
