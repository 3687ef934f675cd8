from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from common.commands import Verb
from common.errors import Refusal
from pingjiao.models import Pulse
from pingjiao.server import heartbeats, status


class Command(Verb):
    help = "Print what the status page shows, and exit non-zero if anything needs attention."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--alive", choices=Pulse.Role.values, help="only check that one runs on this host"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["alive"]:
            if not heartbeats.is_alive_here(options["alive"]):
                raise Refusal(_("Not running"))
            return
        findings = status.findings()
        for finding in findings:
            self.stdout.write(f"{finding.part}: {finding.state}")
        if advice := [f"{finding.part}: {finding.advice}" for finding in findings if finding.advice]:
            raise Refusal(*advice)
