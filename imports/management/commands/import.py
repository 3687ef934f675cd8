# ruff: noqa: N999 - Django names a command after its module.
from argparse import ArgumentTypeError
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from common.commands import Verb, read_file
from common.sheets.reading import check_file_size
from imports.catalogue import KINDS
from imports.importing import import_file
from imports.upload import Upload


def text(value: str) -> str:
    if not value.strip() or not " ".join(value.split()).isprintable():
        raise ArgumentTypeError(_("This needs some text, in UTF-8."))
    return value


OPTIONS: dict[str, dict[str, Any]] = {
    "term": {"type": text, "help": "such as 2025-2026-1 (default: the current term)"},
    "name": {"type": text, "required": True, "help": "the questionnaire's name"},
    "questionnaire": {
        "type": text,
        "required": True,
        "help": "the name of the questionnaire that was answered",
    },
    "section": {"type": text, "help": "the section's code, for a file without that column"},
    "teacher": {"type": text, "help": "the teacher's id, for a file without that column"},
    "party": {"type": text, "help": "student, peer, expert, leader or self, for a file without that column"},
    "replace": {"action": "store_true", "help": "swap ratings that were imported earlier for this file's"},
}


class Command(Verb):
    help = "Load a file, all or nothing. Importing the same file again changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        kinds = parser.add_subparsers(dest="kind", required=True)
        for kind in KINDS.values():
            subparser = kinds.add_parser(kind.name, help=str(kind.purpose), description=str(kind.purpose))
            subparser.add_argument("file", metavar="FILE")
            for option in kind.options:
                subparser.add_argument(f"--{option}", **OPTIONS[option])
            subparser.add_argument("--dry-run", action="store_true", help="check the file and change nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        kind, path, dry_run = options["kind"], options["file"], options["dry_run"]
        given = {option: options[option] for option in KINDS[kind].options if options[option]}
        with suppress(OSError):  # Reading the file says what is wrong.
            check_file_size(Path(path).stat().st_size)
        summary = import_file(kind, Upload(read_file(path), path, dry_run=dry_run, **given))
        for line in [summary.subject, *summary.tallies, *summary.notes]:
            if line:
                self.say(line)
        if dry_run:
            self.say(_("The file was only checked. Nothing has been changed."))
