"""`pingjiao serve`: run the web server, a worker and the scheduler."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from accounts.sign_in import first_admin
from common.commands import PingjiaoCommand
from common.errors import Refusal
from pingjiao import database
from pingjiao.server import processes


class Command(PingjiaoCommand):
    help = "Run the web server, a Celery worker and the scheduler. Ctrl-C stops all three."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--only", choices=["web", *processes.BACKGROUND], help="run one part, without migrating"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["only"]:
            self._run_one(options["only"], options["host"], options["port"])
        with processes.listen(options["host"], options["port"]) as listener:
            database.migrate()
            self.setup_path = first_admin.link()
            processes.serve(listener, self._announce)

    def _announce(self, address: str) -> None:
        self.say(processes.running_at(address))
        if self.setup_path:
            self.say(_("There is no administrator yet. Open this one-time link to make one:"))
            self.stdout.write(address + self.setup_path)
            self.stdout.flush()

    def _run_one(self, part: str, host: str, port: int) -> None:
        if database.needs_migrating():
            raise Refusal(_("The database is new, or from an earlier release. Run `pingjiao migrate` first."))
        if part in processes.BACKGROUND:
            processes.exec_into(processes.BACKGROUND[part])
        listener = processes.listen(host, port)
        self.say(processes.running_at(processes.address_of(listener)))
        listener.set_inheritable(True)
        processes.exec_into(processes.web_on(listener))
