"""What every `pingjiao` verb has in common."""

import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.utils.translation import gettext as _

from common.errors import Refusal

DJANGO_OPTIONS = {"--version", "--verbosity", "--settings", "--pythonpath", "--traceback"}


class Verb(BaseCommand):
    """Data goes to standard output and messages to standard error."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = DJANGO_OPTIONS | {"--no-color", "--force-color"}

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand.replace("_", "-"), **kwargs)

    def run_from_argv(self, argv: list[str]) -> None:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        super().run_from_argv(argv)

    def say(self, message: object) -> None:
        self.stderr.write(str(message), style_func=str)


def read_file(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise Refusal(
            _("Cannot read %(file)s: %(cause)s.") % {"file": path, "cause": error.strerror}
        ) from error


def write_file(path: str, data: bytes) -> None:
    try:
        Path(path).write_bytes(data)
    except OSError as error:
        raise Refusal(
            _("Cannot write %(file)s: %(cause)s.") % {"file": path, "cause": error.strerror}
        ) from error
