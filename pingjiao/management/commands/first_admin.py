"""`pingjiao first-admin`: print the link that makes the first administrator."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from accounts.sign_in import first_admin
from common.commands import PingjiaoCommand
from common.errors import Refusal


class Command(PingjiaoCommand):
    help = "Print the one-time link that makes the first administrator."

    def handle(self, *args: Any, **options: Any) -> None:
        if not (path := first_admin.link()):
            raise Refusal(
                _("There is an administrator already. `pingjiao activation-code ID` resets a password.")
            )
        self.stdout.write(settings.PUBLIC_URL + path)
