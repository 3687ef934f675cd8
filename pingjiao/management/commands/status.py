"""`pingjiao status`: check the installation."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from common.commands import PingjiaoCommand
from common.errors import Refusal
from pingjiao.models import Heartbeat
from pingjiao.server import heartbeats, status


class Command(PingjiaoCommand):
    help = "Print what the status page shows, and exit non-zero if anything needs attention."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--alive", choices=Heartbeat.Role.values, help="only check that one runs on this host"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["alive"]:
            if not heartbeats.is_alive_here(options["alive"]):
                raise Refusal(_("Not running"))
            return
        parts = status.parts()
        for one in parts:
            self.stdout.write(f"{one.part}: {one.state}")
        if advice := [f"{one.part}: {one.advice}" for one in parts if one.advice]:
            raise Refusal(*advice)
