from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from common.commands import Verb
from pingjiao.backups import saving


class Command(Verb):
    help = "Write the whole database to one archive that only you can read. The system can go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="an earlier backup of that name is replaced"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        saved = saving.back_up(options["file"])
        self.say(_("Saved %(rows)d rows in %(file)s.") % {"rows": saved.rows, "file": options["file"]})
        if saved.telling_boxes:
            warning = _(
                "Open boxes with fewer ballots than their floor: %(count)d. This archive can tell what those "
                "students answered. Delete it once you have one from after the round's close."
            )
            self.say(warning % {"count": saved.telling_boxes})
