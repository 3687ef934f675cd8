"""`pingjiao backup`: write the database to one archive."""

import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from common.commands import PingjiaoCommand
from pingjiao.backups import saving


class Command(PingjiaoCommand):
    help = "Write the whole database to one archive that only you can read. The system can go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="an earlier backup of that name is replaced"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        saved = saving.back_up(options["file"])
        self.say(_("Saved %(rows)d rows in %(file)s.") % {"rows": saved.rows, "file": options["file"]})
        advice = _(
            "Open boxes are encrypted under the secret key, which is in %(place)s. Keep a copy of the key, "
            "and keep it apart from the backups."
        )
        variable = "PINGJIAO_SECRET_KEY"
        self.say(
            advice % {"place": variable if os.environ.get(variable) else settings.DATA_DIR / "secret-key"}
        )
