"""`pingjiao restore`: load a backup."""

from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from common.commands import PingjiaoCommand, read_file
from pingjiao.backups import restoring
from pingjiao.server import status


class Command(PingjiaoCommand):
    help = "Load a backup into an empty database, embedded or PostgreSQL, and bring it up to this release."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--key-file", metavar="FILE", help="holds the secret key of the server that made the backup"
        )
        parser.add_argument(
            "--without-open-ballots",
            action="store_true",
            help="if that key is lost: restore all else, and ask the open boxes' students again",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        key = settings.SECRET_KEY
        if options["key_file"]:
            key = read_file(options["key_file"]).decode(errors="replace").strip()
        manifest, is_whole = restoring.restore(options["file"], key, options["without_open_ballots"])
        details = {"rows": manifest.rows, "time": status.moment(datetime.fromisoformat(manifest.made_at))}
        self.say(_("Restored %(rows)d rows, as they were at %(time)s.") % details)
        if not is_whole:
            self.say(
                _(
                    "The open boxes are empty, and their students have a notice to rate again. Those whose deadline "
                    "had passed stay open for another week. Their paper forms must be typed in again."
                )
            )
