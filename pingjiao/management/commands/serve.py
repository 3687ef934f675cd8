from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from accounts import first_admin
from common.commands import Verb
from common.errors import Refusal
from pingjiao import database, server


class Command(Verb):
    help = "Run the web server, a Celery worker and the scheduler. Ctrl-C stops all three."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--only", choices=["web", *server.HELPERS], help="run one part, without migrating"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["only"]:
            self._run_one(options["only"], options["host"], options["port"])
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

    def _run_one(self, part: str, host: str, port: int) -> None:
        if database.needs_migrating():
            raise Refusal(_("The database is new, or from an earlier release. Run `pingjiao migrate` first."))
        if part in server.HELPERS:
            server.become(server.HELPERS[part])
        listener = server.listen(host, port)
        self.say(server.running_at(server.address_of(listener)))
        listener.set_inheritable(True)
        server.become(server.web_on(listener))
