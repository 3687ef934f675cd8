"""`pingjiao activation-code`: a way into one account from the server."""

from typing import Any

from django.core.management.base import CommandParser
from django.utils.translation import gettext as _

from accounts.models import Person
from accounts.sign_in import activation
from common.commands import PingjiaoCommand
from common.errors import Refusal


class Command(PingjiaoCommand):
    help = "Print a one-time code with which a person sets a new password at /accounts/activate/."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", help="the person's student or staff id")

    def handle(self, *args: Any, **options: Any) -> None:
        person = Person.objects.filter(code=options["id"], is_active=True).first()
        if person is None:
            raise Refusal(_("No active person has the ID %(id)s.") % {"id": options["id"]})
        [(_person, code)] = activation.issue([person], None)
        self.stdout.write(code)
