from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from accounts import first_admin
from common.commands import Verb
from pingjiao import database, server


class Command(Verb):
    help = "Run the web server, a Celery worker and the scheduler. Ctrl-C stops all three."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    def handle(self, *args: Any, **options: Any) -> None:
        with server.listen(options["host"], options["port"]) as listener:
            database.migrate()
            self.setup_path = first_admin.link()
            server.serve(listener, self._announce)

    def _announce(self, address: str) -> None:
        self.say(server.running_at(address))
        if self.setup_path:
            self.say(_("There is no administrator yet. Open this one-time link to make one:"))
            self.stdout.write(address + self.setup_path)
            self.stdout.flush()
