"""How passwords are hashed and checked."""

from threading import Lock

from django.contrib.auth.hashers import Argon2PasswordHasher
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.http import HttpRequest
from django.utils.translation import gettext as _

# Each hash takes 19 MiB. There is a process for each core, so a second one at once would gain nothing.
ONE_AT_A_TIME = Lock()


class Argon2idHasher(Argon2PasswordHasher):
    """OWASP's recommended cost. Django's own is too slow for a whole class signing in at once."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

    def encode(self, password: str, salt: str) -> str:
        with ONE_AT_A_TIME:
            return super().encode(password, salt)

    def verify(self, password: str, encoded: str) -> bool:
        with ONE_AT_A_TIME:
            return super().verify(password, encoded)


class LengthValidator(MinimumLengthValidator):
    """Django has no Chinese for its own message."""

    def get_error_message(self) -> str:
        return _("This password is too short. Use at least %(min_length)d characters.")


def no_address(request: HttpRequest) -> str:
    """The client's address, for django-axes to store. With None, two failures at once would each make a row."""
    return "0.0.0.0"
